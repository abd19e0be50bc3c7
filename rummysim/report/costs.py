"""This document shows what a player's decisions cost: by kind, by pattern, and move by move."""

from typing import Any

import numpy as np

from rummysim.common.text import counted
from rummysim.engine.describe import as_text
from rummysim.engine.game_type import GameType
from rummysim.learning.move_costs import MISTAKE, Costs
from rummysim.learning.worth import Worth
from rummysim.report.document import Block, Document, Grid, Paragraph, Position, Section
from rummysim.report.number_format import Unit
from rummysim.runs.results.run import bounds_of, estimate_dict, known
from rummysim.stats.intervals import Estimate, mean_of
from rummysim.tools.advise import WorstMove
from rummysim.tools.review import Reviewed

_MOST_PATTERNS = 6


def cost_a_game(costs: Costs, worth: Worth, pattern: str | None = None) -> Estimate:
    """Returns the cost of all decisions, or of those in one pattern."""
    board, lost = np.unique(costs.boards, return_inverse=True)[1], [sum(game.values()) for game in costs.by_game]
    if pattern:
        lost = [costs.patterns[pattern].by_game.get(game, 0.0) for game in range(len(lost))]
    totals = np.bincount(board, list(map(worth.cost, lost)))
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


def _by_pattern(found: Reviewed) -> dict[str, Estimate]:
    """Returns each pattern's cost a game, the costliest first."""
    costs = {name: cost_a_game(found.costs, found.worth, name) for name in found.costs.patterns}
    return dict(sorted(costs.items(), key=lambda item: -item[1].value))


def as_dict(game: GameType, found: Reviewed) -> dict[str, Any]:
    costs, worth = found.costs, found.worth
    patterns = [
        {"pattern": name, "cost": known(cost.value), "ci95": bounds_of(cost), "times": costs.patterns[name].times}
        | {"example": found.examples[name].as_dict(worth)}
        for name, cost in _by_pattern(found).items()
    ]
    return {
        "cost": estimate_dict(cost_a_game(costs, worth)),
        "by_decision": _by_kind(game, costs, worth),
        "patterns": patterns,
        "worst": [move.as_dict(worth) for move in found.worst],
    }


def _position(move: WorstMove, worth: Worth, opening: str = "") -> Position:
    headline, lines = move.description
    lines = [*lines, ("played", f"{', '.join(move.played)}: {worth.text(move.chance - move.cost)}")]
    lines.append(("better", f"{', '.join(move.best)}: {worth.text(move.chance)}"))
    headline = f"{opening}{worth.points(move.cost):.1f} points lost in game {move.game}. {headline}"
    return Position(as_text(headline, lines), headline, lines)


def _unit(worth: Worth) -> Unit:
    return Unit(1 if worth.span else 100)


def verdict(label: str, judge: str, found: Reviewed) -> list[str]:
    what, total = "expected score" if found.worth.span else "winning chance", cost_a_game(found.costs, found.worth)
    return [
        f"{label}'s decisions cost {_unit(found.worth).in_words(total, f'points of {what} a game')}, "
        f"in {counted(len(found.costs.by_game), 'game')}.",
        f"A cost is the {what.split()[1]} with {judge}'s move less that with the move played, "
        f"if all then play like {judge}.",
    ]


def blocks_of(found: Reviewed) -> list[Block]:
    """Returns the costliest patterns with an example of each, and then the costliest moves that are not among those."""
    worth, unit, shown = found.worth, _unit(found.worth), list(_by_pattern(found).items())[:_MOST_PATTERNS]
    rows = [
        [name, unit.value(cost), unit.interval(cost), f"{found.costs.patterns[name].times:,}"] for name, cost in shown
    ]
    blocks: list[Block] = [Grid(["pattern", "cost a game", "95% interval", "times"], rows)] if rows else []
    examples = {name: found.examples[name] for name, _ in shown if found.worst}
    blocks += [_position(move, worth, f"It {name}: ") for name, move in examples.items()]
    if others := [move for move in found.worst if move not in examples.values()]:
        blocks += [Paragraph("Its other costliest moves:"), *(_position(move, worth) for move in others)]
    return blocks


def document_of(game: GameType, label: str, judge: str, found: Reviewed) -> Document:
    worth = found.worth
    rows = [
        [kind, f"{_unit(worth).scale * of['cost']:.1f}", f"{of['decisions']:,}", f"{of['mistakes']:,}"]
        for kind, of in _by_kind(game, found.costs, worth).items()
    ]
    kinds = Grid(["decision", "cost a game", "times", f"cost {worth.points(MISTAKE):.3g} points or more"], rows)
    blocks = [kinds, *blocks_of(found)]
    return Document("Review", verdict(label, judge, found), [Section("Costs", blocks, len(blocks))], [label])
