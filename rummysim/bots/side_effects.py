"""A digest of all the data that a bot's code can reach, which shows whether running that code has changed any."""

import functools
import gc
import hashlib
import itertools
import pickle
import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType, GeneratorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from rummysim.bots.compiler import classes
from rummysim.bots.compiler.frames import Origin
from rummysim.native.decorators import Value

_CACHE = type(functools.cache(len))
_MOST_CACHED_WATCHED = 200


class _StatePickler(pickle.Pickler):
    """Writes the data in a bot's own modules, classes and functions. What it writes is never loaded."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self.hash.update), 4)
        self._seen: set[int] = set()
        self.caches: list[Any] = []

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
        if isinstance(thing, _CACHE) and id(thing) not in self._seen:
            self._seen.add(id(thing))
            self.caches.append(thing)
            return tuple, (), (id(thing), thing.__wrapped__)
        if isinstance(thing, _CACHE):
            return tuple, (), (id(thing),)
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


def _results_in(cache: Any) -> list[Any]:
    """Only the garbage collector can look inside: it gives any linked results, then the table, then the rest."""
    parts = gc.get_referents(cache)
    function = next(place for place in reversed(range(len(parts))) if parts[place] is cache.__wrapped__)
    tables = [part for part in parts[function - 1 :] if type(part) is dict and part is not vars(cache)]
    linked = [part for part in parts[:function] if not any(part is table for table in tables)]
    return linked if cache.cache_parameters()["maxsize"] else [result for table in tables for result in table.values()]


def cached_results(caches: list[Any]) -> Iterator[Any]:
    """The first results that can change, of functions under `functools.cache`. To fill such a cache is no state."""
    results = (result for cache in caches for result in _results_in(cache))
    plain = (int, float, str, bytes, tuple, frozenset, type(None), Value)
    changeable = (r for r in itertools.islice(results, 100_000) if not (callable(r) or isinstance(r, plain)))
    return itertools.islice(changeable, _MOST_CACHED_WATCHED)


def state_of(roots: list[Any], caches: list[Any] | None = None) -> bytes:
    """Empty if the data cannot be walked. It adds the cached functions that it meets to `caches`."""
    pickler = _StatePickler()
    try:
        pickler.dump(roots)
    except (RecursionError, RuntimeError):  # It is too deep, or a thread is changing it.
        return b""
    if caches is not None:
        caches += pickler.caches
    return pickler.hash.digest()


def has_side_effects(memory_class: type, roots: list[Any], new_me: Callable[[], Any]) -> bool:
    """Calls `new_me`. Says whether it changed anything else: compiled bots start each game from one copy of `me`."""
    if not isinstance(memory_class.__init__, FunctionType):  # type: ignore[misc]
        new_me()
        return False
    before = state_of([roots, random.getstate(), np.random.get_state()])
    new_me()
    return state_of([roots, random.getstate(), np.random.get_state()]) != before
