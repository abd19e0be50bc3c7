"""This module gives intervals and tests for means of skewed amounts, whose largest values may not have come up yet."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from rummysim.stats.intervals import Estimate, Floats, average, ratio, t_quantile

# Boards that all agree would claim certainty, so the variance allows for this many more that swing all the way.
_UNSEEN_BOARDS = 4


@dataclass(frozen=True)
class Mean:
    """A `Mean` is a number or an array, with the sums of the squares and the cubes of its independent units' errors."""

    value: Any
    squares: Any
    cubes: Any
    units: Any
    grain: Any  # How far one board that swings all the way would move the value.

    @classmethod
    def of_errors(cls, value: Any, errors: Floats, units: ArrayLike, grain: ArrayLike) -> "Mean":
        """Returns a mean from each unit's pull on it. The units lie along the last axis of `errors`."""
        return cls(value, (errors**2).sum(axis=-1), (errors**3).sum(axis=-1), np.asarray(units), np.asarray(grain))

    @property
    def _error(self) -> Any:
        return np.sqrt(self.squares * ratio(self.units, self.units - 1) + _UNSEEN_BOARDS * self.grain**2)

    def _skew(self, side: Any) -> Any:
        """Returns the size of the rare amounts on one side, in its effect on the value. `side` is 1 or -1."""
        return np.maximum(side * ratio(self.cubes, self.squares), 0)

    def bounds(self, tail: float = 0.025) -> tuple[Any, Any]:
        """Returns a t interval, stretched towards the long tail by Johnson's term. One unit leaves it infinite."""
        t = t_quantile(self.units - 1, tail)
        below, above = (
            np.where(self.units > 1, t * self._error + (2 * t**2 + 1) / 6 * self._skew(side), np.inf)
            for side in (-1, 1)
        )
        return self.value - below, self.value + above

    def estimate(self) -> Estimate:
        return Estimate(float(self.value), *(float(end) if math.isfinite(end) else None for end in self.bounds()))

    def p_value(self, level: ArrayLike) -> Any:
        """Returns the two-sided p-value, which is twice the tail at which `bounds` just reaches `level`."""
        skew = self._skew(np.sign(level - self.value))
        gap = np.maximum(np.abs(level - self.value) - skew / 6, 0)
        t = ratio(2 * gap, self._error + np.sqrt(self._error**2 + 4 * gap * skew / 3))
        return np.where(self.units > 1, 2 * scipy.special.stdtr(np.maximum(self.units - 1, 1), -t), 1.0)


@dataclass(frozen=True)
class Sample:
    """A `Sample` holds totals and games by group of boards, along the last axis."""

    totals: Floats
    games: Floats
    boards: Any  # The different boards in all groups together.
    swing: Any  # How far from the usual one board's mean may lie.

    def _parts(self) -> tuple[Any, Floats, Any, Any]:
        games = self.games.sum(axis=-1, keepdims=True)
        value = average(self.totals.sum(axis=-1, keepdims=True), games)
        errors = ratio(self.totals - value * self.games, games)
        return value[..., 0], errors, np.count_nonzero(self.games, axis=-1), ratio(self.swing, self.boards)

    def mean(self) -> Mean:
        return Mean.of_errors(*self._parts())

    def less(self, other: "Sample") -> Mean:
        """Returns the difference of two means, paired by group."""
        values, errors, units, grains = zip(self._parts(), other._parts(), strict=True)
        return Mean.of_errors(np.subtract(*values), np.subtract(*errors), np.minimum(*units), np.hypot(*grains))
