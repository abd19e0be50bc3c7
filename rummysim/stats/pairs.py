"""This module works out head-to-head results from the tables at which two entrants met."""

import itertools
from dataclasses import dataclass

import numpy as np

from rummysim.stats.graphs import Edges
from rummysim.stats.intervals import Floats, Rate, holm
from rummysim.stats.means import Sample
from rummysim.stats.ratings import ELO, Ints

LEVEL = 0.05


@dataclass(frozen=True)
class Pairs:
    """`Pairs` holds matrices by (entrant, opponent). A result is a share of the two's wins, or a lead in score."""

    games: Floats
    result: Floats
    low: Floats
    high: Floats
    p_value: Floats  # After Holm's correction.
    predicted: Floats
    mispredicted: Edges
    level: float  # The result between equals.

    @property
    def beats(self) -> Edges:
        return (self.p_value < LEVEL) & (self.result > self.level)


def _corrected(p_values: Floats, met: Edges) -> Floats:
    tested, adjusted = np.triu(met, 1), np.ones(p_values.shape)
    adjusted[tested] = holm(p_values[tested])
    return np.minimum(adjusted, adjusted.T)


def compare_pairs(tables: Ints, wins: Floats, boards: Ints, elo: Floats) -> Pairs:
    """Compares every pair of entrants. `tables` and `wins` are as for `rate`; `boards` counts each pair's boards."""
    won = np.zeros((len(elo), len(elo), wins.shape[2]))
    for slot, other in itertools.permutations(range(tables.shape[1]), 2):
        np.add.at(won, (tables[:, slot], tables[:, other]), wins[:, slot])
    games = won + won.transpose(1, 0, 2)
    rate, met = Rate.of_groups(won, games), games.sum(axis=2) > 0
    predicted = 1 / (1 + np.exp((elo - elo[:, None]) / ELO))
    off = _corrected(rate.p_value(predicted, boards), met) < LEVEL
    share = np.where(met, rate.mean, 0.5)
    p_value = _corrected(rate.p_value(0.5, boards), met)
    return Pairs(games.sum(axis=2), share, *rate.bounds(boards), p_value, predicted, off, 0.5)


def compare_margins(tables: Ints, margins: Floats, games: Floats, boards: Ints, swing: float, ratings: Floats) -> Pairs:
    """Compares the scores of every pair of entrants. The arguments are as for `rate_margins` and `compare_pairs`."""
    seats, (leads, together) = tables.shape[1], np.zeros((2, len(ratings), len(ratings), games.shape[1]))
    for slot, other in itertools.permutations(range(seats), 2):
        pair = tables[:, slot], tables[:, other]
        np.add.at(leads, pair, (margins[:, slot] - margins[:, other]) * (seats - 1) / seats)
        np.add.at(together, pair, games)
    mean, met = Sample(leads, together, boards, swing).mean(), together.sum(axis=2) > 0
    predicted = ratings[:, None] - ratings
    off, p_value = _corrected(mean.p_value(predicted), met) < LEVEL, _corrected(mean.p_value(0), met)
    return Pairs(together.sum(axis=2), np.where(met, mean.value, 0), *mean.bounds(), p_value, predicted, off, 0)
