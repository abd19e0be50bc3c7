"""This module reads and writes arrays by numbers, slices, lists of places and masks."""

import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import array_math, arrays
from rummysim.jit.compiler.runtime.arithmetic import NUMBERS
from rummysim.jit.compiler.runtime.primitives import (
    Unrolled,
    bail,
    by_kind,
    convert,
    is_fixed,
    refuse,
    replaces,
    unchecked,
    value_of_member,
)
from rummysim.jit.compiler.runtime.sequences import position, span


@replaces(np.nonzero)
def nonzero(a: Any) -> Any:
    array, found = arrays.as_array(a), ()
    count = sum(1 for item in array.flat if item)
    for _ in Unrolled(array.ndim):
        found = (*found, arrays.empty((count,), np.int64))  # type: ignore[assignment]
    place = 0
    for index in arrays.indices(array.shape):
        if array._data[arrays.offset_of(array._strides, index)]:
            for axis in Unrolled(array.ndim):
                found[axis]._data[place] = convert(index[axis], np.int64)
            place += 1
    return found


@by_kind
def _expanded(array: Any, axis: int, part: Any) -> Any:
    """Returns a part of a key as slices, None, ints or arrays of places. A mask gives an array for each of its axes."""
    part = value_of_member(part)
    if part is None or isinstance(part, slice):
        return (part,)
    if isinstance(part, bool | np.bool_) or part is Ellipsis:
        refuse("an array is indexed by True, False or `...`; use a number, or `:` for each axis")
    if isinstance(part, NUMBERS):
        return (operator.index(part),)  # type: ignore[arg-type]
    places = arrays.as_array(part, any_if_empty=True)
    if places._dtype is not np.bool_:
        return (places,)
    if places.shape != array.shape[axis : axis + places.ndim]:
        bail()
    return nonzero(places)


def _parts(array: Any, key: Any) -> Any:
    if isinstance(key, tuple) and not is_fixed(key):
        refuse("an array is indexed by a tuple whose length is not known beforehand; write a[i, j]")
    given, axis = key if isinstance(key, tuple) else (key,), 0
    parts: Any = ()
    for place in Unrolled(len(given)):
        more = _expanded(array, axis, given[place])
        parts, axis = (*parts, *more), axis + (0 if more[0] is None else len(more))
    if axis > array.ndim:
        bail()
    return parts


def _picks(parts: Any) -> Any:
    found = False
    for place in Unrolled(len(parts)):
        found = found or isinstance(parts[place], np.ndarray)
    return found


@unchecked
def _selected(array: Any, parts: Any, picking: bool) -> Any:
    """Returns the offset, shape and strides that slices leave, then the offsets that arrays pick, and at which axis."""
    offset, axis, picked, at = 0, 0, None, None
    shape: Any = ()
    strides: Any = ()
    for place in Unrolled(len(parts)):
        part = parts[place]
        if part is None:
            shape, strides = (*shape, 1), (*strides, 0)
            continue
        size, stride, axis = array.shape[axis], array._strides[axis], axis + 1
        if isinstance(part, slice):
            places = span(part, size)
            offset += places.start * stride if len(places) else 0
            shape, strides = (*shape, len(places)), (*strides, stride * places.step)
            continue
        if picking and at is not None and at != len(shape):
            refuse("lists or numbers stand on both sides of a slice in an index; index in two steps")
        at = len(shape)
        if isinstance(part, int):
            offset += position(part, size) * stride
        else:
            steps = arrays.empty(part.shape, np.int64)
            for number, index in enumerate(part.flat):
                steps._data[number] = convert(position(index, size) * stride, np.int64)
            picked = steps if picked is None else picked + steps
    return offset, (*shape, *array.shape[axis:]), (*strides, *array._strides[axis:]), picked, at


@unchecked
def _offsets(offset: int, shape: Any, strides: Any, picked: Any, at: int) -> Any:
    made, place = arrays.empty((*shape[:at], *picked.shape, *shape[at:]), int), 0
    for outer in arrays.indices(shape[:at]):
        for step in picked.flat:
            start = offset + arrays.offset_of(strides, outer) + operator.index(step)
            for inner in arrays.indices(shape[at:]):
                made._data[place] = start + arrays.offset_of(strides[at:], inner)
                place += 1
    return made


def _in_c_order(parts: Any) -> Any:
    holds = True
    for place in Unrolled(len(parts)):
        if isinstance(parts[place], np.ndarray):
            holds = holds and arrays.is_descending(parts[place])
    return holds


def get(array: Any, key: Any) -> Any:
    parts = _parts(array, key)
    offset, shape, strides, picked, at = _selected(array, parts, _picks(parts))
    if picked is None:
        return array._view(offset, shape, strides)
    places = _offsets(offset, shape, strides, picked, at)
    made = arrays.empty(places.shape, array._dtype, at == 0 and arrays.is_descending(array) and _in_c_order(parts))
    for place in range(made.size):
        made._data[place] = array._data[places._data[place]]
    return made


@by_kind
def put(array: Any, key: Any, value: Any) -> None:
    parts, value = _parts(array, key), value_of_member(value)
    offset, shape, strides, picked, at = _selected(array, parts, _picks(parts))
    if picked is None and not len(shape):
        array._data[offset] = convert(value, array._dtype)
        return
    places = array._view(offset, shape, strides) if picked is None else _offsets(offset, shape, strides, picked, at)
    if isinstance(value, NUMBERS):
        source = convert(value, array._dtype)
    else:  # The value is copied, since it may overlap the array.
        source = array_math.stretched(arrays.as_array(value, array._dtype).copy(), places.shape)
    for index in arrays.indices(places.shape):
        place = arrays.offset_of(places._strides, index)
        array._data[offset + place if picked is None else places._data[place]] = array_math.item_at(source, index)
