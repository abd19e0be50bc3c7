"""This module computes CPython's own hashes of numbers, strings, cards and tuples, since they decide a set's order."""

import enum
import math
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime.primitives import (
    EXACT_HASH,
    Unrolled,
    bail,
    bits_of,
    by_kind,
    convert,
    has_trait,
    is_fixed,
    is_known,
    refuse,
    replaces,
    special,
    static,
    unchecked,
    value_of_member,
)
from rummysim.jit.instructions import unsigned_shift, wrapping_add, wrapping_multiply

_MODULUS = 2**61 - 1
# The primes of xxHash, as signed words.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791 - 2**64, 14029467366897019727 - 2**64, 2870177450012600261


@unchecked
def with_letter(number: int, letter: int) -> int:
    return number * 31 + letter + 1 & 0xFFFF_FFFF_FFFF


def _turned(word: int, places: int) -> int:
    return wrapping_multiply(word, 1 << places) | unsigned_shift(word, 64 - places)


def _sip_round(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    a, c = wrapping_add(a, b), wrapping_add(c, d)
    b, d = _turned(b, 13) ^ a, _turned(d, 16) ^ c
    c, a = wrapping_add(c, b), wrapping_add(_turned(a, 32), d)
    return a, _turned(b, 17) ^ c, _turned(c, 32), _turned(d, 21) ^ a


@unchecked
def hash_of_letters(letters: Any, count: int) -> int:
    """Returns a string's SipHash-1-3 with key 0, as under PYTHONHASHSEED=0. Python runs this too, for global sets."""
    if not count:
        return 0
    every = 0
    for place in range(count):
        every |= letters[place]
    bits = 8 if every < 1 << 8 else 16 if every < 1 << 16 else 32  # How wide Python stores each letter.
    a, b, c, d = 0x736F6D6570736575, 0x646F72616E646F6D, 0x6C7967656E657261, 0x7465646279746573
    word = filled = 0
    for place in range(count):
        word, filled = word | wrapping_multiply(letters[place], 1 << filled), filled + bits
        if filled == 64:
            a, b, c, d = _sip_round(a, b, c, d ^ word)
            a, word, filled = a ^ word, 0, 0
    word |= wrapping_multiply(count * bits >> 3, 1 << 56)
    a, b, c, d = _sip_round(a, b, c, d ^ word)
    a, b, c, d = _sip_round(a ^ word, b, c ^ 0xFF, d)
    a, b, c, d = _sip_round(a, b, c, d)
    a, b, c, d = _sip_round(a, b, c, d)
    return -2 if a ^ b ^ c ^ d == -1 else a ^ b ^ c ^ d


def _with_sign(number: int, negative: bool) -> int:
    if not negative:
        return number
    return -2 if number == 1 else -number


def hash_of_whole(number: int) -> int:
    if 0 <= number < _MODULUS:
        return number
    return _with_sign(abs(number) % _MODULUS, number < 0)


@unchecked
def _of_real(number: float) -> Any:
    if number != number:
        bail()
    if abs(number) == math.inf:
        return _with_sign(314159, number < 0)
    exponent, fraction = bits_of(number) >> 52 & 0x7FF, bits_of(number) & 2**52 - 1
    digits, turn = (fraction | 2**52, (exponent - 1075) % 61) if exponent else (fraction, -1074 % 61)
    return _with_sign(digits << turn & _MODULUS | digits >> 61 - turn, number < 0)


@unchecked
def _with_item(number: int, item: Any) -> Any:
    number += hash_of(item) * _PRIME_2
    return (number << 31 | unsigned_shift(number, 33)) * _PRIME_1


@unchecked
def hash_of_tuple(items: Any) -> int:
    number = _PRIME_5
    for place in Unrolled(len(items)) if is_fixed(items) else range(len(items)):
        number = _with_item(number, items[place])
    number += len(items) ^ _PRIME_5 ^ 3527539
    return 1546275796 if number == -1 else number


@by_kind
def hash_of(key: Any) -> Any:
    key = value_of_member(key)
    if isinstance(key, float | np.floating):
        return _of_real(convert(key, float))
    if isinstance(key, int | np.integer | np.bool_):
        return hash_of_whole(convert(key, int))
    if isinstance(key, enum.Enum):
        return hash_of(key.name)
    if is_known(key) and not isinstance(key, str | tuple):
        static(hash, key)
        return 0
    number = special(key, "__hash__")
    # An object that is equal only to itself has its address as its hash, and any constant will do for that.
    return 0 if number is NotImplemented else -2 if number == -1 else number


@by_kind
def quick_hash_of(key: Any) -> Any:
    """Returns a cheaper hash than CPython's for a dictionary's key, as a dictionary's order ignores its hashes."""
    key = value_of_member(key)
    if isinstance(key, enum.Enum):
        return quick_hash_of(key.name)
    if not isinstance(key, str):
        return hash_of(key)
    number = 0
    for code in key._codes():  # type: ignore[attr-defined]
        number = with_letter(number, code)
    return number


@replaces(hash)
def visible_hash(key: Any, /) -> Any:
    if not has_trait(key, EXACT_HASH):
        refuse("the hash of an object differs from run to run; use a number")
    return hash_of(key)


@by_kind
def same(stored: Any, wanted: Any) -> bool:
    """Compares items as containers do, with `is` before `==`. That matters only for NaN, where this function bails."""
    if stored == wanted:
        return True
    if isinstance(stored, float | np.floating) and stored != stored:
        bail()
    return False
