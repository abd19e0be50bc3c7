"""This module compiles the engine's kernels once per machine, and loads them on first use.

The shared kernels make one object file, and each game's make another.
"""

import ctypes
import functools
import importlib
import inspect
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, cast

from rummysim.engine.game_type import GAME_TYPES, GameType
from rummysim.engine.width import always, may_be_wide
from rummysim.jit import object_cache
from rummysim.jit.decorators import KERNELS, F, argument_types, as_kernel, kernel_symbol

log = logging.getLogger("rummysim")
_PACKAGE = Path(__file__).parents[1]
_FOLDERS = ("engine", "games", "bot_api")  # These hold all kernels, and all that kernels inline.
_SHARED = "shared"
Bindings = Mapping[Callable[..., Any], Callable[..., Any]]
_kernels: defaultdict[str, list[Callable[..., int]]] = defaultdict(list)
_for_each_game: list["KernelForEachGame[Any]"] = []


@functools.cache
def engine_digest() -> str:
    sources = object_cache.source_digest(*(_PACKAGE / name for name in _FOLDERS))
    return object_cache.digest([object_cache.toolchain_digest().encode(), sources.encode()])


def _compile(purpose: str, game: str, entries: Mapping[str, Callable[..., Any]]) -> bytes:
    log.info("Compiling %s. This happens once and takes a few seconds.", purpose)
    from rummysim.jit.numba.compiler import compile_entries

    bound = (one.functions for one in GAME_TYPES.values() if one.engine == game)
    return compile_entries(entries, next(bound, {may_be_wide: always}))


def _compile_engine(game: str) -> bytes:
    for path in (path for name in _FOLDERS for path in sorted((_PACKAGE / name).rglob("[a-z]*.py"))):
        importlib.import_module(".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts))
    purpose = "the rules engine for this machine"
    for one in (one for one in GAME_TYPES.values() if one.engine == game):
        purpose = f"the rules of {one.title}" + " with jokers or two decks" * (one.engine != one.name)
        for shared in _for_each_game:
            shared.of(one)
    return _compile(purpose, game, {kernel_symbol(kernel): KERNELS[kernel] for kernel in _kernels[game]})


@functools.cache
def load_engine(game: str) -> None:
    if game != _SHARED:
        load_engine(_SHARED)
    key = f"engine-{game}-{engine_digest()}"
    object_cache.link(key, object_cache.cached(key, functools.partial(_compile_engine, game)))


def kernel_address(kernel: Callable[..., int]) -> int:
    """Returns the address of a kernel's machine code. `load_engine` must have loaded the kernel's game."""
    return object_cache.symbol_address(kernel_symbol(kernel))


def _kernel_of(game: str, body: F) -> F:
    def address_of(symbol: str) -> int:
        load_engine(game)
        return object_cache.symbol_address(symbol)

    made = as_kernel(body, f"rummysim_{game}_{body.__module__.rpartition('.')[2]}_{body.__name__}", address_of)
    _kernels[game].append(made)
    return made


def kernel(body: F) -> F:
    """Marks a function as a kernel. The function must be in one game's folder, or else call nothing in `seam`."""
    path = body.__module__.split(".")
    return _kernel_of("_".join(path[2:-1]) if path[1] == "games" else _SHARED, body)


def with_own_kernels(engine: str, bindings: Bindings, modules: Iterable[ModuleType]) -> Bindings:
    """Returns the bindings for an engine that compiles the modules' kernels again, and calls its own in their place."""
    names = {module.__name__ for module in modules}
    own = {one: _kernel_of(engine, body) for one, body in list(KERNELS.items()) if one.__module__ in names}
    return {late: own.get(function, function) for late, function in bindings.items()} | own


class KernelForEachGame(Generic[F]):
    """This decorator marks a shared function that calls the seam. `of(game)` returns the kernel for one game."""

    def __init__(self, body: F) -> None:
        self.of: Callable[[GameType], F] = functools.cache(lambda game: _kernel_of(game.engine, body))
        _for_each_game.append(self)


class KernelApart(Generic[F]):
    def __init__(self, body: F, key_of: Callable[[str], str]) -> None:
        def of(game: GameType) -> F:
            arguments = [ctypes.c_int64 if kind is int else ctypes.POINTER(kind) for kind in argument_types(body)]
            address = object_cache.symbol_address(key_of(game.engine) + body.__name__)
            return cast(F, ctypes.PYFUNCTYPE(ctypes.c_int64, *arguments)(address))

        self.of: Callable[[GameType], F] = functools.cache(of)


class KernelsApart:
    """This decorator marks a module's kernels to be compiled apart from the engine, so that only their users wait.

    Such kernels are called from Python only, as `kernel.of(game)(...)`. They keep the interpreter's lock, since most
    return too soon for releasing the lock to pay.
    """

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose
        self._bodies: list[Callable[..., int]] = []

    def _load(self, game: str) -> str:
        load_engine(game)
        source = Path(inspect.getfile(self._bodies[0]))
        key = f"{source.stem}_{game}_{object_cache.digest([engine_digest().encode(), source.read_bytes()])}_"
        entries = {key + body.__name__: body for body in self._bodies}
        object_cache.link(key, object_cache.cached(key, lambda: _compile(self._purpose, game, entries)))
        return key

    def __call__(self, body: F) -> KernelApart[F]:
        self._bodies.append(body)
        return KernelApart(body, self._load)
