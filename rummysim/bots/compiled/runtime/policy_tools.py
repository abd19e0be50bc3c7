"""These functions make observations, masks of actions and imagined worlds in a compiled bot's own memory."""

from typing import Any

import numpy as np

from rummysim.bot_api import policy_tools, worlds
from rummysim.engine import arrays, seam
from rummysim.engine.copies import bytes_needed
from rummysim.engine.state import hand_at
from rummysim.jit.compiler.runtime.primitives import convert, replaces, scratch, unchecked
from rummysim.jit.instructions import lowest_bit


@unchecked
def _marked(masks: Any, size: int) -> Any:
    array: Any = np.zeros(size, np.int8)
    for plane, cards in enumerate(masks):
        while cards:
            bit = lowest_bit(cards)
            array._data[52 * plane + bit - 3 * (bit >> 4)] = convert(1, np.int8)
            cards &= cards - 1
    return array


@replaces(policy_tools.observe)
def observe(view: Any) -> Any:
    hand = view._state
    planes, numbers = [0] * seam.plane_count(hand), [0] * seam.number_count(hand)
    seam.fill_planes(hand, planes)
    seam.fill_numbers(hand, numbers)
    array = _marked(planes, arrays.observation_size(hand))
    for place, number in enumerate(numbers):
        array._data[52 * len(planes) + place] = convert(number, np.int8)
    return array


@replaces(policy_tools.action_mask)
def action_mask(view: Any) -> Any:
    legal = [0] * arrays.MOST_KINDS_OF_ACTION
    seam.fill_legal(view._state, legal)
    return _marked(legal, seam.action_count(view._state))


@replaces(worlds.room_for_a_copy)
def room_for_a_copy(hand: Any) -> Any:
    return hand_at(scratch(bytes_needed(hand)))
