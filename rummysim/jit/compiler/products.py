"""`Start` and `Facts` are what a translation yields beside its IR. With them, cached code runs without the compiler."""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rummysim.jit.compiler.errors import BAILOUTS, STATUS_BITS, UNFORESEEN, Place
from rummysim.jit.compiler.numpy_loops import LoopPart

STATUS = 1  # This word of a seat's memory says why the code last gave a move back.


@dataclass(frozen=True)
class Start:
    """A `Start` is a seat's memory at the start of a game, with the number of bytes that the seat needs in all."""

    image: bytes = b""
    size: int = 0
    pointers: tuple[int, ...] = ()  # The words that hold an offset among the constants, until `at` is called.

    def at(self, constants_address: int) -> "Start":
        words = np.frombuffer(bytearray(self.image), np.int64)
        words[list(self.pointers)] += constants_address
        return Start(words.tobytes(), self.size)


@dataclass(frozen=True)
class Facts:
    """`Facts` hold all that is needed to run a translated bot, except its IR. They are the same in every process."""

    constants: bytes
    relocations: list[int]
    externals: list[LoopPart]
    places: list[Place | None]
    remembers: bool
    uses_heap: bool

    def constants_at(self, address: int, externals: Iterable[int]) -> bytes:
        words = np.frombuffer(bytearray(self.constants), np.int64)
        words[self.relocations] += address
        words[: len(self.externals)] = list(externals)
        return words.tobytes()

    def fill_constants(self, address: int) -> None:
        content = self.constants_at(address, (part.address() for part in self.externals))
        ctypes.memmove(address, content, len(content))

    def explain(self, status: int) -> str:
        """Returns the place and the reason for which compiled code gave a move back to Python with this status."""
        place = self.places[status >> STATUS_BITS]
        reason = BAILOUTS.get(status & (1 << STATUS_BITS) - 1, BAILOUTS[UNFORESEEN])
        return f"{place}: {reason}" if place else reason
