"""Observations and masks of actions, in a compiled bot's own arrays."""

from typing import Any

import numpy as np

from rummysim.bots.compiler.runtime.primitives import convert, replaces, unchecked
from rummysim.engine import policy_tools
from rummysim.engine.actions import ACTION_COUNT, DRAW, fill_legal
from rummysim.engine.observations import NUMBERS, OBSERVATION_SIZE, PLANES, fill_numbers, fill_planes
from rummysim.native.instructions import lowest_bit

_FIRST_NUMBER = 52 * len(PLANES)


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
    planes, numbers = [0] * len(PLANES), [0] * len(NUMBERS)
    fill_planes(view._state, planes)
    fill_numbers(view._state, numbers)
    array = _marked(planes, OBSERVATION_SIZE)
    for place, number in enumerate(numbers):
        array._data[_FIRST_NUMBER + place] = convert(number, np.int8)
    return array


@replaces(policy_tools.action_mask)
def action_mask(view: Any) -> Any:
    legal = [0] * (DRAW + 1)
    fill_legal(view._state, legal)
    return _marked(legal, ACTION_COUNT)
