"""Finds strategies that draw random numbers which no seed of a run controls."""

import dis
import itertools
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rummysim import bot
from rummysim.bots.compiler.syntax_trees import code_objects

_PUBLIC = {id(getattr(bot, name)) for name in bot.__all__}


def _instructions(function: FunctionType) -> Iterator[dis.Instruction]:
    """Those of a function and of the functions inside it."""
    for code in code_objects(function.__code__):
        yield from dis.get_instructions(code)


def _names_in(function: FunctionType) -> list[str]:
    """The global and attribute names that it mentions."""
    return sorted({name for code in code_objects(function.__code__) for name in code.co_names})


def _outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosing variables that a function reads."""
    loaded = {step.argval for step in _instructions(function) if step.opname == "LOAD_GLOBAL"}
    values = {name: function.__globals__[name] for name in sorted(loaded) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def _is_library(value: Any) -> bool:
    """Whether it is part of Python or NumPy."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    top = str(home).partition(".")[0]
    return top == "numpy" or (top in sys.stdlib_module_names and top != "__main__")


def _members_used(module: Any, names: list[str]) -> dict[str, Any]:
    return {name: vars(module)[name] for name in names if name in vars(module)}


def uses_global_randomness(functions: list[Any]) -> bool:
    """Whether they reach `random` or `numpy.random`, which no seed of a run controls."""
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and function not in seen and id(function) not in _PUBLIC:
            seen.add(function)
            names, values = _names_in(function), list(_outer_values(function).values())
            values += [m for v in values if isinstance(v, ModuleType) for m in _members_used(v, names).values()]
            homes = {type(getattr(value, "__self__", None)).__name__ for value in values}
            legacy_numpy = any(value is np for value in values) and _draws_from_numpy(function)
            if homes & {"Random", "RandomState"} or legacy_numpy:
                return True
            waiting += [value for value in values if not _is_library(value)]
    return False


def _draws_from_numpy(function: FunctionType) -> bool:
    steps = [step.argval for step in _instructions(function)]
    known = _outer_values(function)
    return any(isinstance(a, str) and known.get(a) is np and b == "random" for a, b in itertools.pairwise(steps))
