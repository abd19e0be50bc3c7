"""The table of contents links to a report's headings."""

import re
from collections import Counter
from collections.abc import Iterator

from rummysim.report.document import Document, Section, one_line


def _headings(document: Document) -> Iterator[Document | Section]:
    yield document
    yield from document.sections
    for part in document.parts:
        yield from _headings(part)


class Contents:
    """Anchors are those that GitHub gives to headings, so that Markdown needs no HTML for them."""

    def __init__(self, document: Document) -> None:
        self._anchors, seen = dict[int, str](), Counter[str]()
        for heading in _headings(document):
            name = re.sub(r"[^\w -]", "", one_line(heading.title).strip().lower()).replace(" ", "-")
            self._anchors[id(heading)] = name + f"-{seen[name]}" * bool(seen[name])
            seen[name] += 1

    def anchor(self, heading: Document | Section) -> str:
        return self._anchors[id(heading)]

    def links(self, document: Document) -> list[tuple[str, str]]:
        """Returns the title and the anchor of each of a document's own sections, and of each of its runs."""
        headings: list[Document | Section] = [*document.sections, *document.parts]
        return [(heading.title, self.anchor(heading)) for heading in headings]
