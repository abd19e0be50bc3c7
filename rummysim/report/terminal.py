"""This module prints text and tables to a terminal or a pipe, and reads none of the text as markup."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rummysim.common.text import printable
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, one_line


def console(*, errors: bool = False) -> Console:
    """Returns a console for stdout, or for stderr with `errors`. Lines written to a pipe are not wrapped."""
    stream = sys.stderr if errors else sys.stdout
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 10_000)


def show_block(out: Console, block: Block) -> None:
    if isinstance(block, Paragraph):
        out.print(one_line(block.text))
    elif isinstance(block, Listing):
        out.print(printable(block.text), soft_wrap=True)
    elif isinstance(block, Grid):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim")
        for place, header in enumerate(block.headers):
            table.add_column(
                Text(one_line(header)), justify="left" if place in block.words else "right", overflow="fold"
            )
        for row in block.rows:
            table.add_row(*(Text(one_line(cell)) for cell in row))
        out.print(table)


def show_in_brief(out: Console, document: Document) -> None:
    for place, line in enumerate(document.verdict):
        out.print(one_line(line), style="" if place else "bold")
    for block in document.in_brief():
        out.print()
        show_block(out, block)
