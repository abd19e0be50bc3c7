"""This module writes the pages of `report --per-entrant`."""

import dataclasses
import re
from collections.abc import Iterable
from pathlib import Path

from rummysim.common.files import explaining, write_atomically
from rummysim.learning.trained_bots import CHAMPION
from rummysim.report import glossary
from rummysim.report.html import page_of
from rummysim.report.one_run import EntrantPage
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import read_options
from rummysim.runs.progress import showing_progress
from rummysim.runs.results.run import Run
from rummysim.runs.worker_pool import WorkerPool
from rummysim.tools.review import Reviewer

_GAMES, _WORST_MOVES, _LONGEST_NAME = 10, 5, 60


def _file_names(labels: Iterable[str]) -> dict[str, str]:
    """Returns a name for each label that any file system takes, and tells from the others."""
    names: dict[str, str] = {}
    for label in labels:
        stem = re.sub(r"[^\w@=]+", "-", label).strip("-")[:_LONGEST_NAME] or "entrant"
        taken = {name.casefold() for name in names.values()}
        numbered = (f"{stem}{f'-{copy}' * (copy > 1)}.html" for copy in range(1, len(names) + 2))
        names[label] = next(name for name in numbered if name.casefold() not in taken)
    return names


def write_entrant_pages(run: Run, pages: dict[str, EntrantPage], folder: Path, note: list[str]) -> None:
    """Writes each page. The games to review are played again, under the rights with which `run` was loaded."""
    options = dataclasses.replace(read_options({"workers": 1}), rights=run.folder.rights)
    judge, names = name_strategy(CHAMPION), _file_names(pages)
    with WorkerPool(options) as pool, showing_progress(None, 0, len(pages), "pages") as show:
        for done, (label, page) in enumerate(pages.items(), 1):
            reviewer = None if label in run.disqualified else Reviewer(pool, run, label, _GAMES)
            reviewed = reviewer.costs(judge, _WORST_MOVES, progress=False) if reviewer and reviewer.has_games else None
            document = dataclasses.replace(glossary.explained(page(reviewed)), note=note)
            with explaining("write", path := folder / names[label]):
                write_atomically(path, page_of(document).encode(errors="replace"))
            show(done, "")
