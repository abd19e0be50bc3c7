"""This module implements NumPy's functions that join, sort, search and shift arrays."""

import operator
import platform
from typing import Any

import numpy as np

from rummysim.jit.compiler.errors import TIES
from rummysim.jit.compiler.runtime import array_math, arrays
from rummysim.jit.compiler.runtime.arithmetic import NUMBERS
from rummysim.jit.compiler.runtime.objects import dtype_of
from rummysim.jit.compiler.runtime.primitives import (
    Unrolled,
    bail,
    by_kind,
    convert,
    is_fixed,
    item_values,
    refuse,
    replaces,
    static,
)
from rummysim.jit.compiler.runtime.sorting import sorted_places

# On other CPUs, the compiler that built NumPy fuses multiplications and additions, as in a short convolution.
ROUNDS_EACH_STEP = platform.machine().lower() in ("x86_64", "amd64")
_LONGEST_SHORT_KERNEL = 11


def _along(axis: int, part: Any) -> Any:
    key: Any = ()
    for _ in Unrolled(axis):
        key = (*key, slice(None, None))
    return (*key, part)


def _vector(given: Any, *, any_if_empty: bool = False) -> Any:
    array = arrays.as_array(given, any_if_empty=any_if_empty)
    if array.ndim != 1:
        refuse("this NumPy function compiles only for an array with one axis; loop over the rows")
    return array


def _widest(*classes: Any) -> Any:
    """Returns the item type to which NumPy promotes these classes, at compile time."""
    return np.result_type(*classes).type


def _joined(given: Any, prepare: Any, axis: Any) -> Any:
    parts = [prepare(part) for part in given]
    if not parts:
        bail()
    dtypes = [part._dtype for part in parts]
    dtype = static(_widest, *item_values(dtypes._items))  # type: ignore[attr-defined]
    if not any(one is dtype for one in dtypes):
        bail()
    along = arrays.axis_of(parts[0], axis)
    shape = arrays.replaced(parts[0].shape, along, sum(part.shape[along] for part in parts))
    made, start = arrays.empty(shape, dtype, all(arrays.is_descending(part) for part in parts)), 0
    for part in parts:
        if arrays.replaced(part.shape, along) != arrays.replaced(shape, along):
            bail()
        made[_along(along, slice(start, start + part.shape[along]))] = part
        start += part.shape[along]
    return made


@by_kind
def _with_an_axis(given: Any) -> Any:
    return arrays.as_array([given] if isinstance(given, NUMBERS) else given)


@replaces(np.concatenate)
def concatenated(parts: Any, /, axis: Any = 0) -> Any:
    return _joined(parts, arrays.as_array, axis)


@replaces(np.expand_dims)
def with_new_axis(a: Any, axis: Any) -> Any:
    array = arrays.as_array(a)
    return array[_along(arrays.axis_of(array, axis, 1), None)]


@replaces(np.stack)
def stacked(parts: Any, /, axis: Any = 0) -> Any:
    return _joined(parts, lambda part: with_new_axis(part, axis), axis)


@by_kind
def _as_matrix(given: Any, axis: int) -> Any:
    array = _with_an_axis(given)
    return with_new_axis(array, axis) if array.ndim == 1 else array


@replaces(np.vstack)
def stacked_rows(parts: Any, /) -> Any:
    return _joined(parts, lambda part: _as_matrix(part, 0), 0)


@replaces(np.column_stack)
def stacked_columns(parts: Any, /) -> Any:
    return _joined(parts, lambda part: _as_matrix(part, 1), 1)


@replaces(np.hstack)
def side_by_side(parts: Any, /) -> Any:
    return _joined(parts, _with_an_axis, 0 if _with_an_axis(parts[0]).ndim == 1 else 1)


@replaces(np.append)
def appended(arr: Any, values: Any) -> Any:
    return concatenated((_with_an_axis(arr).flatten(), _with_an_axis(values).flatten()))


@replaces(np.delete)
def without(arr: Any, obj: Any, axis: Any = None) -> Any:
    array = arrays.as_array(arr).flatten() if axis is None else arrays.as_array(arr)
    along = 0 if axis is None else arrays.axis_of(array, axis)
    kept = np.ones(array.shape[along], bool)
    kept[obj] = False
    return array[_along(along, kept)]


@replaces(np.pad)
def padded(array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Any:
    source = arrays.as_array(array)
    if mode != "constant" or not (isinstance(pad_width, int) or is_fixed(pad_width)):
        refuse("np.pad compiles only with a constant, and widths given as tuples")
    shape: Any = ()
    key: Any = ()
    for axis in Unrolled(source.ndim):
        if isinstance(pad_width, int):
            before, after = pad_width, pad_width
        elif isinstance(pad_width[0], int):
            before, after = pad_width
        elif len(pad_width) != source.ndim:
            bail()
        else:
            before, after = pad_width[axis]
        if before < 0 or after < 0:
            bail()
        shape, key = (*shape, before + source.shape[axis] + after), (*key, slice(before, before + source.shape[axis]))
    made = arrays.filled(shape, constant_values, source._dtype, arrays.is_descending(source))
    made[key] = source
    return made


@replaces(np.roll)
def rolled(a: Any, shift: Any, axis: Any = None) -> Any:
    array = _vector(a) if axis is None else arrays.as_array(a)
    along = 0 if axis is None else arrays.axis_of(array, axis)
    cut = -operator.index(shift) % max(array.shape[along], 1)
    return concatenated((array[_along(along, slice(cut, None))], array[_along(along, slice(None, cut))]), along)


@replaces(np.diff)
def differences(a: Any) -> Any:
    array = arrays.as_array(a)
    later, earlier = array[_along(array.ndim - 1, slice(1, None))], array[_along(array.ndim - 1, slice(None, -1))]
    return later != earlier if array._dtype is np.bool_ else later - earlier


@replaces(np.flatnonzero)
def places_of_nonzero(a: Any) -> Any:
    return arrays.as_array(a, any_if_empty=True).flatten().nonzero()[0]


@replaces(np.argwhere)
def rows_of_nonzero(a: Any) -> Any:
    rows = stacked(arrays.as_array(a, any_if_empty=True).nonzero(), 1)
    return arrays.Array(rows._data, rows.shape, rows._strides, False)


@replaces(np.tile)
def tiled(A: Any, reps: Any) -> Any:
    vector = _vector(A)
    if reps < 0:
        bail()
    return arrays.as_array([*vector] * operator.index(reps), vector._dtype)


@replaces(np.repeat)
def repeated(a: Any, repeats: Any) -> Any:
    vector = _vector(a)
    if operator.index(repeats) < 0:
        bail()
    return arrays.as_array([item for item in vector for _ in range(repeats)], vector._dtype)


@replaces(np.argsort)
def sorting_order(a: Any, *, kind: Any = None) -> Any:
    items = [*_vector(a)]
    order = sorted_places(items)
    # NumPy's usual sort leaves ties in an order that depends on the CPU.
    if kind != "stable" and kind != "mergesort":
        for place in range(1, len(order)):
            if items[order[place - 1]] == items[order[place]]:
                bail(TIES)
    return arrays.as_array(order, np.int64)


@replaces(np.sort)
def sorted_array(a: Any) -> Any:
    array = _vector(a)
    return arrays.as_array(sorted(array), array._dtype)


@replaces(np.unique)
def distinct(ar: Any) -> Any:
    array = arrays.as_array(ar)
    items = sorted(array.flat)
    return arrays.as_array([item for n, item in enumerate(items) if not n or item != items[n - 1]], array._dtype)


@replaces(np.isin)
def is_among(element: Any, test_elements: Any) -> Any:
    wanted = arrays.as_array(test_elements, any_if_empty=True)
    return array_math.each(np.isnan, lambda item: any(item == one for one in wanted.flat), arrays.as_array(element))


@replaces(np.bincount)
def counts(x: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    places = _vector(x, any_if_empty=True)
    if minlength < 0 or any(place < 0 for place in places):
        bail()
    size = max(max((operator.index(place) for place in places), default=-1) + 1, operator.index(minlength))
    made = np.zeros(size, np.int64 if weights is None else np.float64)
    amounts = np.ones(len(places), np.int64) if weights is None else arrays.as_array(weights, np.float64)
    if amounts.shape != places.shape or (weights is not None and not len(places)):
        bail()
    for number, place in enumerate(places):
        made[place] += amounts[number]
    return made


@replaces(np.searchsorted)
def place_in_order(a: Any, v: Any, side: Any = "left") -> Any:
    array, wanted = _vector(a), convert(v, dtype_of(type(v)))
    if side not in ("left", "right") or wanted != wanted or not (array[1:] >= array[:-1]).all():
        bail()
    return (array < wanted if side == "left" else array <= wanted).sum()


@replaces(np.unravel_index)
def index_of_place(indices: Any, shape: Any) -> Any:
    sizes, rest = arrays.sizes_of(shape), operator.index(indices)
    if not 0 <= rest < arrays.product(sizes):
        bail()
    index: Any = ()
    for axis in Unrolled(len(sizes)):
        index = (*index, convert(rest // arrays.product(sizes[axis + 1 :]) % sizes[axis], np.int64))
    return index


@replaces(np.convolve)
def convolved(a: Any, v: Any, mode: Any = "full") -> Any:
    first, second = _vector(a), _vector(v)
    dtype = array_math.result_class(np.convolve, (first, second))
    if not ROUNDS_EACH_STEP:
        refuse("np.convolve does not compile on this kind of CPU; add up shifted slices")
    if not 0 < len(second) <= len(first) or mode not in ("full", "same", "valid"):
        bail()
    signal, kernel, size = arrays.copied(first, dtype), arrays.copied(second[::-1], dtype), len(second)
    before = size - 1 if mode == "full" else size // 2 if mode == "same" else 0
    after = size - 1 if mode == "full" else size - before - 1 if mode == "same" else 0
    made = arrays.filled((before + len(signal) - size + 1 + after,), 0, dtype)
    for place in range(len(made)):
        start = place - before
        low, high = max(start, 0), min(start + size, len(signal))
        if high - low < size or size > _LONGEST_SHORT_KERNEL:
            made[place] = signal[low:high] @ kernel[low - start : high - start]
        else:
            for offset in range(size):
                made[place] += signal[start + offset] * kernel[offset]
    return made


@replaces(np.reshape)
def reshaped(a: Any, shape: Any, /) -> Any:
    return arrays.as_array(a).reshape(shape)


@replaces(np.copy)
def copy_of(a: Any) -> Any:
    return np.array(a)


@replaces(np.transpose)
def transposed(a: Any) -> Any:
    return arrays.as_array(a).T


@replaces(np.array_equal)
def are_equal(a1: Any, a2: Any) -> Any:
    first, second = arrays.as_array(a1), arrays.as_array(a2)
    return first.shape == second.shape and bool((first == second).all())
