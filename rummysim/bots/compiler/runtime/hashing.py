"""Hashes. They are CPython's own for numbers, cards and tuples of them, since that decides the order of a set."""

import enum
import math
from typing import Any

import numpy as np

from rummysim.bots.compiler.runtime.primitives import (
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
from rummysim.native.instructions import unsigned_shift

_MODULUS = 2**61 - 1
# Those of xxHash, as signed words.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791 - 2**64, 14029467366897019727 - 2**64, 2870177450012600261


@unchecked
def with_letter(number: int, letter: int) -> int:
    return number * 31 + letter + 1 & 0xFFFF_FFFF_FFFF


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


@replaces(hash)
def visible_hash(key: Any, /) -> Any:
    if not has_trait(key, EXACT_HASH):
        refuse("the hash of a string or an object differs from run to run; use a number")
    return hash_of(key)


@by_kind
def same(stored: Any, wanted: Any) -> bool:
    """Containers ask `is` before `==`. Only for NaN does that matter, and then it takes Python to tell."""
    if stored == wanted:
        return True
    if isinstance(stored, float | np.floating) and stored != stored:
        bail()
    return False
