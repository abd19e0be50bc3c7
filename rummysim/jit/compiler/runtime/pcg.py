"""PCG64 is the source of bits for NumPy's Generator. This module has it and its draws, with 128 bits as two words."""

import functools
import math
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime.primitives import Managed, bail, rarely_called, static, unchecked
from rummysim.jit.compiler.runtime.twister import LOW_HALF, SEEDED, key_of
from rummysim.jit.instructions import unsigned_shift

_FACTOR_HIGH, _FACTOR_LOW = 2549297995355413924, 4865540595714422341
_SIGN = -(2**63)
_TAIL, _OVER_TAIL = 3.6541528853610088, 0.27366123732975828  # Where the ziggurat's lowest layer ends.


@unchecked
def _high_product(first: int, second: int) -> int:
    a, b, c, d = unsigned_shift(first, 32), first & LOW_HALF, unsigned_shift(second, 32), second & LOW_HALF
    middle = a * d + unsigned_shift(b * d, 32)
    return a * c + unsigned_shift(middle, 32) + unsigned_shift(b * c + (middle & LOW_HALF), 32)


@unchecked
def _scrambled(word: int, factor: int, step: int) -> tuple[int, int]:
    """Returns a word hashed as by NumPy's SeedSequence, and the factor for the next word."""
    after = factor * step & LOW_HALF
    word = (word ^ factor) * after & LOW_HALF
    return word ^ word >> 16, after


@unchecked
def _seed_words(key: int) -> Any:
    """Returns the four words that NumPy's SeedSequence makes of a number."""
    pool, factor = [key & LOW_HALF, key >> 32, 0, 0], 0x43B0D7E5
    for place in range(4):
        pool[place], factor = _scrambled(pool[place], factor, 0x931E8875)
    for source in range(4):
        for target in range(4):
            if source != target:
                word, factor = _scrambled(pool[source], factor, 0x931E8875)
                word = 0xCA01F9DD * pool[target] - 0x4973F715 * word & LOW_HALF
                pool[target] = word ^ word >> 16
    words, factor = [0] * 4, 0x8B51F9DD
    for place in range(8):
        word, factor = _scrambled(pool[place & 3], factor, 0x58F38DED)
        words[place >> 1] |= word << 32 * (place & 1)
    return words


@functools.cache
def _layer_widths() -> list[float]:
    """Returns the ziggurat's widths, at compile time. NumPy reveals each one when fed a layer's number and a 1."""
    source, widths = np.random.SFC64(0), []
    generator, state = np.random.Generator(source), source.state
    for layer in range(256):
        state["state"]["state"] = np.array([layer | 1 << 9, 0, 0, 0], np.uint64)
        source.state = state
        widths.append(generator.standard_normal() * 2.0**52)
    return widths


def _is_less(first: float, second: float) -> bool:
    """Returns `first < second`, but bails on a near tie, as NumPy's tables of bounds may differ in the last bits."""
    if abs(first - second) < 1e-11:
        bail()
    return first < second


class Pcg(Managed):
    _has_state = True

    def __init__(self, number: int) -> None:
        self._number, self._spare = number, -1  # The unused half of a word, if there is one.
        self._high = self._low = self._step_high = self._step_low = 0

    @unchecked
    def _add(self, high: int, low: int) -> None:
        self._low += low
        self._high += high + (self._low ^ _SIGN < low ^ _SIGN)

    @unchecked
    def _advance(self) -> None:
        self._high = self._high * _FACTOR_LOW + self._low * _FACTOR_HIGH + _high_product(self._low, _FACTOR_LOW)
        self._low *= _FACTOR_LOW
        self._add(self._step_high, self._step_low)

    @rarely_called
    @unchecked
    def _sow(self, key: int) -> None:
        high, low, step_high, step_low = _seed_words(key)
        self._high = self._step_high = step_high << 1 | unsigned_shift(step_low, 63)
        self._low = self._step_low = step_low << 1 | 1
        self._add(high, low)
        self._advance()
        self._number = SEEDED

    @unchecked
    def _word(self) -> int:
        if self._number != SEEDED:
            self._sow(key_of(self._number))
        self._advance()
        word, turn = self._high ^ self._low, unsigned_shift(self._high, 58)
        return unsigned_shift(word, turn) | word << (-turn & 63)

    def _half(self) -> int:
        half, self._spare = self._spare, -1
        if half >= 0:
            return half
        word = self._word()
        self._spare = unsigned_shift(word, 32)
        return word & LOW_HALF

    def _fraction(self) -> float:
        return float(unsigned_shift(self._word(), 11)) * 2.0**-53

    @unchecked
    def _up_to(self, most: int) -> int:
        """Draws a whole number from 0 to `most` by Lemire's method."""
        if most > LOW_HALF:
            bail()
        while most:
            product = self._half() * (most + 1)
            if product & LOW_HALF > most or product & LOW_HALF >= (LOW_HALF - most) % (most + 1):
                return unsigned_shift(product, 32)
        return 0

    def _normal(self) -> Any:
        """Draws a standard normal number by Marsaglia and Tsang's ziggurat."""
        widths = static(_layer_widths)
        while True:
            word = self._word()
            layer, steps = word & 255, word >> 9 & 2**52 - 1
            size = steps * 2.0**-52 * widths[layer]
            inner = _TAIL if layer == 0 else 0.0 if layer == 1 else widths[layer - 1]
            if not _is_less(size, inner):
                if layer == 0:
                    return -self._tail() if steps >> 8 & 1 else self._tail()
                top, bottom = math.exp(-0.5 * inner * inner), math.exp(-0.5 * widths[layer] * widths[layer])
                if not _is_less((top - bottom) * self._fraction() + bottom, math.exp(-0.5 * size * size)):
                    continue
            return -size if word >> 8 & 1 else size

    def _tail(self) -> float:
        while True:
            beyond, height = -_OVER_TAIL * math.log1p(-self._fraction()), -math.log1p(-self._fraction())
            if height + height > beyond * beyond:
                return _TAIL + beyond
