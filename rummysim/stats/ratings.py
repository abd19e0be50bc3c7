"""This module rates entrants on the Elo scale by Luce's choice model, which for two players is Bradley–Terry.

Bots need not follow the model. A true rating is the one that endless boards at the same tables would give.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from rummysim.stats.graphs import Edges, reachable
from rummysim.stats.intervals import UNKNOWN, Estimate, Floats, t_quantile

Ints = NDArray[np.int64]

ELO = 400 / math.log(10)
_PRIOR_PRECISION = (ELO / 1500) ** 2  # A normal prior with a spread of 1,500 Elo keeps unbeaten ratings finite.
_TAIL = 0.025
# A few boards that happen to agree would give an interval no width, so this many boards' worth of the model's variance
# is added. The key is the number of players: the more games a board has, the more its luck can clump.
_DOUBT_IN_BOARDS = {2: 2, 3: 4, 4: 8, 5: 8, 6: 8}


@dataclass(frozen=True)
class Ratings:
    estimates: list[Estimate]
    best_rank: Ints
    worst_rank: Ints
    spread: Estimate  # From the lowest rating to the highest, whoever truly has them.

    @classmethod
    def of_leads(cls, leads: Floats, bounds: Sequence[Floats], anchor: int | None) -> "Ratings":
        """Returns the ratings from the leads by (entrant, other), and their lower bounds at each of `tails_for`."""
        least, strict, strictest = bounds
        columns = [np.median(by, axis=1) if anchor is None else by[:, anchor] for by in (leads, least, -least.T)]
        estimates = [
            Estimate(float(value), *(float(end) + 0.0 if np.isfinite(end) else None for end in ends))
            for value, *ends in zip(*columns, strict=True)
        ]
        ahead = strict > 1e-6
        most = float(-least.min()) if np.isfinite(least).all() else None
        spread = Estimate(float(leads.max()), float(strictest.max()), most)
        return cls(estimates, 1 + ahead.sum(axis=0), len(leads) - ahead.sum(axis=1), spread)

    @classmethod
    def unknown(cls, count: int) -> "Ratings":
        return cls([UNKNOWN] * count, np.ones(count, np.int64), np.full(count, count), UNKNOWN)

    @property
    def values(self) -> Floats:
        return np.array([estimate.value for estimate in self.estimates])


def tails_for(count: int) -> list[float]:
    """Returns the tails for a rating, for a range of ranks and for the spread, which rest on ever more pairs."""
    return [_TAIL, _TAIL / (count - 1), _TAIL / (count - 1) / count]


def _chances(tables: Ints, strengths: Floats) -> Floats:
    weights: Floats = np.exp(strengths[tables] - strengths[tables].max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def fit(tables: Ints, wins: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Returns the strengths, in natural units, that best explain each table's wins, and the information matrix."""
    count, strengths, games = len(start), start.copy(), wins.sum(axis=1, keepdims=True)
    pairs = (tables[:, :, None] * count + tables[:, None, :]).ravel()
    for _ in range(200):
        chances = _chances(tables, strengths)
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
    """Returns a matrix of who has beaten whom, directly or through other entrants."""
    direct = np.zeros((count, count), bool)
    for slot in range(tables.shape[1]):
        winning = tables[wins[:, slot] > 0]
        direct[winning[:, slot, None], winning] = True
    return reachable(direct)


def _evened(wins: Floats, among: Edges, share: float) -> Floats:
    """Returns the wins as if `share` of all games had been split evenly between the places `among` at each table."""
    even = (among / np.maximum(among.sum(axis=1, keepdims=True), 1))[:, :, None] * wins.sum(axis=1, keepdims=True)
    return np.asarray(wins + share * (even - wins))


class _Leads:
    """`_Leads` holds each entrant's lead over each other entrant, in natural units, with its standard error."""

    def __init__(self, tables: Ints, wins: Floats, start: Floats, boards: int) -> None:
        count, groups = len(start), wins.shape[2]
        strengths, information = fit(tables, wins.sum(axis=2), start)
        surplus = wins - _chances(tables, strengths)[:, :, None] * wins.sum(axis=1, keepdims=True)
        scores = np.array([np.bincount(tables.ravel(), surplus[:, :, g].ravel(), count) for g in range(groups)])
        # The sandwich estimate, which does not need the model to be right.
        inverse = np.linalg.inv(information)
        covariance = (
            groups * inverse @ np.cov(scores.T) @ inverse + inverse * _DOUBT_IN_BOARDS[tables.shape[1]] / boards
        )
        variances = np.diag(covariance)
        self._errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 1e-18))
        self._leads, self._degrees = strengths[:, None] - strengths, groups - 1

    def least(self, tail: float) -> Floats:
        """Returns the leads' lower bounds. A lead that rests on few upsets is skewed, as a Poisson count is."""
        reach, upsets = t_quantile(self._degrees, tail) * self._errors, np.maximum(self._errors**-2, 0.1)
        skewed = -np.log(scipy.special.gammaincinv(upsets, tail) / upsets)
        weight = np.clip(-np.tanh(self._leads / 2), 0, 1)
        bounds: Floats = self._leads - reach - weight * np.maximum(skewed - reach, 0)
        return bounds


def _least_leads(tables: Ints, wins: Floats, strengths: Floats, boards: int, tails: list[float]) -> list[Floats]:
    """Returns each tail's lower bounds in Elo by (entrant, other), or -inf without a chain of wins over the other."""
    beats = _beats(tables, wins.sum(axis=2), len(strengths))
    linked = beats & beats.T
    contenders = np.asarray(beats[tables[:, :, None], tables[:, None, :]].all(axis=2))  # They beat all at the table.
    as_played = _Leads(tables, wins, strengths, boards)
    # As Clopper and Pearson allow for one more event, this allows for one more board that luck alone decides.
    one_more = _Leads(tables, _evened(wins, contenders, 1 / (boards + 1)), strengths, boards)
    upset = as_played
    if not linked.all():
        # Where one side won everything, the other gets the highest rate that 0 of `boards` leaves credible.
        share = min(1.0, tables.shape[1] * (1 - _TAIL ** (1 / boards)))
        one_sided = ~np.asarray(contenders.all(axis=1))[:, None, None]
        upset = _Leads(tables, np.where(one_sided, _evened(wins, tables >= 0, share), wins), strengths, boards)
    found = []
    for tail in tails:
        least = np.where(linked, np.minimum(as_played.least(tail), one_more.least(tail)), upset.least(tail))
        least = np.minimum(least, strengths[:, None] - strengths)
        np.fill_diagonal(least, 0)
        found.append(np.where(beats, ELO * least, -np.inf))
    return found


def rate(tables: Ints, wins: Floats, count: int, boards: int, anchor: int | None) -> Ratings:
    """Returns the entrants' ratings, relative to `anchor` or else to the median, whichever entrant truly holds it.

    `tables` lists each table's entrants, and `wins` is by table, place at the table and group of boards. `boards`
    counts the different boards that an entrant has played.
    """
    wins = wins[:, :, wins.any(axis=(0, 1))]
    strengths, _ = fit(tables, wins.sum(axis=2), np.zeros(count))
    bounds = [np.where(np.eye(count), 0, -np.inf)] * 3
    if wins.shape[2] > 1:
        bounds = _least_leads(tables, wins, strengths, max(boards, 1), tails_for(count))
    return Ratings.of_leads(ELO * (strengths[:, None] - strengths), bounds, anchor)
