"""Opens a run folder as the results of its kind."""

import logging
import os
from pathlib import Path

from rummysim.results.kinds.compare import Comparison
from rummysim.results.kinds.sweep import Sweep
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.kinds.tune import Tuning
from rummysim.results.run import Run
from rummysim.store.folder import RunFolder
from rummysim.store.manifest import MANIFEST

log = logging.getLogger("rummysim")

_KINDS: dict[str, type[Run]] = {
    "simulate": Run,
    "tournament": Tournament,
    "compare": Comparison,
    "sweep": Sweep,
    "tune": Tuning,
}


def open_folder(path: str | os.PathLike[str]) -> RunFolder:
    given = Path(path).expanduser()
    return RunFolder(given.parent if given.name == MANIFEST else given)


def results_of(folder: RunFolder, *, temporary: bool = False, thorough: bool = False) -> Run:
    return _KINDS[folder.manifest.kind](folder, folder.read(thorough=thorough), temporary=temporary)


def load(path: str | os.PathLike[str]) -> Run:
    """The results in a run folder. None of its code is run."""
    run = results_of(open_folder(path), thorough=True)
    for damage in run.contents.damage:
        log.warning("%s, and is left out.", damage)
    if not run.complete:
        log.warning("%s is missing games. `rummysim resume` plays them.", run.path)
    return run
