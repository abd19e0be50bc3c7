"""Compares the functions of a file as a bot's host would run them: seeded, and loaded afresh for each game.

This changes `random` for good, so it needs a process of its own, which must have PYTHONHASHSEED=0.
"""

import copy
import functools
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

from benchmarks.compiler.both_modes import Comparison, compare_loaded
from rummysim.jit import seeding


def compare_hosted(module: str, name: str) -> Comparison:
    """A function that takes `me` gets the file's class Me."""
    spec: Any = importlib.util.find_spec(module)

    def load() -> tuple[Callable[..., Any], type | None]:
        start_afresh()
        sys.modules[module] = loaded = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(loaded)
        function = getattr(loaded, name)
        return function, loaded.Me if "me" in function.__code__.co_varnames[:2] else None

    return compare_loaded(load)


def start_afresh() -> None:
    vars(seeding).update({name: copy.copy(value) for name, value in _installed().items()})


@functools.cache
def _installed() -> dict[str, Any]:
    """The state of `seeding` in a host that has loaded nothing yet."""
    seeding.install()
    return {name: copy.copy(getattr(seeding, name)) for name in ("_game", "_numbered")}
