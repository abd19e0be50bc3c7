"""SplitMix64 turns a key and a number into another key, alike in Python and in machine code."""

from rummysim.jit.decorators import inline
from rummysim.jit.instructions import unsigned_shift, wrapping_add, wrapping_multiply

STEP = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64


@inline
def scramble(word: int) -> int:
    word = wrapping_multiply(word ^ unsigned_shift(word, 30), _FIRST)
    word = wrapping_multiply(word ^ unsigned_shift(word, 27), _SECOND)
    return word ^ unsigned_shift(word, 31)


@inline
def derive(key: int, number: int) -> int:
    """Returns the key of part `number` of whatever `key` stands for."""
    return scramble(wrapping_add(key, wrapping_multiply(wrapping_add(number, 1), STEP)))
