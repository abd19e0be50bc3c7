"""Compiles a strategy's functions, and all that they call, or says which line stands in the way."""

import ast
import functools
import linecache
import re
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from rummysim.bots import lifting, reach
from rummysim.bots.definition import Decision, Definition
from rummysim.bots.memory import Field, NotCompilableError
from rummysim.bots.memory_type import memory_type
from rummysim.engine.cards import Card, Cards
from rummysim.engine.moves import STOCK
from rummysim.engine.view import View
from rummysim.native.calls import register_marked
from rummysim.native.compiler import NotPortableError, compile_entries
from rummysim.native.wrappers import INLINE, wrapper_class, wrapper_type

_LONGEST_TUPLE = 32
_OWN_HELPERS = (lifting.sort_by, lifting.look_up, lifting.look_up_or)
_INTERPRETED_ONLY = {"print", "breakpoint", "input", "open", "getattr", "_state", "_at"}
# Numba's complaints, in the words of a bot's author.
_PLAIN_REASONS = {
    r"Cannot unify (.+?) and (.+?) for ": r"one value is sometimes \1 and sometimes \2",
    r"Can't unify return type": "a function returns values of different types",
    r"Untyped global name '(\w+)'": r"the compiler cannot use \1",
    r"Unknown attribute '(\w+)' of type (\w+?)\d*\b": r"the compiler knows no \1 of \2",
    r">>> (.*)": r"the compiler does not know \1",
}
_LOCATION = re.compile(r'File "([^"\n]+)", line (\d+)| at (\S[^\n]*?) \((\d+)\)')


def _place(function: FunctionType, line: int | None = None) -> str:
    return f"{Path(function.__code__.co_filename).name}, line {line or function.__code__.co_firstlineno}"


def _syntax_of(function: FunctionType) -> ast.FunctionDef | None:
    code = function.__code__
    for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename)))):
        if not isinstance(node, ast.FunctionDef) or node.name != code.co_name:
            continue
        if code.co_firstlineno in (node.lineno, *(mark.lineno for mark in node.decorator_list)):
            node.decorator_list, node.args.defaults = [], []
            return node
    return None


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])


class _Translator:
    """Makes twins of a strategy's functions, whose globals are constants and other twins."""

    def __init__(self) -> None:
        self._twins: dict[FunctionType, Any] = {}
        self.files: set[str] = set()
        self.lacks_text = False

    def function(self, original: FunctionType) -> Any:
        if original in self._twins:
            return self._twins[original]
        for step, line in reach.instructions(original):
            uses_name = step.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")
            if uses_name and step.argval in _INTERPRETED_ONLY:
                raise NotCompilableError(f"it uses {step.argval}", _place(original, line))
            if step.opname in ("STORE_GLOBAL", "IMPORT_NAME"):
                what = "changes a global; keep state in Me" if "STORE" in step.opname else "imports in a function"
                raise NotCompilableError(f"it {what}", _place(original, line))
        if original not in _OWN_HELPERS:
            self.files.add(Path(original.__code__.co_filename).name)
        namespace = reach.outer_values(original)
        syntax = _syntax_of(original)
        self.lacks_text |= not linecache.getlines(original.__code__.co_filename)
        if syntax and not any(isinstance(node, ast.Nonlocal) for node in ast.walk(syntax)):
            module = lifting.lift(syntax, namespace, {"Card": Card, "Cards": Cards})
            module.body[0].name += "_"  # type: ignore[attr-defined]
            values, names = dict(namespace), [node.name for node in module.body]  # type: ignore[attr-defined]
            exec(compile(module, original.__code__.co_filename, "exec"), namespace)
        else:
            values, names = dict(namespace), ["_twin"]
            namespace["_twin"] = FunctionType(original.__code__, namespace, closure=original.__closure__)
        namespace[names[0]].__defaults__ = original.__defaults__
        for name in names:
            namespace[name] = numba.njit(boundscheck=True, no_cpython_wrapper=True, **INLINE)(namespace[name])
        self._twins[original] = namespace[names[0]]
        for name, value in values.items():
            namespace[name] = self._value(value, original, ())
        return self._twins[original]

    def _value(self, value: Any, user: FunctionType, within: tuple[ModuleType, ...]) -> Any:
        value = getattr(value, "py_func", value)
        if isinstance(value, np.ndarray):
            return np.ascontiguousarray(value)
        if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
            return _frozen(value)
        if id(value) in reach.PUBLIC or reach.is_library(value) or not _is_code(value):
            return value
        if isinstance(value, ModuleType):
            twin = ModuleType(f"{value.__name__}_{id(user)}")
            for name, member in reach.members_used(value, reach.names_in(user)).items():
                if not any(member is outer for outer in (value, *within)):
                    setattr(twin, name, self._value(member, user, (value, *within)))
            return twin
        home = value.__module__ or ""
        if home.startswith("rummysim.") and not home.startswith("rummysim.bundled") and value not in _OWN_HELPERS:
            raise NotCompilableError(f"{value.__name__} is not part of rummysim.bot", _place(user))
        return self.function(value)


def _is_code(value: Any) -> bool:
    return isinstance(value, FunctionType | ModuleType)


def _frozen(items: Any) -> Any:
    """A global list as a constant that a variable can index: its numbers all of one type."""
    parts = [_frozen(item) if isinstance(item, list | tuple) else item for item in items]
    kinds = {type(part) for part in parts}
    if kinds == {int, float} and (isinstance(items, list) or len(parts) > 4):
        parts, kinds = [float(part) for part in parts], {float}
    if len(parts) > _LONGEST_TUPLE and kinds in ({int}, {float}, {bool}):
        return np.array(parts)
    return tuple(parts)


def _answer(result: Any, wanted: Any) -> int:
    raise NotImplementedError("exists only in compiled code")


@overload(_answer, jit_options=INLINE)
def _compiled_answer(result, wanted):  # type: ignore[no-untyped-def]
    if wrapper_class(result) is not wanted.cls:
        return None
    return (lambda result, wanted: result._mask) if wanted.cls is Card else lambda result, wanted: result._code


def _entry(name: str, decision: Decision, twin: Any) -> Callable[..., int]:
    """The function that the engine calls, with the view and the memory, for a card's mask or a move's code."""
    example = Card("As") if name == "discard" else STOCK
    if decision.arguments == ("view",):
        return lambda view, me: _answer(twin(view), example)
    if decision.arguments == ("view", "me"):
        return lambda view, me: _answer(twin(view, me), example)
    return lambda view, me: _answer(twin(me, view), example)


def _explain(error: Exception, files: set[str]) -> NotCompilableError:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = [(Path(a or c).name, b or d) for a, b, c, d in _LOCATION.findall(text)]
    if loc := getattr(error, "loc", None):
        places.append((Path(loc.filename).name, loc.line))
    place = next((f"{file}, line {line}" for file, line in places if file in files), "")
    if "_answer" in text and not place:
        return NotCompilableError("a function does not return a move or a card on every path")
    skipped = ("Failed in ", "During:", "File ", "- Resolution failure", "Internal error", "Enable logging")
    lines = [line.strip() for line in text.split("\n") if line.strip() and not line.strip().startswith(skipped)]
    reason = lines[0] if lines else type(error).__name__
    for pattern, plain in _PLAIN_REASONS.items():
        if found := re.search(pattern, text):
            reason = found.expand(plain)
            break
    return NotCompilableError(reason.split(": Cannot determine Numba type")[0][:200], place)


def translate(definition: Definition, fields: tuple[Field, ...], prefix: str) -> bytes:
    """Object code that exports `prefix` + draw, lay and discard, as far as the strategy defines them."""
    translator = _Translator()
    try:
        register_marked()
        members = {
            name: property(translator.function(member.fget).py_func)  # type: ignore[arg-type]
            if isinstance(member, property)
            else translator.function(member).py_func
            for name, member in definition.methods().items()
        }
        arguments = [wrapper_type(View), memory_type(fields, members)]
        entries = {}
        for name, decision in definition.decisions.items():
            if not isinstance(decision.function, FunctionType):
                raise NotCompilableError(f"{name} is not a plain function")
            entries[prefix + name] = (_entry(name, decision, translator.function(decision.function)), arguments)
        return compile_entries(entries)
    except NotCompilableError:
        raise
    except NotPortableError:
        raise NotCompilableError("it uses an array of over 1 MB, or functions that call each other in a ring") from None
    except Exception as error:  # Numba raises many kinds, and all of them mean the same here.
        if translator.lacks_text:
            raise NotCompilableError("Python did not keep its text; put it in a file") from error
        raise _explain(error, translator.files) from error
