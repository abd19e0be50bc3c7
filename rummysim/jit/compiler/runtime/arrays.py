"""This module implements NumPy's arrays: their layout, their constructors and their views. Strides count items."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime.arithmetic import NUMBERS
from rummysim.jit.compiler.runtime.objects import dtype_of, supported_dtype
from rummysim.jit.compiler.runtime.primitives import (
    Inline,
    Unrolled,
    advanced,
    bail,
    by_kind,
    convert,
    is_fixed,
    is_known,
    item_classes,
    new_buffer,
    refuse,
    replaces,
    static,
    unchecked,
    value_of_member,
)
from rummysim.jit.decorators import Series


def is_supported(cls: type) -> bool:
    return supported_dtype(cls) is not None


def product(sizes: Any) -> Any:
    total = 1
    for axis in Unrolled(len(sizes)):
        total *= sizes[axis]
    return total


@unchecked
def indices(shape: Any) -> Iterator[Any]:
    """Yields every index of an array of this shape, in C order."""
    if not len(shape):
        yield ()
        return
    for first in range(shape[0]):
        for rest in indices(shape[1:]):
            yield (first, *rest)


@unchecked
def offset_of(strides: Any, index: Any) -> Any:
    offset = 0
    for axis in Unrolled(len(index)):
        offset += strides[axis] * index[axis]
    return offset


def packed_strides(shape: Any) -> Any:
    strides: Any = ()
    for axis in Unrolled(len(shape)):
        strides = (*strides, product(shape[axis + 1 :]))
    return strides


def replaced(items: Any, axis: int, *others: Any) -> Any:
    return (*items[:axis], *others, *items[axis + 1 :])


def axis_of(array: Any, axis: Any, extra: int = 0) -> Any:
    if not is_known(axis) or not isinstance(axis, int):
        refuse("an axis must be one number that is known before the game; write it as a constant")
    if not -array.ndim - extra <= axis < array.ndim + extra:
        bail()
    return axis % (array.ndim + extra)


def empty(shape: Any, dtype: Any, natural: Any = True) -> Any:
    if not len(shape):
        refuse("an array without axes does not compile; use a plain number")
    return Array(new_buffer(product(shape), dtype), shape, packed_strides(shape), natural)


def is_descending(array: Any) -> Any:
    """Returns whether NumPy would go through the array, and lay results out, in C order."""
    if array.ndim == 1:
        return True
    holds, last = array._natural, 2**62
    for axis in Unrolled(array.ndim):
        if array.shape[axis] != 1 and array._strides[axis]:
            holds, last = holds and abs(array._strides[axis]) <= last, abs(array._strides[axis])
    return holds


def is_packed(array: Any) -> Any:
    holds = True
    for axis in Unrolled(array.ndim):
        holds = holds and (array.shape[axis] == 1 or array._strides[axis] == product(array.shape[axis + 1 :]))
    return holds


def require_layout(holds: Any) -> None:
    """Refuses or bails unless `holds`. NumPy's float sums, and whether it copies, depend on untracked layouts."""
    if is_known(holds) and not holds:
        refuse("the result depends on how NumPy lays out a transposed or picked array; apply .copy() to it first")
    if not holds:
        bail()


@unchecked
def copied(array: Any, dtype: Any, natural: Any = True) -> Any:
    made = empty(array.shape, dtype, natural)
    for place, item in enumerate(array.flat):
        made._data[place] = convert(item, dtype)
    return made


def filled(shape: Any, value: Any, dtype: Any, natural: Any = True) -> Any:
    made, item = empty(shape, dtype, natural), convert(value, dtype)
    for place in range(made.size):
        made._data[place] = item
    return made


def _class_of_array(*classes: type) -> Any:
    """Returns the item type for an array of these classes, or None if there is no supported one, at compile time."""
    if not all(issubclass(cls, NUMBERS) for cls in classes):
        return None
    return supported_dtype(
        np.result_type(*(int if issubclass(cls, int) and cls is not bool else cls for cls in classes))
    )


def _shape_of(items: Any) -> Any:
    if isinstance(items, np.ndarray):
        return items.shape
    if not isinstance(items, list | tuple | range | Series):
        return ()
    if not len(items):
        bail()
    return (len(items), *_shape_of(items[0]))


@by_kind
def _gather(items: Any, shape: Any, flat: Any) -> None:
    if not len(shape):
        flat.append(value_of_member(items))
    elif isinstance(items, NUMBERS) or len(items) != shape[0]:
        bail()
    else:
        for item in items:
            _gather(item, shape[1:], flat)


def from_list(flat: Any, shape: Any, dtype: Any = None, *, any_if_empty: bool = False) -> Any:
    classes = item_classes(flat._items)
    if not len(classes):
        bail()
    found = static(_class_of_array, *classes)
    if found is None:
        refuse("an array is made of things that are not numbers; keep cards and strings in a list")
    if dtype is None and (len(classes) > 1 or not any_if_empty):
        # NumPy chooses the type from the items that the list really holds, not from those that it could hold.
        decided = not flat and found is np.float64
        for item in flat:
            decided = decided or static(_class_of_array, type(item)) is found
        if not decided:
            bail()
    made = empty(shape, found if dtype is None else dtype)
    for place, item in enumerate(flat):
        made._data[place] = convert(item, made._dtype)
    return made


def _holds_numbers(items: Any) -> Any:
    return isinstance(items, list) and static(_class_of_array, bool, *item_classes(items._items)) is not None  # type: ignore[attr-defined]


@by_kind
def as_array(items: Any, dtype: Any = None, *, any_if_empty: bool = False) -> Any:
    if isinstance(items, Array):
        return items if dtype is None or dtype is items._dtype else items.astype(dtype)
    if _holds_numbers(items):
        return from_list(items, (len(items),), dtype, any_if_empty=any_if_empty)
    shape = _shape_of(items)
    flat: list[Any] = []
    if not len(shape):
        refuse("an array is made of {}; make a list of numbers first", items)
    _gather(items, shape, flat)
    return from_list(flat, shape, dtype)


@by_kind
def sizes_of(shape: Any) -> Any:
    if isinstance(shape, NUMBERS):
        return (operator.index(shape),)  # type: ignore[arg-type]
    if not is_fixed(shape):
        refuse("a shape is given as {}; write it as a tuple", shape)
    sizes: Any = ()
    for axis in Unrolled(len(shape)):
        sizes = (*sizes, operator.index(shape[axis]))
    return sizes


def _checked_shape(shape: Any) -> Any:
    sizes = sizes_of(shape)
    for axis in Unrolled(len(sizes)):
        if sizes[axis] < 0:
            bail()
    return sizes


def _chosen(dtype: Any, otherwise: Any) -> Any:
    return dtype_of(otherwise if dtype is None else dtype)


@replaces(np.array)
@by_kind
def make_array(items: Any, /, dtype: Any = None) -> Any:
    if isinstance(items, Array):
        return items.astype(_chosen(dtype, items._dtype))
    return as_array(items, None if dtype is None else dtype_of(dtype))


@replaces(np.asarray)
def view_as_array(a: Any, dtype: Any = None) -> Any:
    return as_array(a, None if dtype is None else dtype_of(dtype))


@replaces(np.fromiter)
def from_iterable(items: Any, /, dtype: Any) -> Any:
    return as_array([*items], dtype_of(dtype))


@replaces(np.zeros, np.empty)
def zeros(shape: Any, dtype: Any = None) -> Any:
    return filled(_checked_shape(shape), 0, _chosen(dtype, float))


@replaces(np.ones)
def ones(shape: Any, dtype: Any = None) -> Any:
    return filled(_checked_shape(shape), 1, _chosen(dtype, float))


@replaces(np.full)
@by_kind
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return filled(_checked_shape(shape), fill_value, _chosen(dtype, type(fill_value)))


@replaces(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    model = as_array(a)
    return filled(model.shape, fill_value, _chosen(dtype, model._dtype), is_descending(model))


@replaces(np.zeros_like, np.empty_like)
def zeros_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 0, dtype)


@replaces(np.ones_like)
def ones_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 1, dtype)


@replaces(np.arange)
def counting(*bounds: Any, dtype: Any = None) -> Any:
    numbers = range(*bounds)
    made = empty((len(numbers),), _chosen(dtype, int))
    for place, number in enumerate(numbers):
        made._data[place] = convert(number, made._dtype)
    return made


@replaces(np.linspace)
def evenly_spaced(start: Any, stop: Any, num: Any = 50) -> Any:
    if isinstance(start, np.float32) or isinstance(stop, np.float32) or operator.index(num) < 2:
        bail()
    step = (float(stop) - float(start)) / (num - 1)
    if not step and start != stop:
        bail()
    made = counting(num, dtype=float) * step + float(start)
    made[-1] = stop
    return made


@replaces(np.eye)
def identity(size: Any, /, *, dtype: Any = None) -> Any:
    made = zeros((size, size), dtype)
    for place in range(size):
        made[place, place] = 1
    return made


class Array(Inline):
    """An `Array` stands for `np.ndarray`. `_natural` is true if NumPy's own array would have the same strides."""

    _stands_for = np.ndarray
    _distinct = ("_data", "shape")
    _data: Any
    shape: Any
    _strides: Any
    _natural: Any
    __hash__ = None  # type: ignore[assignment]

    @property
    def _dtype(self) -> Any:
        return item_classes(self._data)[0]

    @property
    def dtype(self) -> Any:
        return static(np.dtype, self._dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        return product(self.shape)

    @property
    def flat(self) -> Iterator[Any]:
        for index in indices(self.shape):
            yield self._data[offset_of(self._strides, index)]

    @property
    def T(self) -> Any:
        return Array(self._data, self.shape[::-1], self._strides[::-1], self._natural)

    def _view(self, offset: int, shape: Any, strides: Any) -> Any:
        if not len(shape):
            return self._data[offset]
        return Array(advanced(self._data, offset), shape, strides, self._natural)

    def __len__(self) -> Any:
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.size != 1:
            bail()
        return bool(self._data[0])

    def __iter__(self) -> Iterator[Any]:
        for row in range(len(self)):
            yield self._view(row * self._strides[0], self.shape[1:], self._strides[1:])

    def __reversed__(self: Any) -> Iterator[Any]:
        yield from self[::-1]

    def __contains__(self, wanted: Any) -> Any:
        return (self == wanted).any()

    def transpose(self) -> Any:
        return self.T

    def copy(self) -> Any:
        return copied(self, self._dtype)

    def astype(self, dtype: Any) -> Any:
        return copied(self, dtype_of(dtype), is_descending(self))

    def fill(self: Any, value: Any, /) -> None:
        self[:] = convert(value, self._dtype)

    def tolist(self) -> Any:
        return [item.tolist() for item in self]

    def item(self) -> Any:
        if self.size != 1:
            bail()
        return self._data[0].item()

    def flatten(self) -> Any:
        return Array(self.copy()._data, (self.size,), (1,), True)

    def ravel(self) -> Any:
        require_layout(self._natural)
        return Array(self._data, (self.size,), (1,), True) if is_packed(self) else self.flatten()

    def reshape(self, *sizes: Any) -> Any:
        shape = sizes_of(sizes[0] if len(sizes) == 1 else sizes)
        for axis in Unrolled(len(shape)):
            others = product(replaced(shape, axis))
            shape = replaced(shape, axis, self.size // others if shape[axis] == -1 and others > 0 else shape[axis])
        if product(_checked_shape(shape)) != self.size:
            bail()
        require_layout(self._natural and is_packed(self))
        return Array(self._data, shape, packed_strides(shape), True)
