"""This module turns a table for readers into columns of data, in which numbers are numbers."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from rummysim.report.document import Grid
from rummysim.report.number_format import NOTHING, Number

Datum = str | Decimal | float | None
_EXACT = re.compile(r"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)(%?)")


def _data_in(cell: str, is_words: bool) -> dict[str, Datum]:
    if isinstance(cell, Number):
        return dict(cell.numbers)
    if not is_words and (exact := _EXACT.fullmatch(cell)):  # Such as a count, whose text is all there is to it.
        return {"value": Decimal(exact[1].replace(",", "")).scaleb(-2 if exact[2] else 0)}
    return {"value": cell} if is_words or cell not in ("", NOTHING) else {}


def _named(headers: Sequence[str], rows: list[list[dict[str, Datum]]]) -> Iterator[tuple[str, list[Datum]]]:
    name, before = "", set[str]()
    for place, header in enumerate(headers):
        parts = {part for row in rows for part in row[place]} or {"value"}
        if "value" in parts or before != {"value"}:  # Otherwise this is the interval of the column before.
            name = header or ("text" if place else "name")
        for part in sorted(parts, key=["value", "low", "high"].index):
            yield name if part == "value" else f"{name} {part}", [row[place].get(part) for row in rows]
        before = parts


def columns_of(grid: Grid) -> list[tuple[str, list[Datum]]]:
    """Returns each column with its name. The ends of an interval get columns of their own."""
    rows = [[_data_in(cell, place in grid.words) for place, cell in enumerate(row)] for row in grid.rows]
    return list(_named(grid.headers, rows))
