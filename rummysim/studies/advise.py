"""`advise`: the options in a position, each with its chance of winning the game."""

import copy
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rummysim import lazy_pandas as pd
from rummysim.bots.naming import name_strategy
from rummysim.engine.describe import Lines, describe
from rummysim.engine.game_type import game_of
from rummysim.engine.moves import move_text
from rummysim.engine.state import OVER
from rummysim.engine.view import View
from rummysim.errors import InputError
from rummysim.learning.advice import Adviser, Line
from rummysim.learning.move_costs import CostlyMove
from rummysim.learning.trained_bots import CHAMPION, weights_of
from rummysim.records.write import hand_dealt, record_of
from rummysim.studies.position import arguments_for
from rummysim.text import counted, listed

log = logging.getLogger("rummysim")
_MOVES_WORTH_A_COMPILE = 600


def adviser_for(judge: Any, game: str, *, compiled: bool = False) -> Adviser:
    spec = name_strategy(CHAMPION if judge is None else judge)
    if spec.given:
        raise InputError(
            f"A judge is asked for its best, so it takes no parameters, and {spec.label.partition(':')[0]} sets "
            f"{listed(list(spec.given))}. Give the trained bot itself."
        )
    return Adviser(weights_of(spec, game), game, compiled=compiled)


def adviser_for_moves(judge: Any, game: str, moves: int) -> Adviser:
    """One that is quickest for so many."""
    return adviser_for(judge, game, compiled=moves > _MOVES_WORTH_A_COMPILE)


def lines_for(view: View, judge: Any) -> list[Line]:
    if not isinstance(view, View):
        raise InputError(
            f"That is a {type(view).__name__}, and not a view. Give `game.view`, or make one with `position`."
        )
    if view._state.phase == OVER:
        raise InputError("This hand is over, so there is no move to make.")
    if not view.table and (held := min(view.hand_sizes)) < view.rules.hand_size:
        log.warning(
            "A hand has %s and nothing is laid, which no deal of %d leads to. Add the rest, or set the rule hand_size.",
            counted(held, "card"),
            view.rules.hand_size,
        )
    return adviser_for(judge, game_of(view._state).name).lines(view._state)


def rows_of(lines: list[Line]) -> list[dict[str, Any]]:
    return [{"moves": list(map(move_text, line.moves)), "chance": line.chance} for line in lines]


@dataclass(frozen=True)
class WorstMove:
    game: int
    decision: str
    cost: float
    chance: float  # With the best move.
    played: list[str]
    best: list[str]
    position: dict[str, Any]  # The arguments of `position`.
    record: dict[str, Any]  # It stops at the move.
    description: tuple[str, Lines]

    @classmethod
    def of(cls, adviser: Adviser, move: CostlyMove, labels: Sequence[str]) -> "WorstMove":
        record = record_of(referee := copy.copy(move.start), labels, move.earlier)
        if referee.hand_over:
            referee.deal()
            record["hands"].append(hand_dealt(referee))
        chance, hand = adviser.chance(referee.hand), referee.hand
        played, better = (list(map(move_text, moves)) for moves in (move.played, adviser.own_moves(hand)))
        position = arguments_for(hand) | {"rules": referee.rules.unusual()}
        return cls(
            move.game, move.decision, move.cost, chance, played, better, position, record, describe(hand, labels)
        )

    def as_dict(self) -> dict[str, Any]:
        place = {"hand": len(self.record["hands"]) - 1, "move": len(self.record["hands"][-1]["moves"])}
        return {"game": self.game} | place | {key: value for key, value in vars(self).items() if key != "description"}


def advise(view: View, judge: Any = None) -> Any:
    """The options, best first: `moves`, a draw or the rest of the turn, and the `chance` to win the game.

    `judge` is a bot that `train` made, in the champion's place.

    >>> advice = rummysim.advise(rummysim.position("7h 8h 9h Kd", discards="3s Qd", drawn="Kd", rules={"hand_size": 3}))
    >>> advice["moves"][0]
    ['meld 7h 8h 9h', 'discard Kd']
    """
    return pd.DataFrame(rows_of(lines_for(view, judge)))
