"""This module measures skill against luck, from results by game and seat that add up to 0 in each game."""

import math

import numpy as np
import scipy

from rummysim.stats.intervals import Estimate, Floats
from rummysim.stats.means import Sample

_SURE, _GROUPS = 0.95, 64
_LEVELS, _MOST_EXACT = 60, 100  # Gaps are rounded to so many levels, and more games get the normal approximation.
_UNSEEN = 0.01  # The weight of the widest gap either way, which may not have come up.


def by_group(values: Floats) -> Floats:
    """Returns the sums of independent games' values in groups."""
    return np.asarray(np.bincount(np.arange(len(values)) % _GROUPS, values, _GROUPS), np.float64)


def _games_until_ahead(chances: Floats) -> int:
    """Returns the fewest games whose gaps add up to more than 0 with the chance _SURE. Gaps run from -_LEVELS up."""
    total = np.ones(1)
    for games in range(1, _MOST_EXACT + 1):
        total = np.convolve(total, chances)
        if total[games * _LEVELS + 1 :].sum() >= _SURE:
            return games
    gaps = np.arange(-_LEVELS, _LEVELS + 1)
    mean, step = chances @ gaps, np.gcd.reduce(gaps[chances > 0])
    reach = scipy.special.ndtri(_SURE) * np.sqrt(chances @ (gaps - mean) ** 2)
    return max(_MOST_EXACT + 1, math.ceil(((reach + np.sqrt(reach**2 + 2 * mean * step)) / (2 * mean)) ** 2))


def games_to_tell(lead: Estimate, gaps: Floats, widest: float) -> Estimate:
    """Returns after how many games the better of two players is ahead 19 times in 20. Without a lead there is no value.

    `lead` is its mean lead in one game. `gaps` are single games' leads, and are reweighted to each end of that.
    """
    unit, levels = np.abs(gaps).max(initial=widest) / _LEVELS, np.arange(-_LEVELS, _LEVELS + 1)
    counts = np.bincount(np.round(gaps.ravel() / unit).astype(int) + _LEVELS, minlength=len(levels))
    weights = counts + _UNSEEN * (np.abs(levels) == _LEVELS)

    def tilted(by: float) -> Floats:
        return np.asarray(scipy.special.softmax(np.log(weights, where=weights > 0, out=levels - np.inf) + by * levels))

    def games(mean: float | None) -> int | None:
        if not (mean and mean > 1e-9):
            return None
        wanted = min(mean / unit, _LEVELS - 0.01)
        return _games_until_ahead(tilted(scipy.optimize.brentq(lambda by: tilted(by) @ levels - wanted, -50, 50)))

    return Estimate(games(lead.value) or math.nan, games(lead.high) or 1, games(lead.low))


def shared_variance(first: Floats, second: Floats) -> Estimate:
    """Returns the share of the variance that two plays of the same deals have in common: their correlation."""
    products, squares = (first * second).sum(axis=1), (first**2 + second**2).sum(axis=1) / 2
    if not squares.any():  # Every game was a tie, or there is none.
        return Estimate(math.nan, 0, 1)
    deals = squares.sum() ** 2 / (squares**2).sum()  # A few large results may outweigh all the others.
    found = Sample(by_group(products), by_group(squares), deals, 1).mean().estimate()
    value, low, high = (
        float(np.clip(usual if end is None else end, 0, 1))
        for end, usual in zip(vars(found).values(), (0, 0, 1), strict=True)
    )
    return Estimate(value, low, high)
