"""A strategy's machine code is cached under a digest of all that it is made from, so it cannot be stale."""

import ctypes
import functools
import logging
import mmap
import pickle
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rummysim import bundled
from rummysim.bots.definition import Definition, bundled_definition
from rummysim.bots.failures import StrategyFailedError
from rummysim.engine.game_type import GameType, game_of
from rummysim.engine.kernels import engine_digest, kernel_address, load_engine
from rummysim.engine.state import Hand, Seat
from rummysim.jit import compiler, object_cache
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.jit.compiler.products import STATUS, Facts, Start

log = logging.getLogger("rummysim")
NewMe = Callable[[], Any]
_SECONDS_WORTH_A_NOTICE = 4
ROOM, _PORTABLE_ROOM = 128 << 20, 32 << 20  # The bytes of a seat's heaps. A phone must hold those of six seats.
_translating = threading.Lock()  # A translation changes settings of the whole interpreter.


class SeatMemory:
    """A `SeatMemory` is a compiled seat's memory. Untouched pages are free, so it may be far larger than needed."""

    def __init__(self, size: int, image: bytes = b"") -> None:
        self.block = mmap.mmap(-1, max(size, 8), access=mmap.ACCESS_COPY)
        self.block[: len(image)] = image
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.block))

    @property
    def status(self) -> int:
        """Returns the status that says why the machine code last gave a move back to Python."""
        return ctypes.c_int64.from_address(self.address + 8 * STATUS).value


@functools.cache
def compiler_digest() -> str:
    """Returns a digest of all that shapes a bot's machine code, apart from the bot."""
    folders = Path(__file__).parent, Path(compiler.__file__).parent
    return engine_digest() + np.__version__ + object_cache.source_digest(*folders)


@dataclass(frozen=True)
class _Built:
    key: str
    code: bytes
    facts: Facts
    start: Start
    decisions: tuple[str, ...]


@dataclass(frozen=True)
class Portable:
    """A `Portable` is a strategy as LLVM IR with its data, from which code can be made for any processor."""

    text: str
    facts: Facts
    start: Start
    decisions: tuple[str, ...]


class Compiled:
    """A `Compiled` is a strategy's loaded machine code. Making one raises NotCompilableError if it cannot compile."""

    def __init__(self, game: GameType, name: str, known_as: str, load: Callable[[], tuple[Any, NewMe]]) -> None:
        """Loads the machine code from the cache, or compiles it. `load` returns a definition and the maker of `me`.

        `load` is called only if nothing is cached for `known_as`, which must identify all that `load` would return.
        """
        self._game, self._name, self._load = game, name, functools.cache(load)
        self._known_as = object_cache.digest(map(str.encode, (compiler_digest(), game.engine, known_as)))
        load_engine(game.engine)
        built: _Built = self._cached("translation", self._build)
        self.key, self.facts = built.key, built.facts
        object_cache.link(self.key, built.code, lambda: self.facts.fill_constants(self._address("constants")))
        self.first_start = built.start.at(self._address("constants"))
        self.addresses = {decision: self._address(decision) for decision in built.decisions}

    def _cached(self, what: str, make: Callable[[], Any]) -> Any:
        return pickle.loads(object_cache.cached(f"{what}-{self._known_as}", lambda: pickle.dumps(make())))

    def new_me(self) -> Any:
        return self._load()[1]()

    @functools.cached_property
    def translation(self) -> Any:
        from rummysim.bots.compiled.interface import interface_of
        from rummysim.jit.compiler.translation import Translation

        with _translating:
            return Translation(interface_of(self._load()[0]), self.new_me)

    @property
    def offsets(self) -> dict[str, int]:
        """Returns the offsets in a seat's memory of the numbers and arrays of `me`."""
        return dict(self._cached("offsets", lambda: self.translation.offsets(self.new_me)))

    @property
    def portable(self) -> Portable:
        def make() -> Portable:
            start = self._start(self.new_me, _PORTABLE_ROOM)
            assert start
            return Portable(self.translation.text, self.translation.facts, start, tuple(self.addresses))

        portable: Portable = self._cached("portable", make)
        return portable

    @property
    def is_translated(self) -> bool:
        """Returns whether this process already holds the strategy's translation, in which case `start` is quick."""
        return "translation" in vars(self)

    def _build(self) -> _Built:
        from rummysim.jit.assembler import assemble
        from rummysim.jit.compiler.llvm_module import PREFIX

        notice = threading.Timer(_SECONDS_WORTH_A_NOTICE, log.info, ["Compiling %s, which is large.", self._name])
        notice.start()
        try:
            translation = self.translation
            # Bots that differ only in their data, such as trained ones, share the work of LLVM. Each then gets symbols
            # of its own, by a change of their prefix to another of the same length.
            shared = object_cache.digest([object_cache.toolchain_digest().encode(), translation.text.encode()])
            text = translation.text.replace(PREFIX, f"@bot_{shared}_")
            code = object_cache.cached(f"bot_{shared}_", lambda: assemble(text))
            own = object_cache.digest([shared.encode(), translation.facts.constants])
            key, code, start = f"bot_{own}_", code.replace(shared.encode(), own.encode()), self._start(self.new_me)
        except (NotCompilableError, StrategyFailedError):
            raise
        except Exception as error:  # A fault in the compiler must not stop a sound bot.
            log.debug("The compiler failed on %s.", self._name, exc_info=True)
            raise NotCompilableError(
                f"the compiler failed ({type(error).__name__}), which is no fault of the bot"
            ) from error
        finally:
            notice.cancel()
        if not start:
            raise NotCompilableError("Me holds other things in each game; set what varies in the first move")
        return _Built(key, code, translation.facts, start, tuple(self._load()[0].decisions))

    def _start(self, new_me: NewMe, room: int = ROOM) -> Start | None:
        translation = self.translation
        with _translating:
            start: Start | None = translation.start(new_me, room)
        return start

    def _address(self, name: str) -> int:
        return object_cache.symbol_address(self.key + name)

    def start(self, new_me: Callable[[], Any]) -> Start | None:
        """Returns the starting memory for another `me`, or None if it holds other types than the code was made for."""
        return (start := self._start(new_me)) and start.at(self._address("constants"))

    def seat(self, memory: int = 0) -> Seat:
        """Returns a `Seat` that calls this machine code. Greedy makes the decisions that the strategy leaves out."""
        seat = Seat.from_buffer_copy(greedy_seat(self._game))
        for name, address in (self.addresses | {"memory": memory}).items():
            setattr(seat, name, address)
        return seat


@functools.cache
def compiled_bundled(name: str, game: GameType) -> Compiled:
    """Returns the machine code of a bundled strategy, with its default parameters."""

    def load() -> tuple[Definition, NewMe]:
        definition = bundled_definition(name, game.engine)
        return definition, functools.partial(definition.new_memory, {})

    files = object_cache.source_digest(Path(bundled.__path__[0]))
    return Compiled(game, name.strip("_"), name + files, load)


@functools.cache
def greedy_seat(game: GameType) -> Seat:
    """Returns a `Seat` that plays as greedy. Greedy needs no memory, so one `Seat` serves any number of players."""
    compiled = compiled_bundled(f"{game.bundled_prefix}greedy", game)
    assert not compiled.facts.uses_heap
    return Seat(**compiled.addresses, forced=kernel_address(game.forced_move) if game.forced_move else 0)


def partly_greedy_seat(game: GameType, left_out: Iterable[str]) -> Seat:
    """Returns a `Seat` in which greedy makes the decisions `left_out`, and Python is asked for the others."""
    return Seat(**{name: getattr(greedy_seat(game), name) for name in left_out})


def seat_greedy(hand: Hand) -> None:
    """Lets greedy play out imagined worlds, and make the decisions that an interpreted strategy leaves out."""
    hand.greedy = greedy_seat(game_of(hand))
