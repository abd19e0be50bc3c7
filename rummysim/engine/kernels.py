"""Compiles the engine's kernels once per machine, and loads them on first use."""

import functools
import importlib
import logging
from pathlib import Path

from rummysim.native import object_cache
from rummysim.native.decorators import kernel_marker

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
