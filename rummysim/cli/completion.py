"""This module chooses the shell completions of an argument or option by its metavar."""

import glob
import os
import re
from collections.abc import Callable

from rummysim.games.presets import PRESETS

_STRATEGY = re.compile(r"\b(A|B|C|BOT|ENTRANT)\b(?!:)")
_CHOICES = re.compile(r"[a-z\d]+(\|[a-z\d]+)+")


def _names_and_files(names: list[str], start: str, suffixes: tuple[str, ...]) -> list[str]:
    """Returns the matching names and paths. A shell completes paths itself only when it is offered nothing."""
    if not (matching := [name for name in names if name.startswith(start)]):
        return []
    paths = sorted(glob.glob(f"{glob.escape(start)}*"))
    return matching + [path for path in paths if path.lower().endswith(suffixes) or os.path.isdir(path)]


def _strategies(incomplete: str) -> list[str]:
    from rummysim.runs.naming import bundled_names

    return _names_and_files(bundled_names(), incomplete, (".py", ".toml"))


def _presets(incomplete: str) -> list[str]:
    return _names_and_files(list(PRESETS), incomplete, (".toml",))


def completer_for(metavar: str) -> Callable[[str], list[str]] | None:
    def choices(incomplete: str) -> list[str]:
        return metavar.split("|")

    if _CHOICES.fullmatch(metavar):
        return choices
    if metavar.startswith("PRESET"):
        return _presets
    return _strategies if "|" not in metavar and _STRATEGY.search(metavar) else None
