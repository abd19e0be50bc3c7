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
SHARED = "shared"
Bindings = Mapping[Callable[..., Any], Callable[..., Any]]
_kernels: defaultdict[str, list[Callable[..., int]]] = defaultdict(list)
_for_each_game: list["KernelForEachGame[Any]"] = []


@functools.cache
def engine_digest() -> str:
    sources = object_cache.source_digest(*(_PACKAGE / name for name in _FOLDERS))
    return object_cache.digest([object_cache.toolchain_digest().encode(), sources.encode()])


def _translate(purpose: str, game: str | None, entries: Mapping[str, Callable[..., Any]], start: bytes = b"") -> bytes:
    """Returns the bitcode of the entries. Without a game, its calls of the seam are left unbound."""
    if purpose:
        log.info("Compiling %s. This happens once and takes a few seconds.", purpose)
    from rummysim.jit.numba.compiler import translate

    bound = (one.functions for one in GAME_TYPES.values() if one.engine == game)
    return translate(entries, next(bound, {may_be_wide: always}) if game else {}, start)


def _translate_engine(game: str) -> bytes:
    for path in (path for name in _FOLDERS for path in sorted((_PACKAGE / name).rglob("[a-z]*.py"))):
        importlib.import_module(".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts))
    purpose = "the rules engine for this machine"
    for one in (one for one in GAME_TYPES.values() if one.engine == game):
        purpose = f"the rules of {one.title}" + " with jokers or two decks" * (one.engine != one.name)
        for shared in _for_each_game:
            shared.of(one)
    return _translate(purpose, game, {kernel_symbol(kernel): KERNELS[kernel] for kernel in _kernels[game]})


def engine_bitcode(game: str = SHARED) -> bytes:
    return object_cache.cached(f"bitcode-{game}-{engine_digest()}", functools.partial(_translate_engine, game))


def _load(key: str, bitcode: Callable[[], bytes], level: int = 3) -> None:
    def assemble() -> bytes:
        from rummysim.jit.assembler import assemble_kernels

        return assemble_kernels(bitcode(), level)

    object_cache.link(key, object_cache.cached(key, assemble))


@functools.cache
def load_engine(game: str) -> None:
    if game != SHARED:
        load_engine(SHARED)
    _load(f"engine-{game}-{engine_digest()}", functools.partial(engine_bitcode, game))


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
    return _kernel_of("_".join(path[2:-1]) if path[1] == "games" else SHARED, body)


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

        self.body = body
        self.of: Callable[[GameType], F] = functools.cache(of)


class KernelsApart:
    """This decorator marks a module's kernels to be compiled apart from the engine, so that only their users wait.

    Such kernels are called from Python only, as `kernel.of(game)(...)`. They keep the interpreter's lock, since most
    return too soon for releasing the lock to pay.
    """

    def __init__(self, purpose: str, level: int = 3) -> None:
        """Sets up an empty group of kernels, which LLVM is to optimise at `level`."""
        self._purpose, self._level = purpose, level
        self._bodies: list[Callable[..., int]] = []

    @functools.cached_property
    def _name(self) -> str:
        """Returns a name that changes with the engine, and with any file in the module's folder."""
        source = Path(inspect.getfile(self._bodies[0]))
        digests = engine_digest(), object_cache.source_digest(source.parent)
        return f"{source.stem}_{object_cache.digest(map(str.encode, digests))}"

    def bitcode(self, game: str) -> bytes:
        """Returns bitcode that exports each kernel under its own name. Most of the work serves all games."""

        def unbound() -> bytes:
            return _translate(self._purpose, None, {body.__name__: body for body in self._bodies})

        def bound() -> bytes:
            return _translate("", game, {}, object_cache.cached(f"bitcode-{self._name}", unbound))

        return object_cache.cached(f"bitcode-{game}-{self._name}", bound)

    def _load(self, game: str) -> str:
        def with_own_symbols() -> bytes:
            from rummysim.jit.assembler import with_prefix

            return with_prefix(self.bitcode(game), key, [body.__name__ for body in self._bodies])

        load_engine(game)
        _load(key := f"{game}_{self._name}_", with_own_symbols, self._level)
        return key

    def __call__(self, body: F) -> KernelApart[F]:
        self._bodies.append(body)
        return KernelApart(body, self._load)
