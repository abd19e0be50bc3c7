"""This module says what a game's scores count for in points, where higher is always better."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.rules import Rules

_FORFEIT_STAKES = 2


def usual_spread(rules: Rules, players: int) -> int:
    """Returns how far apart the rules suggest that a game's scores may lie. A forfeit's do."""
    return rules.stake * max(_FORFEIT_STAKES, players * rules.zero_sum)


def board_swing(spread: Any, players: int, independent: bool) -> Any:
    """Returns how far one board may move an entrant's mean. On a shared board it holds the lucky cards only in turn."""
    return spread if independent else spread * 2 / players


def margins(scores: NDArray[Any], players: NDArray[Any]) -> NDArray[np.int64]:
    """Returns each score less the others' mean, times the number of others so that it is a whole number."""
    seated = np.arange(scores.shape[1]) < players[:, None]
    scores = np.where(seated, scores, np.int64(0))
    return np.where(seated, players[:, None] * scores - np.einsum("gs->g", scores)[:, None], 0)


def counted_scores(
    scores: NDArray[Any], forfeits: NDArray[Any], players: NDArray[Any], rules: Sequence[Rules], variant: NDArray[Any]
) -> NDArray[Any]:
    """Returns the scores by game and seat, with penalties negated and forfeits charged. `variant` indexes `rules`."""
    signs = np.array([-1 if one.penalty_scoring else 1 for one in rules], np.int32)
    scores = scores * signs[variant, None] if signs.min() < 0 else scores.copy()
    if len(games := np.flatnonzero(forfeits)):
        failed = forfeits[games, None] >> np.arange(scores.shape[1]) & 1
        stakes = np.array([one.stake for one in rules])[variant[games]]
        # A game can be lost by more than the charge, and giving it up must not be the cheaper way.
        played_on = (margins(scores[games], players[games]) * failed).min(axis=1) // (players[games] - 1)
        scores[games] = failed * np.minimum(-_FORFEIT_STAKES * stakes, played_on)[:, None]
    return scores
