"""These functions let a learned policy play as a bot, with the environments' observations, masks and actions."""

import ctypes
from collections.abc import Callable
from operator import index
from typing import Any

from rummysim.bot_api.view import View, card_in
from rummysim.engine import arrays, seam
from rummysim.engine.cards import Card
from rummysim.engine.game_type import game_of
from rummysim.engine.masks import ANY_CARD, card_at
from rummysim.engine.moves import DISCARD, KNOCK, NOTHING, OTHER, Move, as_move, kind_of
from rummysim.engine.state import LAYING, Hand


def _filled(fill: Any, view: View, size_of: Callable[[Hand], int]) -> Any:
    import numpy as np

    if not isinstance(view, View):
        raise TypeError(f"a view is needed, such as game.view, and not {type(view).__name__}")
    memory = bytearray(size_of(view._state))
    fill.of(game_of(view._state))(view._state, ctypes.addressof(ctypes.c_char.from_buffer(memory)))
    return np.frombuffer(memory, np.int8)


def observe(view: View) -> Any:
    """Returns the observation that the environments give in this position, as a new NumPy array of `int8`.

    >>> observe(view).shape, int(observe(view)[:52].sum()) == len(view.hand)
    ((1024,), True)
    """
    return _filled(arrays.fill_observation, view, arrays.observation_size)


def action_mask(view: View) -> Any:
    """Returns a new NumPy array of `int8`, with a 1 for each action that is legal now and a 0 for each other action.

    >>> action_mask(view).nonzero()[0].tolist()
    [312, 313]
    """
    return _filled(arrays.fill_mask, view, seam.action_count)


def is_legal_action(hand: Hand, action: int) -> bool:
    legal = [0] * arrays.MOST_KINDS_OF_ACTION
    seam.fill_legal(hand, legal)
    return 0 <= action < seam.action_count(hand) and legal[action // 52] & card_at(action % 52) != 0


def move_of(view: View, action: int) -> Move | Card | bool:
    """Returns what a bot's function must return to play a legal action. In `lay`, a discard becomes NOTHING.

    >>> move_of(view, 312)
    draw stock
    """
    action, hand = index(action), view._state
    if not is_legal_action(hand, action):
        raise ValueError("that action is not legal here: choose one that action_mask(view) allows")
    move = seam.answer_for(hand, action)
    if kind_of(move) == OTHER:
        return move == KNOCK
    if kind_of(move) != DISCARD:
        return as_move(move)
    return NOTHING if hand.phase == LAYING else card_in(hand, move & ANY_CARD)
