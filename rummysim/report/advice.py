"""These documents show the options in a position, and what a player's decisions cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummysim.bot_api.view import View
from rummysim.common.text import counted
from rummysim.engine.describe import as_text, describe
from rummysim.engine.game_type import GameType
from rummysim.engine.moves import move_text
from rummysim.learning.advice import Line
from rummysim.learning.move_costs import MISTAKE, Costs
from rummysim.learning.worth import Worth
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, Section
from rummysim.report.number_format import Unit
from rummysim.runs.results.run import bounds_of, known
from rummysim.stats.intervals import Estimate, mean_of
from rummysim.tools.advise import WorstMove, worth_in

_POINTS = Unit(100)


def _text(moves: Sequence[int]) -> str:
    return ", ".join(map(move_text, moves))


def document_of(view: View, lines: list[Line], most: int) -> Document:
    best, worth = lines[0], worth_in(view)
    rows = [
        [
            _text(line.moves),
            worth.text(line.chance),
            "" if line is best else f"{worth.points(best.chance - line.chance):.1f}",
        ]
        for line in lines[:most]
    ]
    blocks: list[Block] = [
        Listing(as_text(*describe(view._state))),
        Grid(["option", worth.key, "cost in points"], rows),
    ]
    if len(lines) > most:
        blocks.append(Paragraph(f"--count shows more: there are {len(lines)} options."))
    verdict = f"Best: {_text(best.moves)}, with {worth.in_words(best.chance)}."
    return Document("Advice", [verdict], [Section("Options", blocks, len(blocks))], [])


def cost_a_game(costs: Costs, worth: Worth) -> Estimate:
    board = np.unique(costs.boards, return_inverse=True)[1]
    totals = np.bincount(board, [worth.cost(sum(game.values())) for game in costs.by_game])
    return mean_of(totals.astype(float), np.bincount(board).astype(float), len(totals)).within(0, None)


def _by_kind(game: GameType, costs: Costs, worth: Worth) -> dict[str, dict[str, Any]]:
    return {
        kind: {
            "decisions": costs.decisions[kind],
            "mistakes": costs.mistakes[kind],
            "cost": worth.cost(sum(one.get(kind, 0.0) for one in costs.by_game)) / len(costs.by_game),
        }
        for kind in game.decisions
    }


def costs_dict(game: GameType, costs: Costs, worst: list[WorstMove], worth: Worth) -> dict[str, Any]:
    total = cost_a_game(costs, worth)
    return {
        "cost": {"value": known(total.value), "ci95": bounds_of(total)},
        "by_decision": _by_kind(game, costs, worth),
        "worst": [move.as_dict(worth) for move in worst],
    }


def costs_document(
    game: GameType, label: str, judge: str, costs: Costs, worst: list[WorstMove], worth: Worth
) -> Document:
    unit, what = (Unit(1), "expected score") if worth.span else (_POINTS, "winning chance")
    verdict = [
        f"{label}'s decisions cost {unit.in_words(cost_a_game(costs, worth), f'points of {what} a game')}, "
        f"in {counted(len(costs.by_game), 'game')}.",
        f"A cost is the {what.split()[1]} with {judge}'s move less that with the move played, "
        f"if all then play like {judge}.",
    ]
    rows = [
        [kind, f"{(1 if worth.span else 100) * of['cost']:.1f}", f"{of['decisions']:,}", f"{of['mistakes']:,}"]
        for kind, of in _by_kind(game, costs, worth).items()
    ]
    blocks: list[Block] = [
        Grid(["decision", "cost a game", "times", f"cost {worth.points(MISTAKE):.3g} points or more"], rows)
    ]
    for move in worst:
        headline, lines = move.description
        lines = [*lines, ("played", f"{', '.join(move.played)}: {worth.text(move.chance - move.cost)}")]
        lines.append(("better", f"{', '.join(move.best)}: {worth.text(move.chance)}"))
        blocks.append(
            Listing(as_text(f"{worth.points(move.cost):.1f} points lost in game {move.game}. {headline}", lines))
        )
    return Document("Review", verdict, [Section("Costs", blocks, len(blocks))], [label])
