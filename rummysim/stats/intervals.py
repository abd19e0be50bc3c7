"""This module gives 95% intervals, for numbers or arrays, whose sampling unit is a board or a group of boards."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # SciPy loads `special` on first use, so an export, which never uses it, starts sooner.
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Z = 1.959963984540054
_FEWEST_TO_EXTRAPOLATE = 20  # With fewer boards, neither the lead nor its spread means much.


@dataclass(frozen=True)
class Estimate:
    """An `Estimate` is a value with its interval. An open end is None, and an average of nothing is NaN."""

    value: float
    low: float | None
    high: float | None

    def above(self, level: float) -> bool:
        return self.low is not None and self.low > level

    def below(self, level: float) -> bool:
        return self.high is not None and self.high < level

    def differs_from(self, level: float) -> bool:
        return self.above(level) or self.below(level)

    def shifted(self, by: float) -> "Estimate":
        return Estimate(self.value + by, *(None if end is None else end + by for end in (self.low, self.high)))

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, *(None if end is None else end * factor for end in (self.low, self.high)))

    def within(self, least: float | None, most: float | None) -> "Estimate":
        """Returns the estimate with its interval cut to the values that the figure can have."""
        low = max((end for end in (self.low, least) if end is not None), default=None)
        high = min((end for end in (self.high, most) if end is not None), default=None)
        return self if math.isnan(self.value) else Estimate(self.value, low, high)

    def between(self, after: "Estimate", before: "Estimate") -> "Estimate":
        """Returns this estimate of `after - before`, with its interval cut to what their own intervals allow."""
        ends = (after.low, before.high), (after.high, before.low)
        return self.within(*(None if one is None or other is None else one - other for one, other in ends))

    def widened(self, looks: int) -> "Estimate":
        """Returns the estimate widened by Bonferroni's bound, so that the intervals of `looks` looks hold together."""
        factor = float(t_quantile(15, 0.025 / looks) / t_quantile(15))
        low, high = (None if end is None else self.value + factor * (end - self.value) for end in (self.low, self.high))
        return Estimate(self.value, low, high)


UNKNOWN = Estimate(math.nan, None, None)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Any:
    """Returns `top / bottom`, or 0 where `bottom` is 0."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.inf, bottom))


def average(total: ArrayLike, count: ArrayLike) -> Any:
    """Returns `total / count`, or NaN where `count` is 0."""
    return np.divide(total, np.where(np.equal(count, 0), np.nan, count))


def t_quantile(degrees: ArrayLike, tail: float = 0.025) -> Any:
    return scipy.special.stdtrit(np.maximum(degrees, 1), 1 - tail)


@dataclass(frozen=True)
class Rate:
    """A `Rate` is a win rate over independent `units` of `games` games. `squares` sums their squared deviations."""

    mean: Any
    units: Any
    games: Any
    squares: Any

    @classmethod
    def of_boards(cls, boards: ArrayLike, games: ArrayLike, shares: ArrayLike, squared_shares: ArrayLike) -> "Rate":
        mean = ratio(shares, boards)
        return cls(mean, np.asarray(boards), games, np.maximum(squared_shares - mean * shares, 0))

    @classmethod
    def of_games(cls, wins: ArrayLike, games: ArrayLike) -> "Rate":
        """Returns the rate of wins in independent games."""
        return cls.of_boards(games, 1, wins, wins)

    @classmethod
    def of_groups(cls, wins: Floats, games: Floats) -> "Rate":
        """Returns the rate from the wins and games of groups of any size, which lie along the last axis."""
        units, total = np.count_nonzero(games, axis=-1), games.sum(axis=-1)
        mean, size = ratio(wins.sum(axis=-1), total), ratio(total, units)
        return cls(mean, units, size, ratio(((wins - mean[..., None] * games) ** 2).sum(axis=-1), size**2))

    def effective_games(self, independent: ArrayLike | None = None) -> Any:
        """Returns Korn and Graubard's effective sample size. The 4 keeps the coverage up when few boards differ."""
        units = np.asarray(self.units, float)
        spread = self.mean * (1 - self.mean)
        boards = units if independent is None else np.minimum(independent, np.maximum(units * self.games, units))
        # Until a few boards' worth of games have gone the rarer way, they may yet come in clumps.
        clumps = ratio(units**2, boards) * np.exp(-2 * boards * np.minimum(self.mean, 1 - self.mean))
        size = ratio(units * (units + 1), ratio(self.squares, spread) + np.maximum(ratio(4, self.games), clumps))
        size = np.where(spread > 0, size, boards)
        return size * (Z / t_quantile(units)) ** 2

    def bounds(self, boards: ArrayLike | None = None) -> tuple[Any, Any]:
        """Returns the Clopper–Pearson bounds at the effective size. Give `boards` if the units are groups of boards."""
        size = self.effective_games(boards)
        won, lost = self.mean * size, (1 - self.mean) * size
        low = np.where(won > 0, scipy.special.betaincinv(np.maximum(won, 1e-9), lost + 1, 0.025), 0.0)
        high = np.where(lost > 0, scipy.special.betaincinv(won + 1, np.maximum(lost, 1e-9), 0.975), 1.0)
        return low, high

    def estimate(self, boards: int | None = None) -> Estimate:
        low, high = self.bounds(boards)
        return Estimate(float(self.mean) if self.units else math.nan, float(low), float(high))

    def p_value(self, level: ArrayLike, boards: ArrayLike | None = None) -> Any:
        """Returns the larger two-sided p-value of Clopper–Pearson and a t test, which is stricter in the far tail."""
        size = self.effective_games(boards)
        won, lost = self.mean * size, (1 - self.mean) * size
        at_least = np.where(won > 0, scipy.special.betainc(np.maximum(won, 1e-9), lost + 1, level), 1.0)
        at_most = np.where(lost > 0, scipy.special.betaincc(won + 1, np.maximum(lost, 1e-9), level), 1.0)
        degrees = np.maximum(self.units - 1, 1)
        error = np.sqrt(ratio(self.squares, self.units * degrees))
        by_t = np.where(error > 0, scipy.special.stdtr(degrees, -ratio(np.abs(self.mean - level), error)), 0.0)
        return np.minimum(2 * np.maximum(np.minimum(at_least, at_most), by_t), 1.0)


class BinomialRate(Rate):
    """A `BinomialRate` is made with `of_games`, and has the plain Clopper–Pearson interval."""

    def effective_games(self, independent: ArrayLike | None = None) -> Any:
        return np.asarray(self.units, float)


def bounds_with_unknown(wins: Any, games: Any, unknown: Any) -> tuple[Any, Any]:
    """Returns the bounds of a rate in independent games, when `unknown` more games may be all losses or all wins."""
    least, most = (BinomialRate.of_games(won, games + unknown) for won in (wins, wins + unknown))
    return least.bounds()[0], most.bounds()[1]


def _residuals(totals: Floats, counts: Floats) -> tuple[float, Floats]:
    mean = float(ratio(totals.sum(), counts.sum()))
    return mean if counts.any() else math.nan, ratio(totals - mean * counts, counts.sum())


def _around(value: float, residuals: Floats, groups: int, grain: float) -> Estimate:
    if groups < 2:
        return Estimate(value, None, None)
    # `grain` is what one more event would add: without it, groups that all agree would claim certainty.
    reach = float(t_quantile(groups - 1) * np.sqrt((residuals**2).sum() * groups / (groups - 1) + 2 * grain**2))
    return Estimate(value, value - reach, value + reach)


def _grain(sums: tuple[Floats, Floats], boards: int) -> float:
    """Returns what one more event would add to a mean. For lengths, which have a long tail, that is a board's worth."""
    return float(max(ratio(1, sums[1].sum()), ratio(sums[0].sum(), sums[1].sum() * boards)))


def mean_of(totals: Floats, counts: Floats, boards: int) -> Estimate:
    """Returns the estimate of Σtotals / Σcounts, from groups that hold `boards` boards in all."""
    return _around(*_residuals(totals, counts), int(np.count_nonzero(counts)), _grain((totals, counts), boards))


def paired_difference(after: tuple[Floats, Floats], before: tuple[Floats, Floats], boards: int = 0) -> Estimate:
    """Returns the difference of two means, each as (totals, counts) over the same groups. Shares need no `boards`."""
    (high, high_residuals), (low, low_residuals) = _residuals(*after), _residuals(*before)
    groups = int(min(np.count_nonzero(after[1]), np.count_nonzero(before[1])))
    return _around(
        high - low, high_residuals - low_residuals, groups, max(_grain(after, boards), _grain(before, boards))
    )


def games_to_settle(estimate: Estimate, level: float, games: int, boards: int) -> int | None:
    """Returns about how many games would show, four times in five, a lead as large as the one seen; or None."""
    lead = abs(estimate.value - level)
    if lead < 1e-12 or boards < _FEWEST_TO_EXTRAPOLATE or estimate.low is None or estimate.high is None:
        return None
    error = (estimate.high - estimate.low) / (2 * Z)
    return int(float(f"{games * ((Z + 0.8416) * error / lead) ** 2:.1g}"))


def holm(p_values: Floats) -> Floats:
    """Returns the p-values adjusted by Holm's method, so that the level bounds the chance of any false claim."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def quantile_of(histogram: NDArray[np.int64], share: float) -> int:
    return int(np.searchsorted(np.cumsum(histogram), share * histogram.sum()))
