"""This module writes reports and draws their figures, for Python and for the `report` command."""

import base64
import dataclasses
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from matplotlib.figure import Figure

from rummysim.common.errors import InputError
from rummysim.common.files import check_writable, explaining, try_writing, write_atomically
from rummysim.report import charts, glossary, several_runs
from rummysim.report.chart_style import Canvas, image_of
from rummysim.report.document import REPORT_SUFFIXES, Document, Picture, Watchable
from rummysim.report.html import page_of, page_of_games
from rummysim.report.markdown import markdown_of
from rummysim.report.one_run import report_of
from rummysim.runs import defaults
from rummysim.runs.options import REPLAYS
from rummysim.runs.results.run import Run
from rummysim.studies.load import load
from rummysim.studies.write_tables import write_tables

RunGiven = Run | str | os.PathLike[str]


def _loaded(given: RunGiven | Iterable[RunGiven]) -> list[Run]:
    runs = [given] if isinstance(given, Run | str | os.PathLike) else list(given)
    if not runs:
        raise InputError("A report needs at least one run.")
    return [run if isinstance(run, Run) else load(run) for run in runs]


def _document(given: RunGiven | Iterable[RunGiven], anchor: str | None, replays: int = 0) -> Document:
    loaded = _loaded(given)
    anchored = [None if anchor is None else run.anchored(anchor) for run in loaded]
    if anchor is not None and not any(anchored):
        raise InputError("Only a tournament has ratings to anchor. Leave --anchor out.")
    return several_runs.document_of([new or old for new, old in zip(anchored, loaded, strict=True)], replays)


def _names(document: Document) -> dict[int, str]:
    """Returns the name of each picture and game by its `id`. With several runs, names carry the run's number."""
    return {
        id(block): prefix + block.name
        for prefix, whole in document.prefixed()
        for block in whole.blocks()
        if isinstance(block, Picture | Watchable)
    }


class _Figures(dict[str, Figure]):
    def _repr_html_(self) -> str:
        images = {name: base64.b64encode(image_of(figure, "png", 100)).decode() for name, figure in self.items()}
        return "".join(
            f'<p><code>{name}</code></p><img alt="{name}" src="data:image/png;base64,{image}">'
            for name, image in images.items()
        )


def figures(runs: RunGiven | Iterable[RunGiven], *, anchor: str | None = None) -> dict[str, Figure]:
    """Returns the matplotlib figures of the report on one run or several, by name.

    >>> "win-rates" in rummysim.figures(rummysim.simulate(["heuristic", "greedy"], 100))
    True
    """
    document = _document(runs, anchor)
    canvas, names = Canvas(document.strategies), _names(document)
    return _Figures({names[id(picture)]: charts.draw(picture, canvas) for picture in document.pictures()})


def _markdown_beside(path: Path, document: Document) -> str:
    folder, canvas, names = (path.with_name(f"{path.stem}-figures"), Canvas(document.strategies), _names(document))

    def link_to(block: Picture | Watchable) -> str:
        if isinstance(block, Picture):
            suffix, content = ".png", image_of(charts.draw(block, canvas), "png")
        else:
            suffix, content = ".html", page_of_games([block.game]).encode(errors="replace")
        folder.mkdir(exist_ok=True)
        write_atomically(file := folder / (names[id(block)] + suffix), content)
        return quote(f"{folder.name}/{file.name}")

    return markdown_of(document, link_to)


def _writable_folder(given: str | os.PathLike[str], what: str) -> Path:
    with explaining(f"write {what} to", folder := Path(given).expanduser()):
        folder.mkdir(parents=True, exist_ok=True)
        try_writing(folder)
    return folder


def _per_entrant(runs: list[Run], out: str | os.PathLike[str], note: list[str]) -> Path:
    from rummysim.studies.write_entrant_pages import write_entrant_pages

    if len(runs) > 1:
        raise InputError("Pages for entrants come from one tournament. Give one run.")
    if Path(out).suffix.lower() in REPORT_SUFFIXES:
        raise InputError("Each entrant gets a page, so give a folder, as in --out pages.")
    pages = report_of(runs[0]).entrant_pages()
    write_entrant_pages(runs[0], pages, folder := _writable_folder(out, "pages"), note)
    return folder


def write_report(
    runs: RunGiven | Iterable[RunGiven],
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    anchor: str | None = None,
    note: str | None = None,
    replays: int = defaults.REPLAYS,
    tables: str | os.PathLike[str] | None = None,
    per_entrant: bool = False,
) -> Path:
    """Writes a report on runs as one .html file, or as .md with a folder of figures, and returns its path.

    `note` is your own text, shown under the title. `replays` is how many of the heaviest losses a reader can watch.
    `tables` is a folder that also gets each table, as CSV and as LaTeX.
    With `per_entrant`, `out` is a folder that gets a page for each entrant of a tournament.

    >>> rummysim.write_report(rummysim.simulate(["heuristic", "greedy"], 100), "duel.html", title="A duel").name
    'duel.html'
    """
    paragraphs = list(filter(None, re.split(r"\n\s*\n", "\n".join(str(note or "").strip().splitlines()))))
    if per_entrant:
        if others := [name for name, given in {"title": title, "anchor": anchor, "tables": tables}.items() if given]:
            raise InputError(f"--{others[0]} is for the report on a whole run. Leave out either it or --per-entrant.")
        return _per_entrant(_loaded(runs), out, paragraphs)
    path = check_writable(out, REPORT_SUFFIXES)
    folder = None if tables is None else _writable_folder(tables, "tables")
    document = glossary.explained(_document(runs, anchor, REPLAYS.read("replays", replays)))
    document = dataclasses.replace(document, title=title or document.title, note=paragraphs)
    with explaining("write", path):
        text = _markdown_beside(path, document) if path.suffix.lower() == ".md" else page_of(document)
        write_atomically(path, text.encode(errors="replace"))
    if folder:
        write_tables(document, folder)
    return path
