"""This module writes each table of a report as CSV and as LaTeX."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rummysim.common.files import explaining, write_atomically
from rummysim.report.columns import columns_of
from rummysim.report.document import Document, Grid
from rummysim.report.latex import tabular_of
from rummysim.studies.export import inert_texts

_LONGEST_NAME = 100


def _named_grids(document: Document) -> Iterator[tuple[str, Grid]]:
    """Yields each table under the title of its section. Later tables of that name are numbered from 2."""
    seen = Counter[str]()
    for prefix, whole in document.prefixed():
        for section in whole.sections:
            name = prefix + "-".join(re.findall("[a-z0-9]+", section.title.lower()))[:_LONGEST_NAME]
            for grid in (block for block in section.blocks if isinstance(block, Grid)):
                seen[name] += 1
                yield name + f"-{seen[name]}" * (seen[name] > 1), grid


def _csv_of(grid: Grid) -> str:
    rows = list(zip(*([name, *data] for name, data in columns_of(grid)), strict=True))
    inert = iter(inert_texts([cell for row in rows for cell in row if isinstance(cell, str)]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([next(inert) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def write_tables(document: Document, folder: Path) -> None:
    with explaining("write", folder):
        for name, grid in _named_grids(document):
            for suffix, text in ((".csv", _csv_of(grid)), (".tex", tabular_of(grid))):
                write_atomically(folder / (name + suffix), text.encode(errors="replace"))
