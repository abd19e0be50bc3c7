"""A double-double is the exact sum of two floats, the larger first. It holds about 32 decimal digits."""

import math

from rummysim.jit.decorators import subroutine

Pair = tuple[float, float]
_SPLITTER = 2.0**27 + 1


@subroutine
def exact_sum(a: float, b: float) -> Pair:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@subroutine
def exact_product(a: float, b: float) -> Pair:
    """Multiplies by Dekker's method, which splits each factor in halves. The factors must be below 1e299."""
    a_high, b_high = _SPLITTER * a - (_SPLITTER * a - a), _SPLITTER * b - (_SPLITTER * b - b)
    a_low, b_low = a - a_high, b - b_high
    return a * b, a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low


@subroutine
def add(a: Pair, b: Pair) -> Pair:
    high, low = exact_sum(a[0], b[0])
    return exact_sum(high, low + (a[1] + b[1]))


@subroutine
def multiply(a: Pair, b: Pair) -> Pair:
    high, low = exact_product(a[0], b[0])
    return exact_sum(high, low + (a[0] * b[1] + a[1] * b[0]))


@subroutine
def divide(a: Pair, b: Pair) -> Pair:
    first = a[0] / b[0]
    return exact_sum(first, add(a, multiply(b, (-first, 0.0)))[0] / b[0])


@subroutine
def square_root(a: Pair) -> Pair:
    root = math.sqrt(a[0])
    return exact_sum(root, add(a, exact_product(root, -root))[0] / (2 * root)) if root else a


@subroutine
def series(z: Pair, above: Pair, below: Pair, further: Pair) -> Pair:
    """Sums a series that starts with 1, in which term n is the one before it times `z * above / (below * further)`.

    Each of those three is a pair (a, b) that stands for `a * n + b`.
    """
    total = term = 1.0, 0.0
    n = 0.0
    while abs(term[0]) > 1e-26 * abs(total[0]):
        n += 1
        divisor = (below[0] * n + below[1]) * (further[0] * n + further[1])
        term = divide(multiply(multiply(term, z), (above[0] * n + above[1], 0.0)), (divisor, 0.0))
        total = add(total, term)
    return total
