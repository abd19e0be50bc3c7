"""A strategy's machine code. It is cached under a digest of its IR and its constants, so it cannot be stale."""

import ctypes
import functools
import logging
import mmap
import threading
from collections.abc import Callable, Iterable
from typing import Any

from rummysim.bots.compiler.errors import NotCompilableError
from rummysim.bots.compiler.heap import STATUS
from rummysim.bots.compiler.module import PREFIX
from rummysim.bots.compiler.translation import Start, Translation
from rummysim.bots.definition import Definition, bundled_definition
from rummysim.bots.failures import StrategyFailedError
from rummysim.engine.game_type import GameType, game_of
from rummysim.engine.kernels import kernel_address, load_engine
from rummysim.engine.state import Hand, Seat
from rummysim.native import object_cache
from rummysim.native.assembler import assemble

log = logging.getLogger("rummysim")
_SECONDS_WORTH_A_NOTICE = 4
_translating = threading.Lock()  # A translation changes settings of the whole interpreter.


class SeatMemory:
    """Pages cost nothing until they are touched, so a bot may be given far more than it will use."""

    def __init__(self, size: int, image: bytes = b"") -> None:
        self.block = mmap.mmap(-1, max(size, 8), access=mmap.ACCESS_COPY)
        self.block[: len(image)] = image
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.block))

    @property
    def status(self) -> int:
        """Why the code last gave a move back."""
        return ctypes.c_int64.from_address(self.address + 8 * STATUS).value


class Compiled:
    """Raises NotCompilableError for a strategy that has to run interpreted."""

    def __init__(self, definition: Definition, new_me: Callable[[], Any], name: str) -> None:
        self._game = definition.game
        load_engine(self._game.name)
        notice = threading.Timer(_SECONDS_WORTH_A_NOTICE, log.info, ["Compiling %s, which is large.", name])
        notice.start()
        try:
            with _translating:
                self.translation = translation = Translation(definition, new_me)
            parts = object_cache.toolchain_digest().encode(), translation.text.encode(), translation.constant_bytes
            self.key = f"bot_{object_cache.digest(parts)}_"
            code = object_cache.cached(self.key, lambda: assemble(translation.text.replace(PREFIX, f"@{self.key}")))
        except (NotCompilableError, StrategyFailedError):
            raise
        except Exception as error:  # A fault in the compiler must not stop a sound bot.
            log.debug("The compiler failed on %s.", name, exc_info=True)
            raise NotCompilableError(
                f"the compiler failed ({type(error).__name__}), which is no fault of the bot"
            ) from error
        finally:
            notice.cancel()
        object_cache.link(self.key, code, lambda: translation.fill_constants(self._address("constants")))
        self.addresses = {decision: self._address(decision) for decision in definition.decisions}

    def _address(self, name: str) -> int:
        return object_cache.symbol_address(self.key + name)

    def start(self, new_me: Callable[[], Any]) -> Start | None:
        """None if this `me` holds other types than the code was made for."""
        return self.translation.start(new_me, self._address("constants"))

    def seat(self, memory: int = 0) -> Seat:
        """What the strategy leaves out plays as greedy."""
        seat = Seat.from_buffer_copy(greedy_seat(self._game))
        for name, address in (self.addresses | {"memory": memory}).items():
            setattr(seat, name, address)
        return seat


@functools.cache
def greedy_seat(game: GameType) -> Seat:
    """Greedy needs no memory, so it can sit anywhere."""
    definition = bundled_definition(f"{game.bundled_prefix}greedy", game.name)
    compiled = Compiled(definition, object, "greedy")
    assert not compiled.translation.uses_heap
    return Seat(**compiled.addresses, forced=kernel_address(game.forced_move) if game.forced_move else 0)


def partly_greedy_seat(game: GameType, left_out: Iterable[str]) -> Seat:
    """Python is asked for the other decisions."""
    return Seat(**{name: getattr(greedy_seat(game), name) for name in left_out})


def seat_greedy(hand: Hand) -> None:
    """Lets greedy play out imagined worlds, and make the decisions that an interpreted strategy leaves out."""
    hand.greedy = greedy_seat(game_of(hand))
