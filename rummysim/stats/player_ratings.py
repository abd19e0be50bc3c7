"""This module rates players from games that nobody planned: many players, few games each, and any table sizes.

The model is Luce's, with strengths from a normal law whose spread is fitted too. That keeps a lucky newcomer's rating
modest. A player's interval does not rest on the law for that player, but only for the opponents.
"""

import numpy as np
import scipy

from rummysim.stats.intervals import Floats, Z, bounds_with_unknown
from rummysim.stats.ratings import ELO, Ints

_USUAL_SPREAD, _ITS_WEIGHT = 200 / ELO, 2  # What is assumed of the spread, as if that many players had shown it.
_NARROWEST_SPREAD, _WIDEST_SPREAD = 20 / ELO, 1500 / ELO
_MOST_INVERTED = 1000


class _Fit:
    def __init__(self, seated: Ints, shares: Floats, count: int) -> None:
        self._games, seats = np.nonzero(seated >= 0)
        self._who, self._count = seated[self._games, seats], count
        self.games, self.wins = self._by_player(np.ones(len(seats))), self._by_player(shares[self._games, seats])
        self.strengths, self.few_games = np.zeros(count), np.quantile(self.games[self._who], 0.25)
        # A circle is a set of players who are linked by games, and meet no others.
        links = scipy.sparse.coo_array(
            (np.ones(len(seats)), (seated.max(axis=1)[self._games], self._who)), (count,) * 2
        )
        circles = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
        self.sizes = np.bincount(circles)[circles]
        self._centred = 1 - 1 / self.sizes

    def _by_player(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._who, values, self._count), np.float64)

    def _step(self, spread: float) -> float:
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

    def solve(self, spread: float) -> None:
        for _ in range(100):
            if self._step(spread) < 1e-3:
                break

    def find_spread(self) -> float:
        """Solves for the spread that the strengths bear out, by MacKay's equation and bisection, and returns it."""
        low, high = _NARROWEST_SPREAD, _WIDEST_SPREAD
        for _ in range(8):
            self.solve(spread := float(np.sqrt(low * high)))
            squares = (self.strengths**2).sum() + _ITS_WEIGHT * _USUAL_SPREAD**2
            is_wider = squares > spread**2 * (self._known() @ self._centred + _ITS_WEIGHT)
            low, high = (spread, high) if is_wider else (low, spread)
        return spread

    def _known(self) -> Floats:
        """Returns the share of the variance of each player's lead over its circle's mean that the games remove."""
        prior, own = self._spread**2, self._precision.diagonal()
        if self._count <= _MOST_INVERTED:
            variances = np.diag(np.linalg.inv(self._precision.toarray())) - prior / self.sizes
        else:  # This allows for the doubt about each opponent, but not about theirs.
            through_opponents = 1 / (2 * own - self._precision.power(2) @ (1 / own)) - prior / self.sizes
            variances = np.maximum(through_opponents, self._centred**2 / own)
        return np.asarray(np.maximum(1 - variances / (prior * self._centred), 1e-9))

    def bounds(self, unfinished: Floats) -> tuple[Floats, Floats]:
        """Returns each player's Clopper–Pearson bounds as strengths, stretched by the doubt about the opponents."""
        known, centred, logit = self._known(), self._centred, scipy.special.logit
        precision = known / (1 - known) / (self._spread**2 * centred)  # From the games alone.
        usual, seen = self._expected / self.games, logit((self.wins + 0.5) / (self.games + 1))
        evenness = self.games * usual * (1 - usual)
        middle = self.strengths + (seen - logit(usual)) * evenness / (precision * centred)
        ends = bounds_with_unknown(self.wins, self.games, unfinished)
        low, high = (middle + (logit(end) - seen) * np.sqrt(evenness / precision) for end in ends)
        # The luckiest of many players is far from its truth, so the law's own interval is covered too.
        reach = Z * self._spread * np.sqrt((1 - known) * centred)
        return np.minimum(low, self.strengths - reach), np.maximum(high, self.strengths + reach)


def rate_players(seated: Ints, shares: Floats, unfinished: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns each player's Elo over the mean player, and its bounds. Without a finished game they are NaN.

    `seated` has the players of finished games by game and seat, or -1, and `shares` their shares of the win.
    `unfinished` counts each player's other games, which the bounds take as all lost or all won.
    """
    found, rated = np.full((3, len(unfinished)), np.nan), np.unique(seated[seated >= 0])
    if len(rated) > 1:
        fit = _Fit(np.where(seated >= 0, np.searchsorted(rated, seated), -1), shares, len(rated))
        spread = fit.find_spread()
        strengths, (low, high) = fit.strengths.copy(), fit.bounds(unfinished[rated])
        # Few games, or games between equals, hide the true spread. So the bounds also hold for as wide a one as
        # players with few games allow.
        fit.solve(max(2 * spread, min(1.25 * _USUAL_SPREAD * np.sqrt(fit.few_games), _WIDEST_SPREAD)))
        wide_low, wide_high = fit.bounds(unfinished[rated])
        level = Z * max(spread, _USUAL_SPREAD) * (1 - fit.sizes / len(rated))  # No game shows how good a circle is.
        below, above = strengths - np.minimum(low, wide_low), np.maximum(high, wide_high) - strengths
        below, above = (np.hypot(reach, level) for reach in (below, above))
        found[:, rated] = strengths, strengths - below, strengths + above
    return ELO * found[0], ELO * found[1], ELO * found[2]
