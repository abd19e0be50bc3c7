"""What a strategy's functions can reach, and a digest of it all: the key under which its code is cached."""

import dis
import inspect
import itertools
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rummysim import bot

PUBLIC = {id(getattr(bot, name)) for name in bot.__all__}


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def instructions(function: FunctionType) -> Iterator[tuple[dis.Instruction, int]]:
    """Each instruction of a function and of those inside it, with its line."""
    for code in _code_objects(function.__code__):
        for instruction in dis.get_instructions(code):
            yield instruction, (instruction.positions and instruction.positions.lineno) or code.co_firstlineno


def names_in(function: FunctionType) -> list[str]:
    """The global and attribute names that it mentions."""
    return sorted({name for code in _code_objects(function.__code__) for name in code.co_names})


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosing variables that a function reads."""
    loaded = {step.argval for step, _ in instructions(function) if step.opname == "LOAD_GLOBAL"}
    values = {name: function.__globals__[name] for name in sorted(loaded) if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def is_library(value: Any) -> bool:
    """Whether it is part of Python or NumPy, which Numba either knows or does not."""
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    top = str(home).partition(".")[0]
    return top == "numpy" or (top in sys.stdlib_module_names and top != "__main__")


def members_used(module: Any, names: list[str]) -> dict[str, Any]:
    return {name: vars(module)[name] for name in names if name in vars(module)}


def describe(value: Any, names: list[str], seen: set[Any]) -> Iterator[bytes]:
    """Bytes that change whenever the compiled form of `value` could. `names` are those of its user."""
    value = getattr(value, "py_func", value)
    if isinstance(value, property):
        value = value.fget
    if isinstance(value, FunctionType | ModuleType) and id(value) not in PUBLIC and not is_library(value):
        mark = (id(value), tuple(names) if isinstance(value, ModuleType) else ())
        if mark in seen:
            yield b"again " + value.__name__.rpartition(".")[2].encode()
            return
        seen.add(mark)
        if isinstance(value, ModuleType):
            yield from describe(members_used(value, names), names, seen)
            return
        for code in _code_objects(value.__code__):
            shape = (Path(code.co_filename).name, code.co_firstlineno, code.co_names, code.co_varnames)
            yield code.co_code + code.co_linetable + code.co_exceptiontable + repr(shape).encode()
            yield from describe([c for c in code.co_consts if not isinstance(c, CodeType)], names, seen)
        yield from describe([outer_values(value), value.__defaults__, value.__kwdefaults__], names_in(value), seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, dict | list | tuple | set | frozenset):
        yield f"{type(value).__name__}{getattr(value, '_fields', '')}{len(value)}".encode()
        items = value.items() if isinstance(value, dict) else value
        for item in sorted(items, key=repr) if isinstance(value, set | frozenset) else items:
            yield from describe(item, names, seen)
    elif callable(value) or inspect.ismodule(value):
        yield f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', type(value))}".encode()
    else:
        yield repr(type(value) if " at 0x" in repr(value) else value).encode(errors="replace")


def uses_global_randomness(functions: list[Any]) -> bool:
    """Whether they reach `random` or `numpy.random`, which no seed of a run controls."""
    waiting, seen = list(functions), set()
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and function not in seen and id(function) not in PUBLIC:
            seen.add(function)
            names, values = names_in(function), list(outer_values(function).values())
            values += [m for v in values if isinstance(v, ModuleType) for m in members_used(v, names).values()]
            homes = {type(getattr(value, "__self__", None)).__name__ for value in values}
            legacy_numpy = any(value is np for value in values) and _draws_from_numpy(function)
            if homes & {"Random", "RandomState"} or legacy_numpy:
                return True
            waiting += [value for value in values if not is_library(value)]
    return False


def _draws_from_numpy(function: FunctionType) -> bool:
    steps = [step.argval for step, _ in instructions(function)]
    known = outer_values(function)
    return any(isinstance(a, str) and known.get(a) is np and b == "random" for a, b in itertools.pairwise(steps))
