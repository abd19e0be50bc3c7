"""Tells whether making `me` changes anything else. Compiled bots start each game from one copy, so it must not."""

import hashlib
import io
import pickle
import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rummysim.bots.compiler import classes
from rummysim.bots.compiler.frames import Origin


class _StatePickler(pickle.Pickler):
    """Writes the data in a bot's own modules, classes and functions. What it writes is never loaded."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, 4)
        self._seen: set[int] = set()

    def _contents(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType) and classes.origin_of(thing) is Origin.BOT:
            cells = [cell.cell_contents for cell in thing.__closure__ or () if "empty" not in repr(cell)]
            return _public(thing.__globals__), thing.__defaults__, thing.__kwdefaults__, vars(thing), cells
        if isinstance(thing, type) and not classes.is_library_class(thing):
            return thing.__bases__, _public(vars(thing)), vars(thing).get("__init__")
        file = getattr(thing, "__file__", None) if isinstance(thing, ModuleType) else None
        is_own = file and not classes.is_library_file(Path(file)) and not thing.__name__.startswith("rummysim")
        return _public(vars(thing)) if is_own else None

    def reducer_override(self, thing: Any) -> Any:
        if thing is tuple:
            return NotImplemented
        if not isinstance(thing, FunctionType | type | ModuleType):
            with suppress(Exception):
                parts = thing.__reduce_ex__(4)
                rest = [list(items or ()) for items in parts[3:5]]
                return tuple, (), (parts[1:3], rest)
        fresh = id(thing) not in self._seen
        self._seen.add(id(thing))
        return tuple, (), (id(thing), self._contents(thing) if fresh else None)


def _public(names: Any) -> dict[str, Any]:
    return {name: value for name, value in names.items() if not name.startswith(("__", "_abc"))}


def _state(roots: list[Any]) -> bytes:
    file = io.BytesIO()
    _StatePickler(file).dump([roots, random.getstate(), np.random.get_state()])
    return hashlib.sha256(file.getbuffer()).digest()


def has_side_effects(memory_class: type, functions: list[Any], new_me: Callable[[], Any]) -> bool:
    """Calls `new_me`. Says whether it changed a global of the functions or the class, or a shared generator."""
    if not isinstance(memory_class.__init__, FunctionType):  # type: ignore[misc]
        new_me()
        return False
    before = _state([memory_class, functions])
    new_me()
    return _state([memory_class, functions]) != before
