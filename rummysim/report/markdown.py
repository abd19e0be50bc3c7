"""This module renders a report as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence

from rummysim.common.text import printable
from rummysim.report.contents import Contents
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, Picture, Terms, Watchable, one_line

_LinkTo = Callable[[Picture | Watchable], str]
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# An underscore inside a word is no emphasis. A colon or a dot can make a link, and a leading sign a list.
_ACTIVE = re.compile(r"[\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=](?!\d)")


def _plain(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", one_line(text))
    return re.sub("[<>&]", lambda found: _ENTITIES[found[0]], re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _block(block: Block, link_to: _LinkTo) -> str:
    if isinstance(block, Paragraph):
        return _plain(block.text)
    if isinstance(block, Listing):
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text))])
        return f"{fence}text\n{printable(block.text)}\n{fence}"
    if isinstance(block, Grid):
        rule = ["---" if column in block.words else "---:" for column in range(len(block.headers))]
        header, *rows = (_row(list(map(_plain, cells))) for cells in (block.headers, *block.rows))
        return "\n".join([header, _row(rule), *rows])
    if isinstance(block, Terms):
        return "\n>\n".join(f"> **{term}:** {meaning}" for term, meaning in block.meanings)
    if isinstance(block, Watchable):
        return f"[{_plain(block.heading)}]({link_to(block)})"
    return f"![{_plain(block.alt)}]({link_to(block)})\n\n{_plain(block.caption)}"


def _parts(document: Document, link_to: _LinkTo, contents: Contents, level: int) -> Iterator[str]:
    yield f"{'#' * level} {_plain(document.title)}"
    yield from ("\\\n".join(_plain(line.strip()) for line in paragraph.split("\n")) for paragraph in document.note)
    yield f"**{_plain(document.verdict[0])}**"
    yield from map(_plain, document.verdict[1:])
    yield from (_block(terms, link_to) for terms in document.verdict_terms)
    yield "Contents: " + " · ".join(f"[{_plain(title)}](#{anchor})" for title, anchor in contents.links(document))
    for section in document.sections:
        yield f"{'#' * (level + 1)} {_plain(section.title)}"
        yield from (_block(block, link_to) for block in section.blocks)
    for part in document.parts:
        yield from _parts(part, link_to, contents, level + 1)


def markdown_of(document: Document, link_to: _LinkTo) -> str:
    return "\n\n".join(_parts(document, link_to, Contents(document), 1)) + "\n"
