"""The engine calls a compiled bot through these functions, which turn the bot's answer into one word."""

from typing import Any

import numpy as np

from rummysim.engine.cards import Card
from rummysim.engine.moves import KNOCK, PASS, Move
from rummysim.jit.compiler.runtime.primitives import bail


def decide(wanted: Any, function: Any, arguments: Any) -> int:
    answer = function(*arguments)
    if wanted is Card and isinstance(answer, Card):
        return answer._mask
    if wanted is Move and isinstance(answer, Move):
        return answer._code
    if wanted is bool and isinstance(answer, (bool, np.bool_)):
        return KNOCK if answer else PASS
    bail()


def tell(wanted: Any, function: Any, arguments: Any) -> int:
    function(*arguments)
    return 0
