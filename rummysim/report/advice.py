"""This document shows the options in a position."""

from collections.abc import Sequence

from rummysim.bot_api.view import View
from rummysim.engine.describe import as_text, describe
from rummysim.engine.moves import move_text
from rummysim.learning.advice import Line
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, Section
from rummysim.tools.advise import worth_in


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
