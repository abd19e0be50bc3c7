"""Opens a run folder as the results of its kind."""

import importlib
import logging
import os
from pathlib import Path
from typing import Any, Unpack

from rummysim.common.errors import InputError, quoted
from rummysim.runs.results.run import Run
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import MANIFEST, Manifest, damaged
from rummysim.sandbox.rights import RightsOptions, read_rights
from rummysim.studies import KINDS
from rummysim.studies.study import Study

log = logging.getLogger("rummysim")


def folder_path(path: str | os.PathLike[str]) -> Path:
    """A run may also be named by its manifest."""
    given = Path(path).expanduser()
    return given.parent if given.name == MANIFEST else given


def study_of(manifest: Manifest) -> Study[Any]:
    """Imports the run's kind only now, so that a command loads no other."""
    if manifest.kind not in KINDS:
        raise InputError(f"This run is of the kind {quoted(manifest.kind)}. Upgrade rummysim to read it.")
    study: Study[Any] = importlib.import_module(f"{__package__}.{manifest.kind}.study").STUDY
    return study


def open_folder(path: Path) -> RunFolder:
    """With the settings of its kind checked too."""
    import pydantic

    folder = RunFolder(path)
    if settings := study_of(folder.manifest).settings:
        try:
            settings(**folder.manifest.settings)
            pydantic.TypeAdapter(settings).validate_python(folder.manifest.settings)
        except (TypeError, ValueError):
            raise damaged(path, f"its settings are not those of `{folder.manifest.kind}`") from None
    return folder


def load(path: str | os.PathLike[str], **rights: Unpack[RightsOptions]) -> Run:
    """The results in a run folder. None of its code is run until rows of hands or moves need it.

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
