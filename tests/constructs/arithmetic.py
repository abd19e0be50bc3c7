import math
import statistics

from constructs.inputs import real, reals, whole, wholes


def whole_operators(view):
    a, b = whole(view), whole(view)
    return a + b, a - b, a * b, a & b, a | b, a ^ b, -a, +a, ~a, abs(a), a << abs(b), a >> abs(b)


def division_rounds_down(view):
    a, b = whole(view), whole(view, 3)
    return a / b, a // b, a % b, divmod(a, b)


def division_of_floats(view):
    a, b = real(view), whole(view, 4) / 2
    return a / b, a // b, a % b, divmod(a, b), whole(view) % b, -4.0 % b


def bools_are_numbers(view):
    a, b = view.random() < 0.5, view.random() < 0.5
    return a + b, a - b, a * b, a & b, a | b, a ^ b, -a, a * 0.5, sum([a, b]), max(a, b), abs(a), [5, 6][a]


def powers(view):
    a = whole(view, 5)
    return a**2, a**3, 2**a, 2.0**a, abs(a) ** 0.5, pow(1.5, a), (-1) ** a, 0.9**view.turn


def negative_power_of_zero(view):
    return whole(view, 1) ** -1


def inexact_root_of_a_negative_number(view):
    return abs(real(view) ** 0.5)


def inexact_large_numbers(view):
    return (view.stock + 2**60) * whole(view) % 1000, 3 ** (view.stock * 2) % 7


def inexact_comparison_past_53_bits(view):
    return 2**53 + view.random_below(3) == 2.0**53, (2**53 + view.random_below(3)) / 1


def a_variable_widens(view):
    total = 0
    for card in view.hand:
        if card.rank > 11:
            total += 0.5
    return total


def extremes_keep_their_type(view):
    a, b = whole(view, 2), whole(view, 2) / 1
    return max(a, b), min(a, b), max(b, a), max([a, b, True]), a or b, a and b


def comparisons_chain(view):
    a, b, c = whole(view, 2), real(view, 2), whole(view, 2)
    return a < b <= c, a == c != b, a >= c > b


def rounding(view):
    x, half = real(view), whole(view, 2000) / 8
    return round(x), round(half), round(x, 1), round(half, 2), round(whole(view, 900) / 1000 + 0.005, 2), round(half, 0)


def to_whole_numbers(view):
    x = real(view)
    return int(x), math.floor(x), math.ceil(x), math.trunc(x), float(int(x)), bool(int(x)), x.is_integer()


def infinities(view):
    x = float("inf") if view.random() < 0.5 else -math.inf
    return x, x - x, min(x, 3), x > 10**9, math.isinf(x), math.isnan(x * 0), math.isfinite(x), math.exp(-abs(x))


def math_functions(view):
    x = real(view, 3)
    return math.exp(x), math.tanh(x), math.sin(x), math.cos(x), math.atan(x), math.erf(x), math.expm1(x), math.fabs(x)


def more_math_functions(view):
    x, y = real(view, 3), real(view, 3)
    return math.atan2(x, y), math.copysign(x, y), math.pow(2, x), math.isqrt(view.stock)


def domain_errors(view):
    x = whole(view, 3)
    return math.log(x), math.sqrt(x), math.log2(x), math.log10(x), math.log1p(x), math.log(9, x)


def domain_errors_are_caught(view):
    try:
        return math.log(whole(view, 2))
    except ValueError:
        return None


def overflow_of_floats(view):
    return math.exp(real(view, 2000))


def counting(view):
    n, k = view.random_below(15), view.random_below(6)
    return math.comb(n, k), math.perm(n, k), math.factorial(k), math.gcd(n, k), math.prod(range(1, k)), n.bit_count()


def sums_of_floats(view):
    items = reals(view, 9)
    return sum(items), sum([1, *items, 2, True, 1e16, -1e16]), math.fsum([*items, 1e16]), sum(items, 0.5), sum([])


def averages(view):
    items = wholes(view)
    return statistics.mean(items), statistics.fmean(items), statistics.median(items)


def averages_of_floats(view):
    return statistics.mean(reals(view, 1 + view.random_below(8))), statistics.mean([whole(view), real(view), 0.1])


def hashes(view):
    return hash(whole(view, 2)), hash(real(view)), hash((whole(view), view.top)), hash(frozenset(wholes(view)))


def inexact_identity_of_whole_numbers(view):
    return view.top.suit is view.turn, view.turn * 100 is view.turn * 100


def standard_deviations(view):
    ranks, sizes = [card.rank for card in view.hand], [real(view) * 10.0 ** (n % 4) + 1e3 for n in range(2 + view.turn)]
    few = [statistics.stdev([real(view), real(view), whole(view)]) for _ in range(50)]
    return statistics.stdev(ranks), statistics.pstdev(ranks), statistics.stdev(sizes), statistics.pstdev([2, 2.0]), few
