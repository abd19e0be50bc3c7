"""These kernels stand in for NumPy's inner loops, and take the same arrays of addresses, lengths and steps.

`size` is 4 for float32 and 8 for float64. Sums have NumPy's own order, and so its every bit. The last bit of a product
of matrices or of a function such as `exp` may differ from NumPy's, as that does from one processor to another.
"""

import math
from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.jit.decorators import record, recursive, subroutine
from rummysim.jit.instructions import address_of, load_float, store_float
from rummysim.jit.wasm import c_math

MAPPED = ("power", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "tanh", "sin", "cos", "sqrt")
_LANES, _BLOCK = 8, 128


@record
class Row(Structure):
    words: Annotated[list[int], c_int64 * _LANES]


@subroutine
def _mapped(which: int, x: float) -> float:
    if which < 4:
        return c_math.exp(x) if which == 1 else c_math.exp2(x) if which == 2 else c_math.expm1(x)
    if which < 7:
        return c_math.log(x) if which == 4 else c_math.log2(x) if which == 5 else c_math.log10(x)
    if which < 9:
        return c_math.log1p(x) if which == 7 else c_math.tanh(x)
    return c_math.sin(x) if which == 9 else c_math.cos(x) if which == 10 else math.sqrt(x)


def map_loop(arrays: Row, lengths: Row, steps: Row, size: int, which: int) -> int:
    """Applies the function that has the place `which` in MAPPED."""
    at, step, last = arrays.words, steps.words, 1 if which else 2
    for n in range(lengths.words[0]):
        x = load_float(at[0] + n * step[0], size)
        y = _mapped(which, x) if which else c_math.pow(x, load_float(at[1] + n * step[1], size))
        store_float(at[last] + n * step[last], size, y)
    return 0


@subroutine
def _add_to(total: int, item: int, size: int) -> None:
    store_float(total, size, load_float(total, size) + load_float(item, size))


@recursive
def add_pairwise(total: int, start: int, count: int, step: int, size: int) -> int:
    """Adds the sum of at least 8 items to the float at the address `total`."""
    row = Row()
    lanes, whole = address_of(row), count - count % _LANES
    if count > _BLOCK:
        half = count // 2 - count // 2 % _LANES
        add_pairwise(lanes, start, half, step, size)
        add_pairwise(lanes, start + half * step, count - half, step, size)
    else:
        for n in range(whole):
            _add_to(lanes + n % _LANES * 8, start + n * step, size)
        for gap in (1, 2, 4):
            for lane in range(0, _LANES, 2 * gap):
                _add_to(lanes + 8 * lane, lanes + 8 * (lane + gap), size)
        for n in range(whole, count):
            _add_to(lanes, start + n * step, size)
    _add_to(total, lanes, size)
    return 0


def add_loop(arrays: Row, lengths: Row, steps: Row, size: int, unused: int) -> int:
    return add_pairwise(arrays.words[0], arrays.words[1], lengths.words[0], steps.words[1], size)


def matmul_loop(arrays: Row, lengths: Row, steps: Row, size: int, unused: int) -> int:
    at, step = arrays.words, steps.words
    for row in range(lengths.words[1]):
        for column in range(lengths.words[3]):
            total, left, right = 0.0, at[0] + row * step[3], at[1] + column * step[6]
            for n in range(lengths.words[2]):
                total += load_float(left + n * step[4], size) * load_float(right + n * step[5], size)
            store_float(at[2] + row * step[7] + column * step[8], size, total)
    return 0
