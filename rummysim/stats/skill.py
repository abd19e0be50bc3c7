"""This module measures skill against luck, from results by game and seat that add up to 0 in each game."""

import math

import numpy as np

from rummysim.stats.intervals import Estimate, Floats
from rummysim.stats.means import Sample

_NINETEEN_IN_TWENTY = 1.6448536269514722
_GROUPS = 64


def by_group(values: Floats) -> Floats:
    """Returns the sums of independent games' values in groups."""
    return np.asarray(np.bincount(np.arange(len(values)) % _GROUPS, values, _GROUPS), np.float64)


def games_to_tell(lead: Estimate, square: float) -> Estimate:
    """Returns after how many games the better of two players is ahead 19 times in 20, by the normal approximation.

    `lead` is its mean lead in one game, and `square` the mean square of that lead. Without a lead there is no value.
    """

    def games(mean: float | None) -> float | None:
        return max(1, math.ceil(_NINETEEN_IN_TWENTY**2 * (square / mean**2 - 1))) if mean and mean > 1e-9 else None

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
