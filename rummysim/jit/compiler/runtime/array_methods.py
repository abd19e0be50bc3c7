"""These are an array's operators, and those of its methods that stand for one of NumPy's functions."""

import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.runtime import array_indexing, array_math, array_reductions, array_tools
from rummysim.jit.compiler.runtime.arrays import Array
from rummysim.jit.compiler.runtime.primitives import bail, static


class _Methods:
    def __getitem__(self: Any, key: Any) -> Any:
        return array_indexing.get(self, key)

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        array_indexing.put(self, key, value)

    def sum(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.total(self, axis, keepdims=keepdims)

    def prod(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.product(self, axis, keepdims=keepdims)

    def mean(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.mean(self, axis, keepdims=keepdims)

    def var(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.variance(self, axis, keepdims=keepdims)

    def std(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.deviation(self, axis, keepdims=keepdims)

    def max(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.largest(self, axis, keepdims=keepdims)

    def min(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.smallest(self, axis, keepdims=keepdims)

    def any(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.any_holds(self, axis, keepdims=keepdims)

    def all(self: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        return array_reductions.all_hold(self, axis, keepdims=keepdims)

    def argmax(self: Any, axis: Any = None) -> Any:
        return array_reductions.place_of_largest(self, axis)

    def argmin(self: Any, axis: Any = None) -> Any:
        return array_reductions.place_of_smallest(self, axis)

    def cumsum(self: Any, axis: Any = None) -> Any:
        return array_reductions.running_total(self, axis)

    def dot(self: Any, other: Any, /) -> Any:
        return array_math.dot(self, other)

    def round(self: Any, decimals: Any = 0) -> Any:
        return array_math.rounded(self, decimals)

    def clip(self: Any, min: Any = None, max: Any = None) -> Any:
        return array_math.clipped(self, min, max)

    def nonzero(self: Any) -> Any:
        return array_indexing.nonzero(self)

    def argsort(self: Any, *, kind: Any = None) -> Any:
        return array_tools.sorting_order(self, kind=kind)

    def sort(self: Any) -> None:
        self[:] = array_tools.sorted_array(self)

    def __matmul__(self: Any, other: Any) -> Any:
        return array_math.matmul(self, other)

    def __rmatmul__(self: Any, other: Any) -> Any:
        return array_math.matmul(other, self)

    def __neg__(self: Any) -> Any:
        return array_math.each(np.negative, operator.neg, self)

    def __abs__(self: Any) -> Any:
        return array_math.each(np.absolute, abs, self)

    def __invert__(self: Any) -> Any:
        return array_math.each(np.invert, operator.invert, self)


def _add_operator(name: str, ufunc: Any, reflects: bool = True) -> None:
    def forward(self: Any, other: Any) -> Any:
        return ufunc(self, other)

    def reflected(self: Any, other: Any) -> Any:
        return ufunc(other, self)

    def in_place(self: Any, other: Any) -> Any:
        result = ufunc(self, other)
        if not static(np.can_cast, result._dtype, self._dtype, "same_kind") or result.shape != self.shape:
            bail()
        self[:] = result
        return self

    setattr(Array, f"__{name}__", forward)
    if reflects:
        setattr(Array, f"__r{name}__", reflected)
        setattr(Array, f"__i{name}__", in_place)


for _name, _ufunc in {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "floordiv": np.floor_divide,
    "mod": np.remainder, "pow": np.power, "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    "lshift": np.left_shift, "rshift": np.right_shift,
}.items():  # fmt: skip
    _add_operator(_name, _ufunc)
for _name, _ufunc in {
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
}.items():  # fmt: skip
    _add_operator(_name, _ufunc, reflects=False)
for _name, _method in vars(_Methods).items():
    if callable(_method):
        setattr(Array, _name, _method)
