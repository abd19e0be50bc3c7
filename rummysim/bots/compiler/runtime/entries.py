"""What the engine calls."""

from typing import Any

from rummysim.bots.compiler.runtime.primitives import bail
from rummysim.engine.cards import Card
from rummysim.engine.moves import Move


def decide(wanted: Any, function: Any, arguments: Any) -> int:
    answer = function(*arguments)
    if wanted is Card and isinstance(answer, Card):
        return answer._mask
    if wanted is Move and isinstance(answer, Move):
        return answer._code
    bail()


def tell(wanted: Any, function: Any, arguments: Any) -> int:
    function(*arguments)
    return 0
