"""pandas, imported on first use. It takes half a second, and a mistake in the arguments should not wait for it."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):  # Python's import system probes for these.
        raise AttributeError(name)
    return getattr(importlib.import_module("pandas"), name)
