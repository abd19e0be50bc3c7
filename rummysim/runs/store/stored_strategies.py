"""This module takes a strategy out of a run folder, as that run stored it."""

import dataclasses
from pathlib import Path

from rummysim.bots.sources.source import Source
from rummysim.common.errors import InputError
from rummysim.runs.labels import entrants_called
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.source_files import read_source


def stored_strategy(path: Path, name: str) -> tuple[Entrant, Source]:
    """Returns the entrant called `name`, and the run's copy of its files."""
    manifest = RunFolder(path).manifest
    if not manifest.plan.strategies:
        raise InputError(f"{path} holds imported games, and no strategy. Name a run that bots have played.")
    if not manifest.plan.rounds:
        raise InputError(f"The search in {path} has not ended. `rummysim resume {path}` finishes it.")
    entrants = [*manifest.plan.strategies, *manifest.unloaded.values()]
    first, *others = (entrants[place] for place in entrants_called([one.label for one in entrants], name, path))
    if any(other.identity != first.identity for other in others):
        raise InputError(
            f"{first.label} has several sets of parameters in {path}. Take it from a run in which it has just one."
        )
    source = read_source(path, first.source, manifest.sources[first.source], manifest.is_own)
    return first, dataclasses.replace(source, stored_as="", twin=0)
