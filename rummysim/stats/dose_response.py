"""This module finds the place on a line at which a noisy rate meets a target, as in a study of dose and response."""

import numpy as np

from rummysim.stats.intervals import Floats


class Response:
    """A `Response` is a rising or falling curve fitted to rates by centred isotonic regression."""

    def __init__(self, places: Floats, rates: Floats, games: Floats) -> None:
        from scipy.optimize import isotonic_regression

        self._places, alike = np.unique(places, return_inverse=True)
        self._games = np.bincount(alike, games)
        self._rates = np.bincount(alike, rates * games) / self._games
        fits = [isotonic_regression(self._rates, weights=self._games, increasing=up) for up in (True, False)]
        best = min(fits, key=lambda fit: float(self._games @ (fit.x - self._rates) ** 2))
        starts = best.blocks[:-1]
        centres = np.add.reduceat(self._places * self._games, starts) / np.add.reduceat(self._games, starts)
        order = np.argsort(best.x[starts], kind="stable")
        self._curve = best.x[starts][order], centres[order]

    def _place_of(self, rate: float) -> float:
        return float(np.interp(rate, *self._curve))

    def around(self, target: float) -> tuple[float, float]:
        """Returns the places of rates a little below and above the target, between which the curve is near linear."""
        reach = min(target, 1 - target) / 3
        return self._place_of(target - reach), self._place_of(target + reach)

    def root(self, target: float) -> float:
        """Returns the target's place, as an average of Newton steps, or the nearest end if it is out of reach."""
        (below, above), levels = self.around(target), self._curve[0]
        near = (self._places >= min(below, above)) & (self._places <= max(below, above))
        if not levels[0] < target < levels[-1]:
            return self._place_of(target)
        reach = min(target, 1 - target) / 3
        rise = min(target + reach, levels[-1]) - max(target - reach, levels[0])
        first = self._place_of(target)
        if not near.any() or below == above:
            return first
        steps = self._places[near] + (target - self._rates[near]) * (above - below) / rise
        # The slope is uncertain, so a long step gets less weight than its games alone would give it.
        distance = (self._places[near] - first) * rise / (above - below)
        weights = 1 / (target * (1 - target) / self._games[near] + (distance / 4) ** 2)
        return float(np.clip(np.average(steps, weights=weights), min(below, above), max(below, above)))
