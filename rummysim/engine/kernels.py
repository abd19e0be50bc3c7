"""Compiles the engine's kernels once per machine, and loads them on first use."""

import ctypes
import functools
import importlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from rummysim.native import object_cache
from rummysim.native.decorators import F, argument_types, kernel_marker

log = logging.getLogger("rummysim")


@functools.cache
def engine_digest() -> str:
    sources = object_cache.source_digest(Path(__file__).parent)
    return object_cache.digest([object_cache.toolchain_digest().encode(), sources.encode()])


def _compile() -> bytes:
    log.info("Compiling the rules engine for this machine. This happens once and takes a few seconds.")
    from rummysim.native.numba_compiler import compile_kernels

    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        importlib.import_module(f"{__package__}.{path.stem}")
    return compile_kernels()


@functools.cache
def load_engine() -> None:
    key = f"engine-{engine_digest()}"
    object_cache.link(key, object_cache.cached(key, _compile))


def _kernel_address(symbol: str) -> int:
    load_engine()
    return object_cache.symbol_address(symbol)


kernel = kernel_marker(_kernel_address)


class KernelsApart:
    """Marks the kernels of one module that are compiled apart from the engine, so that only their users wait.

    They are called from Python only, and hold the interpreter's lock: most return too soon for letting go to pay.
    """

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose
        self._bodies: list[Callable[..., int]] = []

    @functools.cached_property
    def _key(self) -> str:
        load_engine()
        source = Path(inspect.getfile(self._bodies[0]))
        key = f"{source.stem}_{object_cache.digest([engine_digest().encode(), source.read_bytes()])}_"

        def build() -> bytes:
            log.info("Compiling %s. This happens once and takes a few seconds.", self._purpose)
            from rummysim.native.numba_compiler import compile_entries

            return compile_entries({key + body.__name__: body for body in self._bodies})

        object_cache.link(key, object_cache.cached(key, build))
        return key

    def compiled(self, kernel: Callable[..., int]) -> Callable[..., int]:
        """The bare function, which is a little quicker to call."""
        arguments = [ctypes.c_int64 if kind is int else ctypes.POINTER(kind) for kind in argument_types(kernel)]
        return ctypes.PYFUNCTYPE(ctypes.c_int64, *arguments)(object_cache.symbol_address(self._key + kernel.__name__))

    def __call__(self, body: F) -> F:
        self._bodies.append(body)
        compiled = functools.cache(functools.partial(self.compiled, body))

        @functools.wraps(body)
        def call(*arguments: Any) -> int:
            return compiled()(*arguments)

        return cast(F, call)
