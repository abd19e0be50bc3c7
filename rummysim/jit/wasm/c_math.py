"""WebAssembly has no C library, and browsers' `Math` differ in the last bit. So a module carries these functions.

Each works in double-doubles and rounds once, which gives the float nearest to the truth in all but the rarest cases.
"""

import math

from rummysim.jit.decorators import subroutine
from rummysim.jit.wasm.double_doubles import Pair, add, divide, exact_product, exact_sum, multiply, series, square_root

_ONE, _JUST_1 = (1.0, 0.0), (0.0, 1.0)
_LN_2, _LN_10 = (0.6931471805599453, 2.3190468138462996e-17), (2.302585092994046, -2.1707562233822494e-16)
_HALF_PI, _REST_OF_HALF_PI = (1.5707963267948966, 6.123233995736766e-17), -1.4973849048591698e-33
_TWO_OVER_ROOT_PI = 1.1283791670955126, 1.533545961316588e-17
_TINY = 1e-20  # Below this, an odd function with a slope of 1 gives its argument.


@subroutine
def _is_whole(x: float) -> bool:
    return abs(x) >= 2.0**53 or x == float(int(x))


@subroutine
def _power_of_two(exponent: int) -> float:
    """Multiplies, since LLVM would turn `**` into a call of this module's own `exp2`."""
    power = 1.0
    for _ in range(abs(exponent)):
        power *= 2.0 if exponent > 0 else 0.5
    return power


@subroutine
def _small_expm1(x: Pair) -> Pair:
    return multiply(x, series(x, _JUST_1, (1.0, 1.0), _JUST_1))


@subroutine
def _exp(x: Pair) -> Pair:
    if not abs(x[0]) < 750:
        return 0.0 if x[0] < 0 else x[0] * math.inf, 0.0
    twos = math.floor(x[0] / _LN_2[0] + 0.5)
    high, low = add(_ONE, _small_expm1(add(x, multiply(_LN_2, (-float(twos), 0.0)))))
    first, second = _power_of_two(twos >> 1), _power_of_two(twos - (twos >> 1))
    return high * first * second, low * first * second


@subroutine
def _expm1(x: float) -> Pair:
    return _small_expm1((x, 0.0)) if abs(x) < 0.35 else add(_exp((x, 0.0)), (-1.0, 0.0))


@subroutine
def _log(x: Pair) -> Pair:
    high, low, twos = x[0], x[1], 0.0
    while high > 1.5:
        high, low, twos = high / 2, low / 2, twos + 1
    while high < 0.75:
        high, low, twos = high * 2, low * 2, twos - 1
    ratio = divide(add((high, low), (-1.0, 0.0)), add((high, low), _ONE))
    rest = multiply(ratio, series(multiply(ratio, ratio), (2.0, -1.0), (2.0, 1.0), _JUST_1))
    return add(multiply(_LN_2, (twos, 0.0)), add(rest, rest))


@subroutine
def _logarithm(x: Pair, of_base: Pair) -> float:
    if 0 < x[0] < math.inf:
        return divide(_log(x), of_base)[0]
    return math.nan if x[0] < 0 else -math.inf if x[0] == 0 else x[0]


@subroutine
def _sine(x: float, quarters: int) -> Pair:
    """Returns the sine of x plus so many quarter turns, or NaN if x is too large to tell."""
    if not abs(x) < 1e14:
        return math.nan, 0.0
    turned = math.floor(x / _HALF_PI[0] + 0.5)
    rest = add((x, 0.0), exact_product(-float(turned), _HALF_PI[0]))
    rest = add(add(rest, exact_product(-float(turned), _HALF_PI[1])), (-turned * _REST_OF_HALF_PI, 0.0))
    odd, sign = (turned + quarters) & 1, 1.0 - ((turned + quarters) & 2)
    total = series(multiply(rest, rest), (0.0, -1.0), (2.0, 0.0), (2.0, 1.0 - 2 * odd))
    return multiply(multiply(total, _ONE if odd else rest), (sign, 0.0))


@subroutine
def _angle(y: Pair, x: Pair, is_left: bool) -> float:
    """Returns the angle of a point whose coordinates are not negative, by Euler's series, or that of its mirror."""
    is_steep = not y[0] <= x[0]
    slope = divide(x, y) if is_steep else divide(y, x) if y[0] else y
    square = multiply(slope, slope)
    total = series(divide(square, add(_ONE, square)), (2.0, 0.0), (2.0, 1.0), _JUST_1)
    angle = multiply(divide(slope, add(_ONE, square)), total)
    angle = add(_HALF_PI, (-angle[0], -angle[1])) if is_steep else angle
    return add(add(_HALF_PI, _HALF_PI), (-angle[0], -angle[1]))[0] if is_left else angle[0]


@subroutine
def exp(x: float) -> float:
    return _exp((x, 0.0))[0]


@subroutine
def exp2(x: float) -> float:
    return _exp(multiply((x, 0.0), _LN_2) if abs(x) < 2000 else (x, 0.0))[0]


@subroutine
def expm1(x: float) -> float:
    return x if abs(x) < _TINY else _expm1(x)[0] if x < 100 else exp(x)


@subroutine
def log(x: float) -> float:
    return _logarithm((x, 0.0), _ONE)


@subroutine
def log2(x: float) -> float:
    return _logarithm((x, 0.0), _LN_2)


@subroutine
def log10(x: float) -> float:
    return _logarithm((x, 0.0), _LN_10)


@subroutine
def log1p(x: float) -> float:
    return x if abs(x) < _TINY else _logarithm(exact_sum(1.0, x) if abs(x) < 1e30 else (x, 0.0), _ONE)


@subroutine
def pow(x: float, y: float) -> float:
    if y == 0 or x == 1:
        return 1.0
    if x != x or y != y or (-math.inf < x < 0 and not _is_whole(y)):
        return math.nan
    sign = math.copysign(1.0, x) if _is_whole(y) and not _is_whole(y / 2) else 1.0
    if x == 0 or abs(x) == math.inf or abs(y) > 1e30:
        return 1.0 if x == -1 else sign * (math.inf if (abs(x) > 1) == (y > 0) else 0.0)
    return sign * _exp(multiply(_log((abs(x), 0.0)), (y, 0.0)))[0]


@subroutine
def sin(x: float) -> float:
    return x if abs(x) < _TINY else _sine(x, 0)[0]


@subroutine
def cos(x: float) -> float:
    return _sine(x, 1)[0]


@subroutine
def tan(x: float) -> float:
    return x if abs(x) < _TINY else divide(_sine(x, 0), _sine(x, 1))[0]


@subroutine
def atan2(y: float, x: float) -> float:
    """Returns the angle of a finite point."""
    larger = max(abs(x), abs(y))
    scale = 2.0**-200 if larger > 1e200 else 2.0**200 if larger < 1e-200 else 1.0
    return math.copysign(_angle((abs(y) * scale, 0.0), (abs(x) * scale, 0.0), math.copysign(1.0, x) < 0), y)


@subroutine
def atan(x: float) -> float:
    return x if x != x else atan2(max(min(x, 1e100), -1e100), 1.0)


@subroutine
def _other_side(x: float) -> Pair:
    return square_root(add(_ONE, exact_product(x, -x)))


@subroutine
def asin(x: float) -> float:
    return math.copysign(_angle((abs(x), 0.0), _other_side(x), False), x) if abs(x) <= 1 else math.nan


@subroutine
def acos(x: float) -> float:
    return _angle(_other_side(x), (abs(x), 0.0), x < 0) if abs(x) <= 1 else math.nan


@subroutine
def cosh(x: float) -> float:
    if not abs(x) < 100:
        return _exp(add((min(abs(x), 800.0), 0.0), (-_LN_2[0], -_LN_2[1])))[0] if x == x else x
    return add(_exp((x, 0.0)), _exp((-x, 0.0)))[0] / 2


@subroutine
def sinh(x: float) -> float:
    if not _TINY < abs(x) < 100:
        return x if abs(x) < 1 else math.copysign(cosh(x), x)
    high, low = _expm1(-x)
    return add(_expm1(x), (-high, -low))[0] / 2


@subroutine
def tanh(x: float) -> float:
    if not _TINY < abs(x) < 25:
        return math.copysign(1.0, x) if abs(x) > 1 else x
    grown = _expm1(2 * x)
    return divide(grown, add(grown, (2.0, 0.0)))[0]


@subroutine
def erf(x: float) -> float:
    if not 0 < abs(x) < 6.5:
        return math.copysign(1.0, x) if abs(x) > 1 else x
    total = multiply((x, 0.0), series(exact_product(x, x), (0.0, 2.0), (2.0, 1.0), _JUST_1))
    return multiply(multiply(_TWO_OVER_ROOT_PI, _exp(exact_product(x, -x))), total)[0]


@subroutine
def fmod(x: float, y: float) -> float:
    rest, part = abs(x), abs(y)
    if not (rest < math.inf and part > 0):
        return math.nan
    while 2 * part <= rest:
        part *= 2
    while rest >= abs(y):
        rest, part = rest - part if rest >= part else rest, part / 2
    return math.copysign(rest, x)


@subroutine
def fma(x: float, y: float, z: float) -> float:
    return add(exact_product(x, y), (z, 0.0))[0]


FUNCTIONS = (
    exp, exp2, expm1, log, log2, log10, log1p, pow, sin, cos, tan, atan2, atan, asin, acos, cosh, sinh, tanh, erf, fmod,
    fma,
)  # fmt: skip
