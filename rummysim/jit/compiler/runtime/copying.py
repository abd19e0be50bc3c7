"""This module implements `copy.copy` and `copy.deepcopy`."""

import collections
import copy
import enum
from types import FunctionType
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import sets
from rummysim.jit.compiler.runtime.primitives import Inline, bail, bits_of, by_kind, is_fixed, rebuilt, refuse, replaces
from rummysim.jit.decorators import Value

_ATOMS = str | int | float | range | type | np.generic | enum.Enum | Value | FunctionType | None


@replaces(copy.copy)
@by_kind
def shallow(value: Any, /) -> Any:
    if isinstance(value, _ATOMS | tuple | frozenset):
        return value
    if isinstance(value, np.ndarray):
        return value.astype(value._dtype)  # type: ignore[attr-defined]
    if isinstance(value, list | dict | set | collections.deque):
        return value.copy()
    return rebuilt(value, lambda part: part)


def _note(address: int, seen: Any) -> None:
    """Records an object as copied, and bails on a repeat. Python copies a shared object once, but sharing is rare."""
    if address in seen:
        bail()
    seen.add(address)


def _deep_table(table: Any, made: Any, seen: Any) -> Any:
    for key, item in table.items():
        made[_deep(key, seen)] = _deep(item, seen)
    return made


@by_kind
def _deep(value: Any, seen: Any) -> Any:
    if isinstance(value, _ATOMS):
        return value
    if isinstance(value, tuple):
        return rebuilt(value, _Copier(seen)) if is_fixed(value) else tuple([_deep(item, seen) for item in value])
    if isinstance(value, np.ndarray):
        _note(bits_of(value._data), seen)  # type: ignore[attr-defined]
        return shallow(value)
    if isinstance(value, set | frozenset):
        if isinstance(value, set):
            _note(bits_of(value), seen)
        return type(value)([_deep(item, seen) for item in sets.in_any_order(value)])
    if not isinstance(value, list | dict | collections.deque):
        made = rebuilt(value, _Copier(seen))
    elif isinstance(value, list):
        made = [_deep(item, seen) for item in value]
    elif isinstance(value, collections.deque):
        made = collections.deque([_deep(item, seen) for item in value], value.maxlen)
    elif isinstance(value, collections.defaultdict):
        factory: Any = value._factory  # type: ignore[attr-defined]
        if not isinstance(factory, _ATOMS):
            refuse("a defaultdict with {} as its factory is copied; give it a class or a function", factory)
        made = _deep_table(value, collections.defaultdict(factory), seen)  # type: ignore[arg-type]
    else:
        made = _deep_table(value, type(value)(), seen)
    _note(bits_of(value), seen)
    return made


class _Copier(Inline):
    _seen: Any

    def __call__(self, value: Any) -> Any:
        return _deep(value, self._seen)


@replaces(copy.deepcopy)
def deep(x: Any) -> Any:
    return _deep(x, set())
