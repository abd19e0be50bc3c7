"""Opens a run folder as the results of its kind."""

import logging
import os
from pathlib import Path
from typing import Unpack

from rummysim.kinds import module_of
from rummysim.results.run import Run
from rummysim.sandbox.rights import RightsOptions, read_rights
from rummysim.store.folder import RunFolder
from rummysim.store.manifest import MANIFEST, damaged

log = logging.getLogger("rummysim")


def folder_path(path: str | os.PathLike[str]) -> Path:
    """A run may also be named by its manifest."""
    given = Path(path).expanduser()
    return given.parent if given.name == MANIFEST else given


def open_folder(path: Path) -> RunFolder:
    """With the settings of its kind checked too."""
    import pydantic

    folder = RunFolder(path)
    if settings := getattr(module_of(folder.manifest.kind, "results"), "SETTINGS", None):
        try:
            settings(**folder.manifest.settings)
            pydantic.TypeAdapter(settings).validate_python(folder.manifest.settings)
        except (TypeError, ValueError):
            raise damaged(path, f"its settings are not those of `{folder.manifest.kind}`") from None
    return folder


def results_of(folder: RunFolder, *, temporary: bool = False, thorough: bool = False) -> Run:
    results: type[Run] = module_of(folder.manifest.kind, "results").RESULTS
    return results(folder, folder.read(thorough=thorough), temporary=temporary)


def load(path: str | os.PathLike[str], **rights: Unpack[RightsOptions]) -> Run:
    """The results in a run folder. None of its code is run until rows of hands or moves need it.

    >>> played = rummysim.simulate(["heuristic", "greedy"], 100, out="duel")
    >>> rummysim.load("duel").summary.equals(played.summary)
    True
    """
    run = results_of(open_folder(folder_path(path)), thorough=True)
    run.folder.rights = read_rights(rights)
    for damage in run.contents.damage:
        log.warning("%s, and is left out.", damage)
    if not run.complete:
        log.warning("%s is missing games. `rummysim resume` plays them.", run.path)
    return run
