"""This module implements NumPy's arithmetic: broadcasting, functions of each item, and products of matrices."""

import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import arrays
from rummysim.jit.compiler.runtime.arithmetic import NUMBERS, REALS, rounded_as_numpy
from rummysim.jit.compiler.runtime.objects import dtype_of
from rummysim.jit.compiler.runtime.primitives import (
    Unrolled,
    bail,
    by_kind,
    c_math,
    convert,
    numpy_loop,
    refuse,
    replaces,
    static,
    unchecked,
    value_of_member,
)


@by_kind
def operand(value: Any) -> Any:
    value = value_of_member(value)
    return value if isinstance(value, NUMBERS) else arrays.as_array(value)


def shape_of(value: Any) -> Any:
    return value.shape if isinstance(value, np.ndarray) else ()


def class_of(value: Any) -> Any:
    return value._dtype if isinstance(value, arrays.Array) else type(value)


def broadcast(first: Any, second: Any) -> Any:
    if not len(first) or not len(second):
        return (*first, *second)
    if first[-1] != second[-1] and first[-1] != 1 and second[-1] != 1:
        bail()
    return (*broadcast(first[:-1], second[:-1]), second[-1] if first[-1] == 1 else first[-1])


def stretched(value: Any, shape: Any) -> Any:
    if not isinstance(value, arrays.Array):
        return value
    if value.ndim > len(shape) or broadcast(value.shape, shape) != shape:
        bail()
    strides: Any = ()
    for axis in Unrolled(len(shape)):
        own = axis - len(shape) + value.ndim
        strides = (*strides, 0 if own < 0 or value.shape[own] == 1 else value._strides[own])
    return arrays.Array(value._data, shape, strides, value._natural)


def item_at(value: Any, index: Any) -> Any:
    return value._data[arrays.offset_of(value._strides, index)] if isinstance(value, arrays.Array) else value


def _result_class(function: Any, *classes: Any) -> Any:
    """Returns the result's item type, at compile time. A Python number gives way to an array's type, as in NumPy."""
    return function(*(np.ones(1, cls) if issubclass(cls, np.generic) else cls(1) for cls in classes)).dtype.type


def result_class(function: Any, operands: Any) -> Any:
    classes: Any = ()
    for place in Unrolled(len(operands)):
        classes = (*classes, class_of(operands[place]))
    return dtype_of(static(_result_class, function, *classes))


@unchecked
def _map(dtype: Any, operation: Any, operands: Any) -> Any:
    shape: Any = ()
    natural = True
    for place in Unrolled(len(operands)):
        shape = broadcast(shape, shape_of(operands[place]))
        natural = natural and (not isinstance(operands[place], np.ndarray) or arrays.is_descending(operands[place]))
    if not len(shape):
        return convert(operation(*operands), dtype)
    sources: Any = ()
    for place in Unrolled(len(operands)):
        sources = (*sources, stretched(operands[place], shape))
    made = arrays.empty(shape, dtype, natural)
    for index in arrays.indices(shape):
        items: Any = ()
        for place in Unrolled(len(sources)):
            items = (*items, item_at(sources[place], index))
        made._data[arrays.offset_of(made._strides, index)] = convert(operation(*items), dtype)
    return made


def _strong(value: Any) -> Any:
    return value if isinstance(value, np.ndarray | np.generic) else convert(value, dtype_of(type(value)))


@by_kind
def each(ufunc: Any, operation: Any, value: Any) -> Any:
    operands = (_strong(operand(value)),)
    return _map(result_class(ufunc, operands), operation, operands)


@by_kind
def each_pair(ufunc: Any, operation: Any, first: Any, second: Any) -> Any:
    a, b = operand(first), operand(second)
    operands = (a if isinstance(b, np.ndarray | np.generic) else _strong(a), b)
    return _map(result_class(ufunc, operands), operation, operands)


def _of_one(ufunc: Any, operation: Any) -> None:
    replaces(ufunc)(lambda x, /: each(ufunc, operation, x))


def _of_two(ufunc: Any, operation: Any) -> None:
    replaces(ufunc)(lambda a, b, /: each_pair(ufunc, operation, a, b))


def _exactly(name: str) -> Any:
    return lambda number: c_math(name, number) if isinstance(number, REALS) else number


def _greater(a: Any, b: Any) -> Any:
    return a if a > b or a != a else b


def _lesser(a: Any, b: Any) -> Any:
    return a if a < b or a != a else b


for _ufunc, _operation in {
    np.add: operator.add, np.subtract: operator.sub, np.multiply: operator.mul, np.divide: operator.truediv,
    np.floor_divide: operator.floordiv, np.remainder: operator.mod, np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_, np.bitwise_xor: operator.xor, np.equal: operator.eq, np.not_equal: operator.ne,
    np.less: operator.lt, np.less_equal: operator.le, np.greater: operator.gt, np.greater_equal: operator.ge,
    np.maximum: _greater, np.minimum: _lesser,
}.items():  # fmt: skip
    _of_two(_ufunc, _operation)
_of_two(np.left_shift, lambda a, b: a << b)
_of_two(np.right_shift, lambda a, b: a >> b)
_of_two(np.logical_and, lambda a, b: bool(a) and bool(b))
_of_two(np.logical_or, lambda a, b: bool(a) or bool(b))
_of_one(np.logical_not, operator.not_)
_of_one(np.negative, operator.neg)
_of_one(np.invert, operator.invert)
_of_one(np.absolute, abs)
_of_one(np.square, lambda x: x * x)
_of_one(np.isnan, lambda x: x != x)
_of_one(np.isinf, lambda x: abs(float(x)) == np.inf)
_of_one(np.isfinite, lambda x: abs(float(x)) < np.inf)
_of_one(np.sign, lambda x: x if x != x else int(x > 0) - int(x < 0))
_of_one(np.floor, _exactly("floor"))
_of_one(np.ceil, _exactly("ceil"))
_of_one(np.rint, _exactly("rint"))


def _as_vector(value: Any, dtype: Any, shape: Any) -> Any:
    """Returns a copy of an operand in memory of its own, and the step from item to item, which is 0 for a number."""
    if not isinstance(value, arrays.Array):
        return arrays.filled((1,), value, dtype), 0
    for axis in Unrolled(value.ndim):
        if value._strides[axis] < 0:  # NumPy would take another path.
            bail()
    return arrays.copied(stretched(value, shape), dtype), 1


@by_kind
def by_numpy(ufunc: Any, value: Any) -> Any:
    source = _strong(operand(value))
    dtype, shape = result_class(ufunc, (source,)), shape_of(source)
    given, _ = _as_vector(source, dtype, shape)
    made = arrays.empty(given.shape, dtype, not len(shape) or arrays.is_descending(source))
    numpy_loop(ufunc, (given._data, made._data), (made.size,), (1, 1))
    return made if len(shape) else made._data[0]


def _lent(ufunc: Any) -> None:
    replaces(ufunc)(lambda x, /: by_numpy(ufunc, x))


for _unary in (np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p, np.tanh, np.sin, np.cos, np.sqrt):
    _lent(_unary)


@replaces(np.power)
@by_kind
def power(base: Any, exponent: Any, /) -> Any:
    a, b = operand(base), operand(exponent)
    dtype, shape = result_class(np.power, (a, b)), broadcast(shape_of(a), shape_of(b))
    if class_of(a) is np.bool_ or not len(shape):
        refuse("this power does not compile; use ** on numbers, or make the array one of numbers")
    if dtype is not np.float64 and dtype is not np.float32:
        return each_pair(np.power, operator.pow, a, b)
    if not isinstance(b, np.ndarray):
        # NumPy has short cuts for these exponents, which round differently from the C library.
        if b == 2:
            return _map(dtype, lambda x: convert(x, dtype) * convert(x, dtype), (a,))
        if b == 0.5 and class_of(a) is dtype:
            return by_numpy(np.sqrt, a)
        if b == -1 or b == 0.5:
            bail()
    elif b.shape != shape or b.size == 1:
        bail()
    (first, first_step), (second, second_step) = _as_vector(a, dtype, shape), _as_vector(b, dtype, shape)
    natural = (not first_step or arrays.is_descending(a)) and (not second_step or arrays.is_descending(b))
    made = arrays.empty(shape, dtype, natural)
    numpy_loop(np.power, (first._data, second._data, made._data), (made.size,), (first_step, second_step, 1))
    return made


@replaces(np.where)
@by_kind
def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    if x is None and y is None:
        return np.nonzero(condition)
    operands = operand(condition), operand(x), operand(y)
    if not len(broadcast(shape_of(operands[0]), broadcast(shape_of(operands[1]), shape_of(operands[2])))):
        refuse("np.where on single numbers gives an array without axes; write `a if test else b`")
    dtype = result_class(np.where, operands)
    return _map(dtype, lambda test, a, b: convert(a, dtype) if test else convert(b, dtype), operands)


@replaces(np.clip)
def clipped(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    if a_min is None and a_max is None:
        bail()
    return raised if a_max is None else np.minimum(raised, a_max)


@replaces(np.round, np.around)
@by_kind
def rounded(a: Any, decimals: Any = 0) -> Any:
    source = _strong(operand(a))
    if isinstance(source, np.ndarray) and class_of(source) is not np.float64 and class_of(source) is not np.float32:
        refuse("an array of whole numbers is rounded; leave that out")
    return _map(class_of(source), lambda number: rounded_as_numpy(number, operator.index(decimals)), (source,))


@replaces(np.outer)
def outer(a: Any, b: Any) -> Any:
    return arrays.as_array(a).flatten()[:, None] * arrays.as_array(b).flatten()


def _factor(given: Any, dtype: Any) -> Any:
    if given.ndim > 2:
        refuse("a product of arrays with more than two axes does not compile; loop over the first")
    if given._dtype is not dtype:
        arrays.require_layout(arrays.is_descending(given))
        return given.astype(dtype)
    arrays.require_layout(given.ndim == 1 or given._natural)
    return given


@replaces(np.matmul)
@by_kind
def matmul(first: Any, second: Any, /) -> Any:
    """Multiplies with NumPy's own loop, which picks the same BLAS routine for the same strides, so every bit agrees."""
    a, b = arrays.as_array(first), arrays.as_array(second)
    dtype = result_class(np.matmul, (a, b))
    a, b = _factor(a, dtype), _factor(b, dtype)
    if a.shape[-1] != b.shape[0]:
        bail()
    rows, row_stride = (a.shape[0], a._strides[0]) if a.ndim == 2 else (1, 0)
    columns, column_stride = (b.shape[1], b._strides[1]) if b.ndim == 2 else (1, 0)
    shape = (*a.shape[:-1], *b.shape[1:])
    made = arrays.empty(shape if len(shape) else (1,), dtype)
    steps = (row_stride, a._strides[-1], b._strides[0], column_stride, columns * (a.ndim - 1), b.ndim - 1)
    if dtype is np.float64 or dtype is np.float32:
        numpy_loop(np.matmul, (a._data, b._data, made._data), (1, rows, b.shape[0], columns), (0, 0, 0, *steps))
    else:
        for row, column in arrays.indices((rows, columns)):
            total = convert(0, dtype)
            for inner in range(b.shape[0]):
                total += a._data[row * steps[0] + inner * steps[1]] * b._data[inner * steps[2] + column * steps[3]]
            made._data[row * columns + column] = total
    return made if len(shape) else made._data[0]


def _is_simple(array: Any) -> Any:
    """Returns whether `dot` and `matmul` treat the array alike: a packed vector, or packed matrix with no axis of 1."""
    return (arrays.is_packed(array) or arrays.is_packed(array.T)) and (array.ndim == 1 or min(array.shape) > 1)


@replaces(np.dot)
@by_kind
def dot(a: Any, b: Any) -> Any:
    if isinstance(a, NUMBERS) or isinstance(b, NUMBERS):
        refuse("np.dot is given a single number; use *")
    first, second = arrays.as_array(a), arrays.as_array(b)
    result = matmul(first, second)
    if isinstance(convert(0, class_of(result)), REALS):
        one_row = first.ndim == 2 and second.ndim == 1 and len(first) == 1 and arrays.is_packed(first)
        arrays.require_layout((_is_simple(first) or one_row) and _is_simple(second))
    return result
