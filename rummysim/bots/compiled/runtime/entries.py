"""The engine calls a compiled bot through these functions, which turn the bot's answer into one word."""

from typing import Any

import numpy as np

from rummysim.bot_api.view import View
from rummysim.engine.cards import Card
from rummysim.engine.moves import KNOCK, PASS, Move, answer_of
from rummysim.jit.compiler.runtime.primitives import bail
from rummysim.jit.instructions import is_one_word, low_word


def decide(wanted: Any, function: Any, arguments: Any) -> int:
    answer = function(*arguments)
    if wanted is Card and isinstance(answer, Card):
        return low_word(answer._mask)
    if wanted is Move and isinstance(answer, Move):
        if is_one_word(answer._code):
            return answer._code
        return answer_of((arguments[0] if isinstance(arguments[0], View) else arguments[1])._state, answer._code)
    if wanted is bool and isinstance(answer, (bool, np.bool_)):
        return KNOCK if answer else PASS
    bail()


def tell(wanted: Any, function: Any, arguments: Any) -> int:
    function(*arguments)
    return 0
