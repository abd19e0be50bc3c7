"""This module works out head-to-head results from the tables at which two entrants met."""

import itertools
from dataclasses import dataclass

import numpy as np

from rummysim.stats.graphs import Edges
from rummysim.stats.intervals import Floats, Rate, holm
from rummysim.stats.ratings import ELO, Ints

LEVEL = 0.05


@dataclass(frozen=True)
class Pairs:
    """`Pairs` holds matrices by (entrant, opponent). A share counts only the games that one of the two won."""

    games: Floats
    share: Floats
    low: Floats
    high: Floats
    p_value: Floats  # After Holm's correction.
    predicted: Floats
    mispredicted: Edges

    @property
    def beats(self) -> Edges:
        return (self.p_value < LEVEL) & (self.share > 0.5)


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
    return Pairs(
        games.sum(axis=2), share, *rate.bounds(boards), _corrected(rate.p_value(0.5, boards), met), predicted, off
    )
