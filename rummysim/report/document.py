"""A `Document` is a report's plain content, which the terminal, HTML and Markdown each lay out in their own way."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rummysim.common.text import printable

REPORT_SUFFIXES = (".html", ".md")


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Listing:
    """A `Listing` is text to be shown and copied verbatim, such as a command or a traceback."""

    text: str


@dataclass(frozen=True)
class Position(Listing):
    """A `Position` is a listing of a headline and headed lines, which a page can fit to a narrow screen."""

    headline: str
    lines: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int] = (0,)  # The columns that hold words. The others hold numbers.
    brief: int | None = None  # The most rows that a terminal shows.

    def in_brief(self) -> "list[Grid | Paragraph]":
        if self.brief is None or len(self.rows) <= self.brief:
            return [self]
        note = (
            f"These are the first {self.brief} of {len(self.rows):,} rows. A report has them all, and so does --json."
        )
        return [Grid(self.headers, list(itertools.islice(self.rows, self.brief)), self.words), Paragraph(note)]


@dataclass(frozen=True)
class Picture:
    """A `Picture` describes a chart. `chart` names a function in `charts`, which is imported only for drawing."""

    name: str
    caption: str
    alt: str
    chart: str
    content: Callable[[], dict[str, Any]]


@dataclass(frozen=True)
class Watchable:
    """A `Watchable` is a game that a reader can step through. `game` comes from `viewer_data`."""

    name: str
    heading: str
    game: dict[str, Any]


@dataclass(frozen=True)
class Terms:
    """A `Terms` block defines the terms that the text before it has just introduced."""

    meanings: Sequence[tuple[str, str]]


Block = Paragraph | Listing | Grid | Picture | Watchable | Terms


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    brief: int = 0  # How many of its first blocks a terminal shows.


@dataclass(frozen=True)
class Document:
    title: str
    verdict: list[str]
    sections: list[Section]
    strategies: list[str]  # In the order in which they get their colours.
    parts: list["Document"] = field(default_factory=list)  # One for each run, where there are several.
    note: list[str] = field(default_factory=list)  # The user's own paragraphs.
    verdict_terms: list[Terms] = field(default_factory=list)

    def blocks(self) -> list[Block]:
        own = [block for section in self.sections for block in section.blocks]
        return own + [block for part in self.parts for block in part.blocks()]

    def in_brief(self) -> list[Block]:
        """Returns the blocks that a terminal or a notebook shows."""
        blocks: list[Block] = []
        for section in self.sections:
            for block in section.blocks[: section.brief]:
                blocks += block.in_brief() if isinstance(block, Grid) else [] if isinstance(block, Picture) else [block]
        return blocks

    def prefixed(self) -> list[tuple[str, "Document"]]:
        """Returns the document and its parts, each with what starts the names of its files."""
        return [("", self), *((f"run-{number}-", part) for number, part in enumerate(self.parts, 1))]

    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks() if isinstance(block, Picture)]


def one_line(text: str) -> str:
    return printable(" ".join(text.split("\n")))
