"""Reports and figures, for Python and for the `report` command."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from matplotlib.figure import Figure

from rummysim.errors import InputError
from rummysim.files import check_writable, explaining, write_atomically
from rummysim.report import charts, several_runs
from rummysim.report.chart_style import Canvas, image_of
from rummysim.report.document import REPORT_SUFFIXES, Document, Picture
from rummysim.report.html import page_of
from rummysim.report.markdown import markdown_of
from rummysim.results.load import load
from rummysim.results.run import Run

RunGiven = Run | str | os.PathLike[str]


def _document(given: RunGiven | Iterable[RunGiven], anchor: str | None) -> Document:
    runs = [given] if isinstance(given, Run | str | os.PathLike) else list(given)
    if not runs:
        raise InputError("A report needs at least one run.")
    loaded = [run if isinstance(run, Run) else load(run) for run in runs]
    anchored = [None if anchor is None else run.anchored(anchor) for run in loaded]
    if anchor is not None and not any(anchored):
        raise InputError("Only a tournament has ratings to anchor. Leave --anchor out.")
    return several_runs.document_of([new or old for new, old in zip(anchored, loaded, strict=True)])


def _names(document: Document) -> dict[int, str]:
    """By the picture's id. Those of a report's several runs carry the run's number."""
    names = {id(picture): picture.name for picture in document.pictures()}
    for number, part in enumerate(document.parts, 1):
        names |= {id(picture): f"run-{number}-{picture.name}" for picture in part.pictures()}
    return names


def figures(runs: RunGiven | Iterable[RunGiven], *, anchor: str | None = None) -> dict[str, Figure]:
    """The figures of a report, by name.

    >>> "win-rates" in rummysim.figures(rummysim.simulate(["heuristic", "greedy"], 100))
    True
    """
    document = _document(runs, anchor)
    canvas, names = Canvas(document.strategies), _names(document)
    return {names[id(picture)]: charts.draw(picture, canvas) for picture in document.pictures()}


def _markdown_beside(path: Path, document: Document) -> str:
    folder, canvas, names = (path.with_name(f"{path.stem}-figures"), Canvas(document.strategies), _names(document))

    def link_to(picture: Picture) -> str:
        file = folder / f"{names[id(picture)]}.png"
        folder.mkdir(exist_ok=True)
        write_atomically(file, image_of(charts.draw(picture, canvas), "png"))
        return quote(f"{folder.name}/{file.name}")

    return markdown_of(document, link_to)


def write_report(
    runs: RunGiven | Iterable[RunGiven],
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    anchor: str | None = None,
) -> Path:
    """Writes one HTML file, or Markdown with a folder of PNG figures beside it.

    >>> rummysim.write_report(rummysim.simulate(["heuristic", "greedy"], 100), "duel.html", title="A duel").name
    'duel.html'
    """
    path = check_writable(out, REPORT_SUFFIXES)
    document = _document(runs, anchor)
    document = dataclasses.replace(document, title=title or document.title)
    with explaining("write", path):
        text = _markdown_beside(path, document) if path.suffix.lower() == ".md" else page_of(document)
        write_atomically(path, text.encode(errors="replace"))
    return path
