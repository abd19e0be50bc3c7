"""This module implements the operators that take more than one instruction, the numeric builtins, and `math`."""

import math
import operator
import statistics
from typing import Any

import numpy as np

from rummysim.jit import instructions
from rummysim.jit.compiler.errors import OVERFLOW
from rummysim.jit.compiler.runtime.primitives import (
    bail,
    by_kind,
    c_math,
    convert,
    is_known,
    leading_zeros,
    refuse,
    replaces,
    static,
)

_POWERS_OF_TEN = [10.0**power for power in range(23)]  # All the powers that a float holds exactly.
REALS = (float, np.floating)
NUMBERS = (int, float, np.number, np.bool_)


@replaces(instructions.highest_bit)
def highest_bit(word: int) -> Any:
    return 63 - leading_zeros(word)


class WholeMethods:
    def bit_length(self: Any) -> Any:
        return 64 - leading_zeros(abs(self))

    def bit_count(self: Any) -> Any:
        return instructions.count_bits(abs(self))


class RealMethods:
    def is_integer(self: Any) -> Any:
        return is_finite(self) and c_math("floor", self) == self


class NumpyMethods:
    def item(self: Any) -> Any:
        return convert(self, float if isinstance(self, REALS) else bool if isinstance(self, np.bool_) else int)

    def any(self: Any) -> Any:
        return convert(self, np.bool_)

    tolist = item
    all = any


def methods_of(cls: type) -> type:
    return WholeMethods if cls in (int, bool) else RealMethods if cls is float else NumpyMethods


def same_whole(first: int, second: int) -> bool:
    """Returns `first is second`. Bails on equal large ints, as Python may have one object for them or several."""
    if first == second and not -5 <= first <= 256:
        bail()
    return first == second


def whole_power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        if not isinstance(base, int):
            bail()
        return real_power(float(base), float(exponent))
    if is_known(exponent) and exponent == 2:
        return base * base
    result = convert(1, type(base))
    while exponent:
        if exponent & 1:
            result = result * base
        exponent = exponent >> 1
        if exponent:
            base = base * base
    return result


def real_power(base: Any, exponent: Any) -> Any:
    result = c_math("pow", base, exponent)
    if not is_finite(result):
        bail()
    return result


def real_mod(left: Any, right: Any) -> Any:
    rest = c_math("fmod", left, right)
    if not rest:
        return c_math("copysign", rest, right)
    return rest + right if (right < 0) != (rest < 0) else rest


def real_floordiv(left: Any, right: Any) -> Any:
    rest = c_math("fmod", left, right)
    quotient = (left - rest) / right
    if rest and (right < 0) != (rest < 0):
        quotient = quotient - 1
    if not quotient:
        return c_math("copysign", quotient, left / right)
    whole = c_math("floor", quotient)
    return whole + 1 if quotient - whole > 0.5 else whole


def _parsed(text: Any) -> Any:
    if not text.isdigit():
        bail()
    number = 0
    for letter in text:
        number = 10 * number + ord(letter) - ord("0")
    return number


@replaces(int)
@by_kind
def make_int(value: Any = 0, /) -> Any:
    if is_known(value):
        return static(int, value)
    return _parsed(value) if isinstance(value, str) else convert(value, int)


@replaces(float)
@by_kind
def make_float(value: Any = 0.0, /) -> Any:
    return static(float, value) if is_known(value) else convert(value, float)


def real(value: Any) -> Any:
    return convert(value, float)


def _rounded(number: float, digits: int) -> Any:
    """Rounds a float as Python does: by its exact value. `fma` recovers what the product with a power of ten lost."""
    if not 0 <= digits < len(_POWERS_OF_TEN):
        bail()
    scale = _POWERS_OF_TEN[digits]
    scaled = number * scale
    if not abs(scaled) < 2.0**51:
        if is_finite(number):
            bail()
        return number
    nearest, lost = c_math("rint", scaled), c_math("fma", number, scale, -scaled)
    if abs(scaled - nearest) == 0.5 and lost:
        nearest = c_math("copysign", scaled + (0.5 if lost > 0 else -0.5), number)
    return nearest / scale


def rounded_as_numpy(number: Any, digits: int) -> Any:
    if not 0 <= digits <= 8 or isinstance(number, np.bool_):
        bail()
    if not isinstance(number, REALS):
        return number
    return c_math("rint", number * _POWERS_OF_TEN[digits]) / _POWERS_OF_TEN[digits]


@replaces(round)
@by_kind
def round_number(number: Any, ndigits: Any = None) -> Any:
    if isinstance(number, np.bool_):
        bail()
    if ndigits is None:
        return convert(c_math("rint", number) if isinstance(number, REALS) else number, int)
    digits = operator.index(ndigits)
    if isinstance(number, np.generic):
        return rounded_as_numpy(number, digits)
    if isinstance(number, float):
        return _rounded(number, digits)
    if digits < 0:
        bail()
    return convert(number, int)


@replaces(divmod)
def quotient_and_rest(left: Any, right: Any, /) -> Any:
    return left // right, left % right


@replaces(pow, operator.pow)
def power(base: Any, exponent: Any, /) -> Any:
    return base**exponent


@replaces(math.isfinite)
def is_finite(number: Any, /) -> Any:
    return abs(real(number)) < math.inf


@replaces(math.isinf)
def is_infinite(number: Any, /) -> Any:
    return abs(real(number)) == math.inf


@replaces(math.isnan)
def is_nan(number: Any, /) -> Any:
    return real(number) != real(number)


@replaces(math.isclose)
def is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    a, b, relative, absolute = real(a), real(b), real(rel_tol), real(abs_tol)
    if relative < 0 or absolute < 0 or not (is_finite(a) and is_finite(b)):
        bail()
    gap = abs(b - a)
    return gap <= abs(relative * b) or gap <= abs(relative * a) or gap <= absolute


def _checked(name: str, number: Any) -> Any:
    """Calls a function of the C library. Where a finite number has no finite result, raises as Python does or bails."""
    number = real(number)
    result = c_math(name, number)
    if not is_finite(result) and result != number:
        if (name.startswith("log") or name == "sqrt") and number == number:
            raise ValueError
        bail()
    return result


def _from_c(name: str) -> Any:
    def function(number: Any, /) -> Any:
        return _checked(name, number)

    return function


_TRIGONOMETRY = ("sin", "cos", "tan", "atan", "asin", "acos", "tanh", "sinh", "cosh")
for _name in ("sqrt", "exp", "expm1", "log2", "log10", "log1p", "erf", *_TRIGONOMETRY):
    replaces(getattr(math, _name))(_from_c(_name))


@replaces(math.log)
def logarithm(number: Any, base: Any = None, /) -> Any:
    return _checked("log", number) if base is None else _checked("log", number) / _checked("log", base)


@replaces(math.pow)
def float_power(base: Any, exponent: Any, /) -> Any:
    return real_power(real(base), real(exponent))


@replaces(math.atan2)
def angle(y: Any, x: Any, /) -> Any:
    if not (is_finite(y) and is_finite(x)):
        bail()
    return c_math("atan2", real(y), real(x))


@replaces(math.fabs)
def magnitude(number: Any, /) -> Any:
    return abs(real(number))


@replaces(math.copysign)
def with_sign(number: Any, sign: Any, /) -> Any:
    return c_math("copysign", real(number), real(sign))


def _to_whole(name: str) -> Any:
    @by_kind
    def function(number: Any, /) -> Any:
        return convert(c_math(name, real(number)), int) if isinstance(number, REALS) else operator.index(number)

    return function


for _name in ("floor", "ceil", "trunc"):
    replaces(getattr(math, _name))(_to_whole(_name))


@replaces(math.gcd)
def greatest_divisor(first: Any, second: Any, /) -> Any:
    a, b = abs(operator.index(first)), abs(operator.index(second))
    while b:
        a, b = b, a % b
    return a


@replaces(math.isqrt)
def whole_root(number: Any, /) -> Any:
    if operator.index(number) > 2**50:
        bail(OVERFLOW)
    return int(_checked("sqrt", number))


@replaces(math.comb)
def ways_to_choose(n: Any, k: Any, /) -> Any:
    n, k = operator.index(n), operator.index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways = 1 if k <= n else 0
    for step in range(min(k, n - k)):
        ways = ways * (n - step) // (step + 1)
    return ways


@replaces(math.perm)
def ways_to_arrange(n: Any, k: Any = None, /) -> Any:
    n = operator.index(n)
    k = n if k is None else operator.index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways = 1
    for step in range(min(k, n + 1)):
        ways *= n - step
    return ways


@replaces(math.factorial)
def factorial(n: Any, /) -> Any:
    return ways_to_arrange(n)


@replaces(math.prod)
def product_of(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@replaces(math.fsum)
def exact_sum(items: Any, /) -> Any:
    """Returns the exact sum, rounded once at the end. The running sum is kept as floats that do not overlap."""
    parts: list[float] = []
    for item in items:
        carried, kept = real(item), 0
        for part in parts:
            large, small = (part, carried) if abs(carried) < abs(part) else (carried, part)
            carried = large + small
            if lost := small - (carried - large):
                parts[kept] = lost
                kept += 1
        if not is_finite(carried):
            bail(OVERFLOW)
        del parts[kept:]
        if carried:
            parts.append(carried)
    total, lost = parts.pop() if parts else 0.0, 0.0
    while parts and not lost:
        before, part = total, parts.pop()
        total = before + part
        lost = part - (total - before)
    # If the total is half-way between two floats, the smaller parts decide the rounding.
    if parts and (lost < 0) == (parts[-1] < 0) and (total + 2 * lost) - total == 2 * lost:
        return total + 2 * lost
    return total


@replaces(statistics.fmean)
def float_mean(data: Any) -> Any:
    items = list(data)
    if not items:
        bail()
    return exact_sum(items) / len(items)


def _exact_mean(items: Any) -> Any:
    """Returns the mean of floats as `statistics.mean` does, which works in fractions and rounds once."""
    count = len(items)
    guess = exact_sum(items) / count
    step = exact_sum(items + [-guess] * count) / count
    near, far = guess + step * (1 - 2**-40), guess + step * (1 + 2**-40)
    if abs(guess) < 1e-280 and exact_sum(items):
        bail()
    if near == far:
        return near + 0.0
    half = (far - near) / 2
    beyond = exact_sum(items + [-near, -half] * count)
    return near + half if not beyond else far if (beyond > 0) == (half > 0) else near


@by_kind
def _is_plain_float(item: Any) -> bool:
    if type(item) is not float and type(item) is not int and type(item) is not bool:
        refuse("statistics.mean compiles only for Python's own numbers; apply float() first")
    if type(item) is int and abs(item) > 2**53:
        bail(OVERFLOW)
    return type(item) is float


@replaces(statistics.mean)
def mean(data: Any) -> Any:
    items = list(data)
    if not items:
        bail()
    if sum(_is_plain_float(item) for item in items):
        return _exact_mean([real(item) for item in items])
    total = sum(int(item) for item in items)
    return total / len(items) if total % len(items) else total // len(items)


def _deviation(data: Any, spent: int) -> Any:
    """Returns the standard deviation with only the root rounded, as in Python. Bails on a near tie."""
    items = [real(item) if _is_plain_float(item) else float(int(item)) for item in data]
    if (count := float(len(items) - spent)) < 1:
        bail()
    middle, squares = exact_sum(items) / len(items), []
    if min(items) == max(items):
        return 0.0
    for item in items:
        gap = item - middle  # `fma` gives what rounding takes from each product.
        squares += [gap * gap, c_math("fma", gap, gap, -gap * gap), 2 * gap * exact_sum([item, -middle, -gap])]
    drift = exact_sum(items + [-middle] * len(items)) ** 2 / len(items)
    total = exact_sum([*squares, -drift])
    root = c_math("sqrt", total / count)
    square = root * root
    lost = [c_math("fma", -count, square, count * square), -count * c_math("fma", root, root, -square)]
    if not max(1e-200, 1e12 * drift) < total < 1e200:
        bail()
    step = exact_sum([*squares, -drift, -count * square, *lost]) / (2 * count * root)
    if root + (step - 1e-24 * root) != root + (step + 1e-24 * root):
        bail()
    return root + step


replaces(statistics.stdev)(lambda data: _deviation(data, 1))
replaces(statistics.pstdev)(lambda data: _deviation(data, 0))


@replaces(statistics.median)
def median(data: Any) -> Any:
    items = sorted(data)
    if not items:
        bail()
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2
