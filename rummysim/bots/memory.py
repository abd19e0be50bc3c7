"""Lays a strategy's `me` out as bytes, for compiled code."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bots.definition import annotations_of
from rummysim.engine.cards import Card, Cards, as_card, as_cards


class NotCompilableError(Exception):
    """Valid Python that has to run interpreted. The arguments are the reason and, if known, the place."""

    def __str__(self) -> str:
        return ": ".join(part for part in reversed(self.args) if part)


@dataclass(frozen=True)
class Field:
    name: str
    kind: type  # bool, int, float, Card (or None), Cards or ndarray.
    dtype: str
    shape: tuple[int, ...]
    offset: int


def _as_numbers(value: Any) -> Any:
    return value._mask if isinstance(value, Card | Cards) else 0 if value is None else value


def _kind(name: str, value: Any, hint: Any) -> tuple[type, Any]:
    if value is None or isinstance(value, Card | Cards):
        return Cards if isinstance(value, Cards) else Card, np.zeros((), np.int64)
    if isinstance(value, bool | int | float | np.integer | np.floating | np.ndarray | list | tuple):
        try:
            array = np.array(value, float if hint in (float, "float") else None)
        except (ValueError, TypeError):
            array = np.array([])
        if array.size and array.dtype.kind in "biuf":
            return np.ndarray if array.ndim else type(array.item()), array
    raise NotCompilableError(
        f"me.{name} starts as {type(value).__name__}; compiled memory holds numbers, Card, Cards and arrays"
    )


def fields_of(me: Any) -> tuple[Field, ...]:
    hints, fields, offset = annotations_of(type(me)), [], 0
    for name, value in vars(me).items():
        kind, array = _kind(name, value, hints.get(name))
        fields.append(Field(name, kind, array.dtype.name, array.shape, offset))
        offset += -(-array.nbytes // 8) * 8
    return tuple(fields)


def place_of(field: Field, memory: Any) -> Any:
    return np.frombuffer(memory, field.dtype, math.prod(field.shape), field.offset).reshape(field.shape)


def pack(fields: tuple[Field, ...], me: Any) -> bytearray:
    last = fields[-1] if fields else None
    memory = bytearray(last.offset + math.prod(last.shape) * np.dtype(last.dtype).itemsize if last else 0)
    for field in fields:
        place_of(field, memory)[...] = _as_numbers(getattr(me, field.name))
    return memory


def unpack(fields: tuple[Field, ...], memory: bytes, me: Any) -> None:
    for field in fields:
        stored = place_of(field, memory)
        value = stored.copy() if field.shape else stored.item()
        if field.kind is Card:
            value = as_card(value) if value else None
        setattr(me, field.name, as_cards(value) if field.kind is Cards else value)
