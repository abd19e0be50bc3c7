"""This module implements what Python supplies for a bot's own classes: dataclass methods, and enum look-up by value."""

import sys
import typing
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime.hashing import hash_of_tuple
from rummysim.jit.compiler.runtime.primitives import compared_fields, convert, refuse, replaces, static

# Before 3.13, a dataclass compares tuples of its fields, so a field equals itself, and the answer is always a bool.
_COMPARES_EACH_FIELD = sys.version_info >= (3, 13)


def _all_equal(ours: Any, theirs: Any) -> Any:
    if len(ours) > 1:
        return ours[0] == theirs[0] and _all_equal(ours[1:], theirs[1:])
    return ours[0] == theirs[0] if len(ours) else True


class Dataclass:
    def __eq__(self, other: Any) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        if not _COMPARES_EACH_FIELD:
            return compared_fields(self) == compared_fields(other)
        return self is other or _all_equal(compared_fields(self), compared_fields(other))

    def __lt__(self, other: Any) -> Any:
        return compared_fields(self) < compared_fields(other) if type(other) is type(self) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return compared_fields(self) <= compared_fields(other) if type(other) is type(self) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return compared_fields(self) > compared_fields(other) if type(other) is type(self) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return compared_fields(self) >= compared_fields(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash_of_tuple(compared_fields(self))


def member_by_value(cls: Any, value: Any) -> Any:
    for member in cls:
        if member is value or member.value == value:
            return member
    raise ValueError


def supported_dtype(given: Any) -> Any:
    """Returns NumPy's scalar type for a dtype, or None if arrays of that dtype do not compile, at compile time."""
    dtype = np.dtype(given)
    return np.dtype(dtype.name).type if dtype.kind in "biu" or dtype.name in ("float32", "float64") else None


def dtype_of(given: Any) -> Any:
    cls = static(supported_dtype, given)
    if cls is None:
        refuse("only arrays of bools, whole numbers, float32 and float64 compile; use one of those")
    return cls


def numpy_number(cls: Any, value: Any = 0, /) -> Any:
    return convert(value, dtype_of(cls))


@replaces(typing.cast)
def cast(cls: Any, value: Any, /) -> Any:
    return value
