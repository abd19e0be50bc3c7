"""A digest of all the data that a bot's code can reach, which shows whether running that code has changed any."""

import hashlib
import pickle
import random
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType, GeneratorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from rummysim.bots.compiler import classes
from rummysim.bots.compiler.frames import Origin


class _StatePickler(pickle.Pickler):
    """Writes the data in a bot's own modules, classes and functions. What it writes is never loaded."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self.hash.update), 4)
        self._seen: set[int] = set()

    def _contents(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType) and classes.origin_of(thing) is Origin.BOT:
            cells = [cell.cell_contents for cell in thing.__closure__ or () if "empty" not in repr(cell)]
            fresh = id(thing.__globals__) not in self._seen
            self._seen.add(id(thing.__globals__))
            return fresh and _public(thing.__globals__), thing.__defaults__, thing.__kwdefaults__, vars(thing), cells
        if isinstance(thing, type) and not classes.is_library_class(thing):
            return thing.__bases__, _public(vars(thing)), vars(thing).get("__init__")
        file = getattr(thing, "__file__", None) if isinstance(thing, ModuleType) else None
        is_own = file and not classes.is_library_file(Path(file)) and not thing.__name__.startswith("rummysim")
        return _public(vars(thing)) if is_own else None

    def reducer_override(self, thing: Any) -> Any:
        if thing is tuple:
            return NotImplemented
        if type(thing) is np.ndarray and thing.flags.c_contiguous and not thing.dtype.hasobject:
            return tuple, (), (thing.shape, zlib.crc32(thing.reshape(-1).view(np.uint8).data))
        if isinstance(thing, GeneratorType) and thing.gi_frame:
            return tuple, (), (thing.gi_frame.f_lasti, dict(thing.gi_frame.f_locals))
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


def state_of(roots: list[Any]) -> bytes:
    """Empty if the data cannot be walked."""
    pickler = _StatePickler()
    try:
        pickler.dump(roots)
    except (RecursionError, RuntimeError):  # It is too deep, or a thread is changing it.
        return b""
    return pickler.hash.digest()


def has_side_effects(memory_class: type, roots: list[Any], new_me: Callable[[], Any]) -> bool:
    """Calls `new_me`. Says whether it changed anything else: compiled bots start each game from one copy of `me`."""
    if not isinstance(memory_class.__init__, FunctionType):  # type: ignore[misc]
        new_me()
        return False
    before = state_of([roots, random.getstate(), np.random.get_state()])
    new_me()
    return state_of([roots, random.getstate(), np.random.get_state()]) != before
