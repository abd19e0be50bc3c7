"""This module renders a table as a LaTeX `tabular`, for the package booktabs."""

import re
from collections.abc import Sequence

from rummysim.report.document import Grid, one_line
from rummysim.report.line_breaks import pieces

_LONGEST_UNWRAPPED, _WRAPPED_WIDTH = 30, 0.7  # In letters; and in lines, for all the wrapped columns together.
_NAMED = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "`": "textasciigrave",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_ESCAPES = str.maketrans(
    {letter: f"\\{name}{{}}" for letter, name in _NAMED.items()}
    | {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[*"}  # The end of the row before would take these as its options.
    | {'"': r"\texttt{\char34}"}
)


def _words(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))


def _cell(text: str, is_words: bool, wraps: bool) -> str:
    if wraps:
        return r"\allowbreak{}".join(map(_words, pieces(text))).replace(r" \allowbreak{}", " ")
    return _words(text) if is_words else re.sub(r"(?<![\w}])-(?=\d)", "$-$", _words(text))


def tabular_of(grid: Grid) -> str:
    rows, columns = [list(map(one_line, row)) for row in grid.rows], range(len(grid.headers))
    wrapped = [place for place in grid.words if any(len(row[place]) > _LONGEST_UNWRAPPED for row in rows)]
    paragraph = rf"p{{{_WRAPPED_WIDTH / max(len(wrapped), 2):.2f}\linewidth}}"
    kinds = "".join(paragraph if place in wrapped else "l" if place in grid.words else "r" for place in columns)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(_cell(cell, p in grid.words, p in wrapped) for p, cell in enumerate(cells)) + r" \\"

    head = [line(list(map(one_line, grid.headers))), r"\midrule"] if any(grid.headers) else []
    body = [r"\toprule", *head, *map(line, rows), r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{kinds}}}", *body, r"\end{tabular}", ""])
