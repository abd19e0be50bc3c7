"""What brings a learned policy back as a bot: the environments' observation and mask, and the move of an action."""

import ctypes
from operator import index
from typing import Any

from rummysim.engine import arrays
from rummysim.engine.actions import ACTION_COUNT, DRAW, THROW, card_at, move_for
from rummysim.engine.cards import Card, as_card
from rummysim.engine.moves import NOTHING, Move, as_move
from rummysim.engine.observations import OBSERVATION_SIZE
from rummysim.engine.state import LAYING
from rummysim.engine.state_machine import fault_of
from rummysim.engine.view import View


def _filled(fill: Any, view: View, size: int) -> Any:
    import numpy as np

    if not isinstance(view, View):
        raise TypeError(f"a view is needed, such as game.view, and not {type(view).__name__}")
    memory = bytearray(size)
    fill(view._state, ctypes.addressof(ctypes.c_char.from_buffer(memory)))
    return np.frombuffer(memory, np.int8)


def observe(view: View) -> Any:
    """The observation that the environments give here: a new NumPy array of `int8`.

    >>> observe(view).shape, int(observe(view)[:52].sum()) == len(view.hand)
    ((1024,), True)
    """
    return _filled(arrays.fill_observation, view, OBSERVATION_SIZE)


def action_mask(view: View) -> Any:
    """A 1 for each action that is legal here, and else a 0: a new NumPy array of `int8`.

    >>> action_mask(view).nonzero()[0].tolist()
    [312, 313]
    """
    return _filled(arrays.fill_mask, view, ACTION_COUNT)


def move_of(view: View, action: int) -> Move | Card:
    """What `draw`, `lay` or `discard` must return for an action. In `lay`, a discard is NOTHING.

    >>> move_of(view, 312)
    draw stock
    """
    action, hand = index(action), view._state
    is_lay = THROW < action // 52 < DRAW
    if not 0 <= action < ACTION_COUNT or fault_of(hand, move_for(hand, action)) or (is_lay and hand.phase != LAYING):
        raise ValueError("that action is not legal here: choose one that action_mask(view) allows")
    if action // 52 != THROW:
        return as_move(move_for(hand, action))
    return NOTHING if hand.phase == LAYING else as_card(card_at(action))
