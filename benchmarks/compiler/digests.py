"""Folds any value into one number, its types and the last bit of its floats included. It is compiled with the bot."""

import enum
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rummysim.bot import Card, Cards, Move

_MODULUS, _DEEPEST = 2**44 - 17, 4


def _mixed(first: int, second: int) -> int:
    return (first * 131_071 + second % _MODULUS) % _MODULUS


def _class_number(value: Any) -> int:
    cls = type(value)
    plain = (cls is int) + 2 * (cls is float) + 3 * (cls is bool)
    return plain + 4 * (cls is np.int64) + 5 * (cls is np.float64) + 6 * (cls is np.bool_) + 7 * (cls is np.float32)


def _of_number(number: Any) -> int:
    if number != number:
        return _class_number(number)
    return _mixed(_mixed(_class_number(number), hash(number)), int(math.copysign(1, number)))


def _of_single(value: Any) -> int:
    if value is None:
        return 8
    if isinstance(value, enum.Enum):
        return _of_text(value.name)
    if isinstance(value, str):
        return _of_text(value)
    if isinstance(value, Card):
        return _mixed(10, value.index)
    if isinstance(value, Cards):
        return _mixed(11, hash(value))
    if isinstance(value, Move):
        return _mixed(12, hash(value))
    return _of_number(value)


def _of_text(text: str) -> int:
    total = 9
    for letter in text:
        total = _mixed(total, ord(letter))
    return total


def _of_array(array: Any) -> int:
    total = 13
    for size in array.shape:
        total = _mixed(total, size)
    for item in array.flat:
        total = _mixed(total, _of_number(item))
    return total


def _one_level_above(inner: Callable[[Any], int]) -> Callable[[Any], int]:
    """A function for each depth: one that called itself would change the types that are under test."""

    def digest(value: Any) -> int:
        if isinstance(value, np.ndarray):
            return _of_array(value)
        if isinstance(value, dict):
            total = 14
            for key, item in value.items():
                total = _mixed(_mixed(total, inner(key)), inner(item))
            return total
        if isinstance(value, list | tuple | set | frozenset):
            total = 15 + isinstance(value, list) + 2 * isinstance(value, tuple) + 4 * isinstance(value, set)
            for item in value:
                total = _mixed(total, inner(item))
            return total
        return _of_single(value)

    return digest


digest = _of_single
for _ in range(_DEEPEST):
    digest = _one_level_above(digest)  # type: ignore[assignment]
