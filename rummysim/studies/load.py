"""This module opens a run folder and returns the results class of its kind of run."""

import importlib
import logging
import os
from pathlib import Path
from typing import Any, Unpack

from rummysim.common.errors import InputError, quoted
from rummysim.runs.results.run import Run
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import MANIFEST, Manifest, damaged, validator_of
from rummysim.sandbox.rights import RightsOptions, read_rights
from rummysim.studies import KINDS
from rummysim.studies.study import Study

log = logging.getLogger("rummysim")


def folder_path(path: str | os.PathLike[str]) -> Path:
    """Returns the run folder that `path` names. The path may be the folder or its manifest."""
    given = Path(path).expanduser()
    return given.parent if given.name == MANIFEST else given


def study_of(manifest: Manifest) -> Study[Any]:
    """Returns the study of the run's kind. The import is late so that a command loads no other kind."""
    if manifest.kind not in KINDS:
        raise InputError(f"This run is of the kind {quoted(manifest.kind)}. Upgrade rummysim to read it.")
    study: Study[Any] = importlib.import_module(f"{__package__}.{manifest.kind}.study").STUDY
    return study


def open_folder(path: Path) -> RunFolder:
    """Opens a run folder, and checks that its settings are those of its kind of run."""
    folder = RunFolder(path)
    if settings := study_of(folder.manifest).settings:
        try:
            settings(**folder.manifest.settings)
            validator_of(settings)(folder.manifest.settings)
        except (TypeError, ValueError):
            raise damaged(path, f"its settings are not those of `{folder.manifest.kind}`") from None
    return folder


def load(path: str | os.PathLike[str], **rights: Unpack[RightsOptions]) -> Run:
    """Returns the results in a run folder. No strategy's code runs until rows of hands or moves need it.

    >>> played = rummysim.simulate(["heuristic", "greedy"], 100, out="duel")
    >>> rummysim.load("duel").summary.equals(played.summary)
    True
    """
    folder = open_folder(folder_path(path))
    run: Run = study_of(folder.manifest).results_of(folder, thorough=True)
    run.folder.rights = read_rights(rights)
    for damage in run.contents.damage:
        log.warning("%s, and is left out.", damage)
    if not run.complete:
        log.warning("%s is missing games. `rummysim resume` plays them.", run.path)
    return run
