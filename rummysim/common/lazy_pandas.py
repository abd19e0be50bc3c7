"""This module imports pandas on first use. The import takes half a second, which should not delay a usage error."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):  # Python's import system probes for these.
        raise AttributeError(name)
    return getattr(importlib.import_module("pandas"), name)
