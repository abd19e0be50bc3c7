"""This module rates players from games that nobody planned: many players, few games each, and any table sizes.

The model is Luce's, with strengths from a normal law whose spread is fitted too. That keeps a lucky newcomer's rating
modest. A player's interval does not rest on the law for that player, but only for the opponents.
"""

import numpy as np
import scipy

from rummysim.stats.intervals import Floats, bounds_with_unknown
from rummysim.stats.ratings import ELO, Ints

_USUAL_SPREAD, _ITS_WEIGHT = 200 / ELO, 2  # What is assumed of the spread, as if that many players had shown it.
_WIDE_SPREAD = 300 / ELO
_MOST_INVERTED = 1000


class _Fit:
    def __init__(self, seated: Ints, shares: Floats, count: int) -> None:
        self._games, seats = np.nonzero(seated >= 0)
        self._who, self._count = seated[self._games, seats], count
        self.games, self.wins = self._by_player(np.ones(len(seats))), self._by_player(shares[self._games, seats])
        self.strengths = np.zeros(count)

    def _by_player(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._who, values, self._count), np.float64)

    def step(self, spread: float) -> float:
        """Makes one step of Newton's method, and returns its length."""
        weights = np.exp(self.strengths[self._who])
        chances = weights / np.bincount(self._games, weights)[self._games]
        self._spread, self._expected = spread, self._by_player(chances)
        self._own = self._by_player(chances * (1 - chances))
        by_game = scipy.sparse.csr_array((chances, (self._games, self._who)))
        self._precision = scipy.sparse.diags_array(self._expected + spread**-2) - by_game.T @ by_game
        slope, scaling = self.wins - self._expected - self.strengths / spread**2, 1 / (self._own + spread**-2)
        step = scipy.sparse.linalg.cg(self._precision, slope, M=scipy.sparse.diags_array(scaling))[0]
        self.strengths += step / max(1.0, np.abs(step).max())
        return float(np.abs(step).max())

    def known(self) -> Floats:
        """Returns the share of the variance of each player's lead over the mean that the games remove."""
        prior, count = self._spread**2, self._count
        if count <= _MOST_INVERTED:
            variances = np.diag(np.linalg.inv(self._precision.toarray()))
            return np.asarray(np.maximum(1 - (variances - prior / count) / (prior - prior / count), 1e-9))
        # This allows for the doubt about each opponent, and about the level of players who meet only each other.
        own = self._precision.diagonal()
        circles = scipy.sparse.csgraph.connected_components(self._precision, directed=False)[1]
        through_opponents = 1 / (2 * own - self._precision.power(2) @ (1 / own))
        sizes = np.bincount(circles)[circles]
        return np.asarray(
            np.maximum(1 - np.maximum(through_opponents, (1 - 1 / sizes) / own + prior / sizes) / prior, 1e-9)
        )

    def bounds(self, unfinished: Floats) -> tuple[Floats, Floats]:
        """Returns each player's Clopper–Pearson bounds as strengths, stretched by the doubt about the opponents."""
        known, centred, logit = self.known(), 1 - 1 / self._count, scipy.special.logit
        precision = known / (1 - known) / (self._spread**2 * centred)  # From the games alone.
        usual, seen = self._expected / self.games, logit((self.wins + 0.5) / (self.games + 1))
        evenness = self.games * usual * (1 - usual)
        middle = self.strengths + (seen - logit(usual)) * evenness / (precision * centred)
        ends = bounds_with_unknown(self.wins, self.games, unfinished)
        low, high = (middle + (logit(end) - seen) * np.sqrt(evenness / precision) for end in ends)
        return low, high


def rate_players(seated: Ints, shares: Floats, unfinished: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns each player's Elo over the mean player, and its bounds. Without a finished game they are NaN.

    `seated` has the players of finished games by game and seat, or -1, and `shares` their shares of the win.
    `unfinished` counts each player's other games, which the bounds take as all lost or all won.
    """
    found, rated = np.full((3, len(unfinished)), np.nan), np.unique(seated[seated >= 0])
    if len(rated) > 1:
        fit, spread = _Fit(np.where(seated >= 0, np.searchsorted(rated, seated), -1), shares, len(rated)), _USUAL_SPREAD
        for _ in range(100):
            moved, before = fit.step(spread), spread
            squares, known = (fit.strengths**2).sum(), fit.known().sum() * (1 - 1 / len(rated))
            spread = np.sqrt((squares + _ITS_WEIGHT * _USUAL_SPREAD**2) / (known + _ITS_WEIGHT))  # MacKay's update.
            if max(moved, abs(spread / before - 1)) < 1e-3:
                break
        strengths, (low, high) = fit.strengths.copy(), fit.bounds(unfinished[rated])
        # Few games, or games between equals, hide the true spread. So the bounds also hold for a wider one.
        for _ in range(100):
            if fit.step(max(2 * spread, _WIDE_SPREAD)) < 1e-3:
                break
        wide_low, wide_high = fit.bounds(unfinished[rated])
        found[:, rated] = strengths, np.min([strengths, low, wide_low], 0), np.max([strengths, high, wide_high], 0)
    return ELO * found[0], ELO * found[1], ELO * found[2]
