"""The mathematics that a WebAssembly module carries, run as Python."""

import itertools
import math
import random

import numpy as np
import pytest

from rummysim.jit.wasm import array_loops, c_math

EDGES = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    2.0,
    -3.0,
    0.5,
    math.inf,
    -math.inf,
    math.nan,
    1e12,
    5e-324,
    1e-200,
    709.9,
    -745.0,
    710.4,
]


@pytest.mark.parametrize("ours", c_math.FUNCTIONS[:-1], ids=lambda function: function.__name__)
def test_a_function_is_the_c_librarys_to_the_last_bit_or_two(ours):
    chance, count, theirs = random.Random(1), ours.__code__.co_argcount, getattr(math, ours.__name__)
    cases = [[chance.uniform(-1, 2) * 10 ** chance.randint(-3, 2) for _ in range(count)] for _ in range(200)]
    edges = [edge for edge in EDGES if ours is not c_math.atan2 or math.isfinite(edge)]
    same = 0
    for arguments in [*cases, *itertools.product(edges, repeat=count)]:
        try:
            wanted = theirs(*arguments)
        except (ValueError, OverflowError):
            assert not math.isfinite(ours(*arguments)), arguments
            same += 1
        else:
            same += (is_same := repr(found := ours(*arguments)) == repr(wanted))
            assert is_same or 0 < abs(found - wanted) <= 2 * math.ulp(wanted), arguments
    assert same >= 0.7 * len(cases)


def test_exact_results_are_exact():
    for base, exponent in itertools.product(range(1, 14), range(-2, 9)):
        assert exponent < 0 or c_math.pow(float(base), float(exponent)) == base**exponent
        assert c_math.log2(2.0**exponent) == exponent and c_math.pow(float(base * base), 0.5) == base
    assert c_math.fma(0.1, 0.1, -(0.1 * 0.1)) == -8.326672684688674e-19


@pytest.mark.parametrize(("count", "dtype"), [(n, kind) for n in (8, 13, 128, 129, 1000) for kind in "fd"])
def test_a_sum_has_every_bit_of_numpys(count, dtype):
    items, total = np.random.default_rng(count).normal(size=count).astype(dtype), np.zeros(1, dtype)
    array_loops.add_pairwise(total.ctypes.data, items.ctypes.data, count, items.itemsize, items.itemsize)
    assert total[0] == items.sum()
