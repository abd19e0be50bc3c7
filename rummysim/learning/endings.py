"""This module bounds a line's chance of winning the game, by playing out worlds that fit what the mover knows."""

import ctypes
from collections.abc import Sequence

import numpy as np

from rummysim.engine.copies import small_hand
from rummysim.engine.game_type import game_of
from rummysim.engine.state import MOST_SEATS, Hand, Seat
from rummysim.jit.decorators import pointer_to
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.lookahead import BY_CHOICE, GOES_ON, WORLDS, Ending, Lookahead, Moves, look_ahead
from rummysim.learning.networks import Layers

Bounds = tuple[float, float]


def _endings(judge: Seat, hand: Hand, lines: Sequence[Sequence[int]]) -> np.ndarray:
    listed = (Moves * len(lines))(*(Moves(len(moves), tuple(moves)) for moves in lines))
    endings, room = np.zeros((len(lines), WORLDS), np.dtype(Ending)), [small_hand(hand.rules) for _ in range(2)]
    ahead = Lookahead(judge, *map(ctypes.addressof, room), len(lines), listed, pointer_to(endings, Ending))
    look_ahead.of(game_of(hand))(hand, ahead)
    return endings


def _chances_after(equity: Layers, hand: Hand, endings: np.ndarray) -> np.ndarray:
    after, alike = np.unique(np.column_stack([endings["scores"], endings["next_dealer"]]), axis=0, return_inverse=True)
    standings = np.tile(standing_of(hand, 0, hand.number + 1), (len(after), 1))
    standings[:, : MOST_SEATS + 1] = after
    return np.asarray(equity_at(equity, standings).chances[alike.ravel(), hand.seat])


def bounds_of(equity: Layers, judge: Seat, hand: Hand, lines: Sequence[Sequence[int]]) -> list[Bounds]:
    """Returns a lower and an upper bound on each line's chance. They meet if the hand surely ends in every world.

    A world in which the hand goes on counts as 0 in the lower bound, and as 1 in the upper. An ending that an
    opponent chose also counts as 0 in the lower bound, since the opponent might have done better.
    """
    endings = _endings(judge, hand, lines)
    how = endings["how"]
    if not (ended := how != GOES_ON).any():
        return [(0.0, 1.0)] * len(lines)
    chances = np.zeros(how.shape)
    chances[ended] = _chances_after(equity, hand, endings[ended])
    lows = np.where(how == BY_CHOICE, 0, chances).mean(axis=1)
    highs = np.where(ended, chances, 1).mean(axis=1)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))
