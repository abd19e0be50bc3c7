"""The kinds of run. Each has a module of its name in the `kinds` folder of results, studies, report and cli."""

import importlib
from typing import Any

KINDS = ("simulate", "tournament", "compare", "sweep", "tune", "train")
IMPORTED = "imported"  # Its games were played elsewhere.


def module_of(kind: str, layer: str) -> Any:
    """Imports it on first use, so that a command loads only the kind that it needs."""
    return importlib.import_module(f"rummysim.{layer}.kinds.{kind}")
