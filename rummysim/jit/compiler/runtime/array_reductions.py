"""This module implements sums, means, extremes and the like, over a whole array or along an axis."""

import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import array_math, arrays
from rummysim.jit.compiler.runtime.arithmetic import REALS
from rummysim.jit.compiler.runtime.primitives import (
    Unrolled,
    advanced,
    bail,
    convert,
    is_known,
    numpy_loop,
    refuse,
    replaces,
    unchecked,
)

_PAIRWISE_FROM = 8  # NumPy adds fewer floats than this one by one.
_BUFFER_ITEMS = 8192  # NumPy converts this many items at a time.


@unchecked
def _reduce(array: Any, axis: Any, keepdims: Any, dtype: Any, fold: Any) -> Any:
    """Reduces an array with `fold`, which takes a vector and whether NumPy's innermost loop would run along it."""
    if not is_known(keepdims):
        refuse("keepdims must be known before the game; write True or False")
    if axis is None:
        flat = array if array.ndim == 1 else array.flatten()
        result, ones = fold(flat, True), ()
        for _ in Unrolled(array.ndim):
            ones = (*ones, 1)  # type: ignore[assignment]
        return arrays.filled(ones, result, dtype) if keepdims else convert(result, dtype)
    along = arrays.axis_of(array, axis)
    if array.ndim == 1:
        return _reduce(array, None, keepdims, dtype, fold)
    rest, strides = arrays.replaced(array.shape, along), arrays.replaced(array._strides, along)
    made = arrays.empty(
        arrays.replaced(array.shape, along, 1) if keepdims else rest, dtype, arrays.is_descending(array)
    )
    innermost = arrays.product(array.shape[along + 1 :]) == 1
    for place, index in enumerate(arrays.indices(rest)):
        data = advanced(array._data, arrays.offset_of(strides, index))
        vector = arrays.Array(data, (array.shape[along],), (array._strides[along],), True)
        made._data[place] = convert(fold(vector, innermost), dtype)
    return made


def _is_real(dtype: Any) -> Any:
    return isinstance(convert(0, dtype), REALS)


def _check_order(array: Any, axis: Any) -> None:
    if _is_real(array._dtype) and array.ndim > 1:
        arrays.require_layout(arrays.is_descending(array) and (axis is not None or arrays.is_packed(array)))


def _sum(array: Any, axis: Any, keepdims: Any, dtype: Any) -> Any:
    def fold(vector: Any, innermost: Any) -> Any:
        result = convert(0, dtype)
        if _is_real(vector._dtype) and innermost and len(vector) >= _PAIRWISE_FROM:
            if len(vector) > _BUFFER_ITEMS:
                bail()
            cell = arrays.filled((1,), 0, dtype)._data
            numpy_loop(np.add, (cell, vector._data, cell), vector.shape, (0, vector._strides[0], 0))
            return cell[0]
        for item in vector:
            result += convert(item, dtype)
        return result

    _check_order(array, axis)
    return _reduce(array, axis, keepdims, dtype, fold)


@replaces(np.sum)
def total(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    array = arrays.as_array(a)
    return _sum(array, axis, keepdims, array_math.result_class(np.sum, (array,)))


@replaces(np.prod)
def product(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    array = arrays.as_array(a)
    dtype = array_math.result_class(np.prod, (array,))

    def fold(vector: Any, innermost: Any) -> Any:
        result = convert(1, dtype)
        for item in vector:
            result *= convert(item, dtype)
        return result

    _check_order(array, axis)
    return _reduce(array, axis, keepdims, dtype, fold)


def _count(array: Any, axis: Any) -> Any:
    return array.size if axis is None else array.shape[arrays.axis_of(array, axis)]


@replaces(np.mean)
def mean(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    array = arrays.as_array(a)
    # Whole numbers add up exactly in any order, so long as floats can hold them.
    if not _is_real(array._dtype) and any(abs(int(item)) > 2**40 for item in array.flat):
        bail()
    return _sum(array, axis, keepdims, array_math.result_class(np.mean, (array,))) / _count(array, axis)


@replaces(np.average)
def weighted_mean(a: Any, *, weights: Any = None) -> Any:
    if weights is None:
        return mean(a)
    array, shares = arrays.as_array(a), arrays.as_array(weights)
    if array.ndim != 1 or array._dtype is np.float32 or shares._dtype is not np.float64:
        refuse("np.average compiles only for a vector, with weights of float; use (a * w).sum() / w.sum()")
    if array.shape != shares.shape or not total(shares):
        bail()
    return total(array * shares) / total(shares)


@replaces(np.median)
def median(a: Any) -> Any:
    ordered = np.sort(arrays.as_array(a).flatten())
    if not len(ordered):
        bail()
    return mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])


@replaces(np.quantile)
def quantile(a: Any, q: Any) -> Any:
    ordered = np.sort(arrays.as_array(a).flatten())
    if ordered._dtype is not np.float64 or not isinstance(q, float):  # type: ignore[attr-defined]
        refuse("a quantile compiles only for an array of float and one float; use .astype(float)")
    if not len(ordered) or not 0 <= q <= 1 or not np.isfinite(ordered).all():
        bail()
    place = (len(ordered) - 1) * q
    low, high, share = ordered[int(place)], ordered[min(int(place) + 1, len(ordered) - 1)], place - int(place)
    return high - (high - low) * (1 - share) if share >= 0.5 else low + (high - low) * share


replaces(np.percentile)(lambda a, q: quantile(a, q / 100))


@replaces(np.var)
def variance(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    array = arrays.as_array(a)
    gaps = array - mean(array, axis, keepdims=True)
    return total(gaps * gaps, axis, keepdims=keepdims) / _count(array, axis)


@replaces(np.std)
def deviation(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return np.sqrt(variance(a, axis, keepdims=keepdims))


def _best_place(beats: Any, vector: Any) -> int:
    if not len(vector):
        raise ValueError
    best = 0
    for place, item in enumerate(vector):
        if item != item:
            return place
        if beats(item, vector[best]):
            best = place
    return best


def _extreme(beats: Any, a: Any, axis: Any, keepdims: Any) -> Any:
    array = arrays.as_array(a)
    return _reduce(array, axis, keepdims, array._dtype, lambda vector, _: vector[_best_place(beats, vector)])


@replaces(np.max, np.amax)
def largest(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _extreme(operator.gt, a, axis, keepdims)


@replaces(np.min, np.amin)
def smallest(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _extreme(operator.lt, a, axis, keepdims)


@replaces(np.argmax)
def place_of_largest(a: Any, axis: Any = None) -> Any:
    return _reduce(arrays.as_array(a), axis, False, np.int64, lambda vector, _: _best_place(operator.gt, vector))


@replaces(np.argmin)
def place_of_smallest(a: Any, axis: Any = None) -> Any:
    return _reduce(arrays.as_array(a), axis, False, np.int64, lambda vector, _: _best_place(operator.lt, vector))


@replaces(np.any)
def any_holds(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(arrays.as_array(a, any_if_empty=True), axis, keepdims, np.bool_, lambda vector, _: any(vector))


@replaces(np.all)
def all_hold(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(arrays.as_array(a, any_if_empty=True), axis, keepdims, np.bool_, lambda vector, _: all(vector))


@replaces(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None) -> Any:
    found = total(arrays.as_array(a, any_if_empty=True) != 0, axis)
    return int(found) if axis is None and _COUNTS_IN_PYTHON_INTS else found


_COUNTS_IN_PYTHON_INTS = not isinstance(np.count_nonzero(np.ones(1)), np.generic)


@replaces(np.cumsum)
def running_total(a: Any, axis: Any = None) -> Any:
    array = arrays.as_array(a)
    source = array.flatten() if axis is None else array
    made = arrays.copied(source, array_math.result_class(np.cumsum, (array,)), arrays.is_descending(source))
    along = 0 if axis is None else arrays.axis_of(array, axis)
    for index in arrays.indices(made.shape):
        if index[along]:
            place = arrays.offset_of(made._strides, index)
            made._data[place] = made._data[place - made._strides[along]] + made._data[place]
    return made


@replaces(np.linalg.norm)
def length_of_vector(x: Any) -> Any:
    array = arrays.as_array(x)
    if array.ndim != 1:
        refuse("np.linalg.norm compiles only for a vector; use np.sqrt and sum")
    vector = arrays.copied(array, array_math.result_class(np.linalg.norm, (array,)))
    return np.sqrt(vector @ vector)
