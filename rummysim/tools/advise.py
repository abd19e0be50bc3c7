"""`advise` lists the options in a position, each with its chance of winning the game."""

import copy
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummysim.bot_api.view import View, rules_in_play
from rummysim.common import lazy_pandas as pd
from rummysim.common.errors import InputError
from rummysim.common.text import counted, listed
from rummysim.engine.describe import Lines, describe
from rummysim.engine.game_type import GameType, game_of
from rummysim.engine.moves import move_text
from rummysim.engine.state import OVER
from rummysim.learning.advice import Advice, Adviser, Line
from rummysim.learning.move_costs import CostlyMove
from rummysim.learning.trained_bots import CHAMPION, weights_of
from rummysim.learning.worth import Worth
from rummysim.records.write import hand_dealt, record_of
from rummysim.runs.naming import for_game, name_strategy
from rummysim.tools.position import arguments_for

log = logging.getLogger("rummysim")
_one_at_a_time = threading.Lock()
_advisers: dict[tuple[str, str, str], tuple[dict[Path, int | None], Adviser]] = {}


def adviser_for(judge: Any, game: GameType) -> Adviser:
    spec = name_strategy(CHAMPION if judge is None else judge)
    if spec.given:
        raise InputError(
            f"A judge is asked for its best, so it takes no parameters, and {spec.label.partition(':')[0]} sets "
            f"{listed(list(spec.given))}. Give the trained bot itself."
        )
    return Adviser(weights_of(spec, game.name), game)


def _kept_adviser(judge: Any, game: GameType) -> Adviser:
    """Returns the judge's adviser, cached until its files change: reading them takes far longer than advising."""
    key = str(judge), os.getcwd(), game.engine
    if key not in _advisers or _stamps(_advisers[key][0]) != _advisers[key][0]:
        spec = for_game(name_strategy(CHAMPION if judge is None else judge), game.name)
        paths = [*(spec.source.home / name for name in spec.source.files), *filter(None, [spec.path])]
        _advisers[key] = _stamps(paths), adviser_for(spec, game)
    return _advisers[key][1]


def _stamps(paths: Iterable[Path]) -> dict[Path, int | None]:
    return {path: path.stat().st_mtime_ns if path.exists() else None for path in paths}


def lines_for(view: View, judge: Any) -> list[Line]:
    if not isinstance(view, View):
        raise InputError(
            f"That is a {type(view).__name__}, and not a view. Give `game.view`, or make one with `position`."
        )
    if view._state.phase == OVER:
        raise InputError("This hand is over, so there is no move to make.")
    if (
        not view.table
        and (held := min(size for size in view.hand_sizes if size or view.knocker >= 0)) < view.rules.hand_size
    ):
        log.warning(
            "A hand has %s and nothing is laid, which no deal of %d leads to. Add the rest%s.",
            counted(held, "card"),
            view.rules.hand_size,
            "" if view.rules.indian else ", or set the rule hand_size",
        )
    with _one_at_a_time:
        return Advice(_kept_adviser(judge, game_of(view._state)), view._state).lines()


def worth_in(view: View) -> Worth:
    return Worth.of(rules_in_play(view.rules), view.players)


def rows_of(view: View, lines: list[Line]) -> list[dict[str, Any]]:
    worth = worth_in(view)
    return [{"moves": list(map(move_text, line.moves)), worth.key: worth.figure(line.chance)} for line in lines]


@dataclass(frozen=True)
class WorstMove:
    game: int
    decision: str
    cost: float
    chance: float  # The chance of winning with the best move.
    played: list[str]
    best: list[str]
    position: dict[str, Any]  # The arguments of `position`.
    record: dict[str, Any]  # The game's record, up to this move.
    description: tuple[str, Lines]

    @classmethod
    def of(cls, adviser: Adviser, move: CostlyMove, labels: Sequence[str]) -> "WorstMove":
        record = record_of(referee := copy.copy(move.start), labels, move.moves[: move.index])
        if referee.hand_over:
            referee.deal()
            record["hands"].append(hand_dealt(referee))
        advice = Advice(adviser, hand := referee.hand)
        (chance,) = advice.chances()
        played, better = (list(map(move_text, moves)) for moves in (move.played, advice.own))
        position = arguments_for(hand) | {"rules": referee.rules.unusual()}
        return cls(
            move.game, move.decision, move.cost, chance, played, better, position, record, describe(hand, labels)
        )

    def as_dict(self, worth: Worth) -> dict[str, Any]:
        place = {"hand": len(self.record["hands"]) - 1, "move": len(self.record["hands"][-1]["moves"])}
        rest = {key: value for key, value in vars(self).items() if key not in ("description", "chance")}
        return (
            {"game": self.game} | place | rest | {"cost": worth.cost(self.cost), worth.key: worth.figure(self.chance)}
        )


def advise(view: View, judge: Any = None) -> Any:
    """Returns a DataFrame of the options in a position, best first, each with its `chance` of winning the game.

    The column `moves` holds a draw or the rest of the turn. `judge` is a bot from `train` that replaces the champion.
    Under `match=points` the column `points` has the expected score, in the place of `chance`.

    >>> advice = rummysim.advise(rummysim.position("7h 8h 9h Kd", discards="3s Qd", drawn="Kd", rules={"hand_size": 3}))
    >>> advice["moves"][0]
    ['meld 7h 8h 9h', 'discard Kd']
    """
    return pd.DataFrame(rows_of(view, lines_for(view, judge)))
