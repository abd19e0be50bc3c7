"""Ratings on the Elo scale by Luce's choice model, which for two players is Bradley–Terry."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rummysim.stats.graphs import Edges, reachable
from rummysim.stats.intervals import Estimate, Floats, t_quantile

Ints = NDArray[np.int64]

ELO = 400 / math.log(10)
_PRIOR_PRECISION = (ELO / 1500) ** 2  # A normal prior with a spread of 1,500 Elo keeps the unbeaten finite.
# The jackknife gives no width where a few boards happen to agree, so this many boards' worth of the
# model's own variance is added, by players: the more games a board has, the more its luck can clump.
_DOUBT_IN_BOARDS = {2: 2, 3: 4, 4: 8}


@dataclass(frozen=True)
class Ratings:
    elo: list[Estimate]
    best_rank: Ints
    worst_rank: Ints


def _fit(tables: Ints, wins: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The strengths, in natural units, that best explain each table's wins, and the information matrix."""
    count, strengths, games = len(start), start.copy(), wins.sum(axis=1, keepdims=True)
    pairs = (tables[:, :, None] * count + tables[:, None, :]).ravel()
    for _ in range(200):
        weights = np.exp(strengths[tables] - strengths[tables].max(axis=1, keepdims=True))
        chances = weights / weights.sum(axis=1, keepdims=True)
        expected = games * chances
        slope = np.bincount(tables.ravel(), (wins - expected).ravel(), count) - _PRIOR_PRECISION * strengths
        crossed = np.bincount(pairs, (expected[:, :, None] * chances[:, None, :]).ravel(), count**2)
        information: Floats = np.diag(np.bincount(tables.ravel(), expected.ravel(), count) + _PRIOR_PRECISION)
        information -= crossed.reshape(count, count)
        step = np.linalg.solve(information, slope)
        # A long Newton step can overshoot on a flat stretch.
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step - step.mean()).max() < 1e-6:
            break
    return strengths, information


def _beats(tables: Ints, wins: Floats, count: int) -> Edges:
    """Who has beaten whom, directly or through others."""
    direct = np.zeros((count, count), bool)
    for slot in range(tables.shape[1]):
        winning = tables[wins[:, slot] > 0]
        direct[winning[:, slot, None], winning] = True
    return reachable(direct)


def _with_upsets(tables: Ints, wins: Floats, linked: Edges, boards: int) -> Floats:
    """Where one side won everything, gives the other the highest rate that 0 of `boards` leaves credible."""
    one_sided = np.asarray(~linked[tables[:, :1], tables].all(axis=1))
    rate = min(1 - 0.025 ** (1 / max(boards, 1)), 1 / tables.shape[1])
    softened = wins + rate * (wins.sum(axis=1, keepdims=True) - tables.shape[1] * wins)
    return np.where(one_sided[:, None, None], softened, wins)


def rate(tables: Ints, wins: Floats, count: int, boards: int, anchor: int | None) -> Ratings:
    """`tables` lists each table's entrants; `wins` is by table, place at it and group of boards.

    Ratings are relative to `anchor`, or else to the median. Intervals come from a jackknife over the groups.
    """
    wins = wins[:, :, wins.any(axis=(0, 1))]
    groups, beats = wins.shape[2], _beats(tables, wins.sum(axis=2), count)
    strengths, _ = _fit(tables, wins.sum(axis=2), np.zeros(count))
    middle = np.argsort(strengths, kind="stable")[[(count - 1) // 2, count // 2]] if anchor is None else [anchor]
    zero = np.bincount(middle, minlength=count) / len(middle)
    elo = ELO * (strengths - zero @ strengths)
    if groups < 2:
        open_ended = [Estimate(float(value), *[0.0 if i == anchor else None] * 2) for i, value in enumerate(elo)]
        return Ratings(open_ended, np.ones(count, np.int64), np.full(count, count))

    wins = _with_upsets(tables, wins, beats & beats.T, boards)
    total = wins.sum(axis=2)
    centre, information = _fit(tables, total, strengths)
    left_out = np.array([_fit(tables, total - wins[:, :, group], centre)[0] for group in range(groups)])
    covariance = np.cov(left_out.T, bias=True) * (groups - 1)
    covariance += np.linalg.inv(information) * _DOUBT_IN_BOARDS[tables.shape[1]] / boards
    contrasts = np.eye(count) - zero
    reach = t_quantile(groups - 1) * np.sqrt(np.maximum(((contrasts @ covariance) * contrasts).sum(axis=1), 0))
    low = np.minimum(ELO * (contrasts @ centre - reach), elo)
    high = np.maximum(ELO * (contrasts @ centre + reach), elo)
    has_low, has_high = np.array([beats[:, middle].all(axis=1), beats[middle, :].all(axis=0)])
    estimates = [
        Estimate(float(elo[i]), float(low[i]) if has_low[i] else None, float(high[i]) if has_high[i] else None)
        for i in range(count)
    ]
    variances = np.diag(covariance)
    errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0))
    # Each entrant's range of ranks rests on its comparisons with all the others at once.
    ahead = beats & (centre[:, None] - centre > t_quantile(groups - 1, 0.025 / (count - 1)) * errors + 1e-9)
    return Ratings(estimates, 1 + ahead.sum(axis=0), count - ahead.sum(axis=1))
