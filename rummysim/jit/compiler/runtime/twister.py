"""The Mersenne Twister is behind `random` and NumPy's RandomState. Its seeds match those of `jit.seeding` in Python."""

from typing import Any

from rummysim.jit.compiler.runtime.primitives import Managed, game_seed, new_buffer, rarely_called, unchecked
from rummysim.jit.seeding import IN_MOVES, TWISTER_WORDS
from rummysim.jit.splitmix import derive

SEEDED = -1  # A generator's `_number` once it is seeded. Until then, the number picks its seed from the game.
LOW_HALF = 0xFFFF_FFFF
_SHIFT = 397
_next_number = [IN_MOVES]


def take_number() -> int:
    _next_number[0] += 1
    return _next_number[0] - 1


def key_of(number: int) -> int:
    return derive(game_seed(), number) & 2**63 - 1


class Twister(Managed):
    _has_state = True
    _number: int

    def __init__(self) -> None:
        self._words = new_buffer(TWISTER_WORDS, int)
        self._unseed(0)

    def _unseed(self, number: int) -> None:
        self._number, self._place = number, TWISTER_WORDS
        self._has_spare, self._spare = False, 0.0  # Normal numbers come in pairs.

    def _sow(self, key: int) -> None:
        raise NotImplementedError

    @rarely_called
    @unchecked
    def _start_from(self, word: int) -> None:
        words = self._words
        for place in range(TWISTER_WORDS):
            words[place] = word
            word = 1812433253 * (word ^ word >> 30) + place + 1 & LOW_HALF
        self._number, self._place = SEEDED, TWISTER_WORDS

    @rarely_called
    @unchecked
    def _start_from_halves(self, key: int, count: int) -> None:
        self._start_from(19650218)
        words, place = self._words, 1
        last = words[0]
        for step in range(2 * TWISTER_WORDS - 1):
            last ^= last >> 30
            if step < TWISTER_WORDS:
                half = step & count - 1
                last = (words[place] ^ last * 1664525) + (key >> 32 * half & LOW_HALF) + half & LOW_HALF
            else:
                last = (words[place] ^ last * 1566083941) - place & LOW_HALF
            words[place] = last
            place = place + 1 if place + 1 < TWISTER_WORDS else 1
        words[0] = 1 << 31

    @rarely_called
    @unchecked
    def _refill(self) -> None:
        if self._number != SEEDED:
            self._sow(key_of(self._number))
        words = self._words
        for place in range(TWISTER_WORDS):
            after = place + 1 if place + 1 < TWISTER_WORDS else 0
            far = place + _SHIFT if place + _SHIFT < TWISTER_WORDS else place + _SHIFT - TWISTER_WORDS
            joined = words[place] & 1 << 31 | words[after] & (1 << 31) - 1
            words[place] = words[far] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
        self._place = 0

    @unchecked
    def _half(self) -> Any:
        """Returns 32 random bits."""
        if self._place >= TWISTER_WORDS:
            self._refill()
        word = self._words[self._place]
        self._place += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return word ^ word >> 18

    @unchecked
    def _fraction(self) -> Any:
        return float((self._half() >> 5 << 26) + (self._half() >> 6)) * 2.0**-53
