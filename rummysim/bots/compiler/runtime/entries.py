"""What the engine calls."""

from typing import Any

from rummysim.bots.compiler.runtime.primitives import bail
from rummysim.engine.cards import Card
from rummysim.engine.moves import Move


def decide(wants_card: bool, function: Any, arguments: Any) -> int:
    answer = function(*arguments)
    if wants_card and isinstance(answer, Card):
        return answer._mask
    if not wants_card and isinstance(answer, Move):
        return answer._code
    bail()


def tell(wants_card: bool, function: Any, arguments: Any) -> int:
    function(*arguments)
    return 0
