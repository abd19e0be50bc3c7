"""This module implements `print`, logging, and text that is made only for them. Compiled code writes nothing.

The code still does all that could change a move: it runs a bot's own `__str__`, and bails where Python would raise.
"""

import collections
import dataclasses
import enum
import logging
import math
import re
import string
import sys
import traceback
from types import GeneratorType
from typing import Any, NoReturn

import numpy as np

from rummysim.jit.compiler.runtime import sets
from rummysim.jit.compiler.runtime.primitives import (
    Inline,
    Unrolled,
    bail,
    by_kind,
    has_own,
    is_fixed,
    is_known,
    keyword_items,
    refuse,
    replaces,
    special,
    spreads,
    static,
)
from rummysim.jit.decorators import Wrapper

LOG_METHODS = ("debug", "info", "warning", "error", "critical", "exception")
_CONTAINERS = (list, tuple, set, frozenset, collections.deque, *map(type, ({}.keys(), {}.values(), {}.items())))
_PERCENT_CODE = re.compile(r"%[-+ #0]*\d*(?:\.\d+)?[sradifeEgG%]")


def _refuse_use(self: Any, *others: Any) -> NoReturn:
    refuse("text with a format, or of a float or a dictionary, compiles only to be printed; use a tuple or a number")


class Unwritten(Inline):
    """An `Unwritten` is a string whose letters were never worked out. It can be kept, joined to others and printed."""

    _stands_for = str
    _letters = _size = property(_refuse_use)
    __len__ = __hash__ = __eq__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse_use
    __iter__ = __getitem__ = __contains__ = _codes = split = startswith = endswith = _refuse_use

    def __add__(self, other: Any) -> Any:
        return self if isinstance(other, str) else NotImplemented

    def upper(self) -> Any:
        return self

    def strip(self, chars: Any = None, /) -> Any:
        return self.replace("" if chars is None else chars, "")

    def replace(self, old: Any, new: Any, /) -> Any:
        if not isinstance(old, str) or not isinstance(new, str):
            bail()
        return self

    def center(self, width: Any, fillchar: Any = " ", /) -> Any:
        if not isinstance(width, int) or not isinstance(fillchar, str) or len(fillchar) != 1:
            bail()
        return self

    __radd__, lower, title, capitalize = __add__, upper, upper, upper
    lstrip, rstrip, ljust, rjust = strip, strip, center, center


class Caught(Inline):
    """A `Caught` is the exception that `except ... as` binds to a name."""

    __eq__ = __hash__ = _refuse_use

    def __str__(self) -> Any:
        return Unwritten()


def _shown_fields(cls: Any) -> tuple[str, ...]:
    """Returns the names of the fields that a dataclass's generated `repr` shows, at compile time."""
    has_repr = dataclasses.is_dataclass(cls) and cls.__repr__ is not object.__repr__
    owner: Any = next(base for base in cls.__mro__ if "__repr__" in vars(base))
    return tuple(field.name for field in dataclasses.fields(owner) if field.repr) if has_repr else ()


def _is_quiet(thing: Any) -> bool:
    """Returns whether making a constant's text can be skipped safely, at compile time."""
    return thing is None or callable(thing) or isinstance(thing, enum.Enum | np.dtype)


@by_kind
def check_text(value: Any, method: str, sure: bool) -> None:
    """Runs the bot's own code that `method` would reach, or refuses it unless `sure` that Python makes the text."""
    if isinstance(value, Wrapper | np.ndarray | np.generic | range | GeneratorType | Caught):
        return
    if has_own(value, method) or has_own(value, "__repr__"):
        if not sure:
            refuse("{} with a text of its own is logged, or printed within a set; apply str() to it first", value)
        if not isinstance(special(value, method if has_own(value, method) else "__repr__"), str):
            bail()
    elif isinstance(value, str | int | float):
        return
    elif is_fixed(value):
        for place in Unrolled(len(value)):
            check_text(value[place], "__repr__", sure)
    elif is_known(value):
        if not static(_is_quiet, value):
            refuse("the text of {} does not compile; leave it out", value)
    elif isinstance(value, dict):
        for pair in value.most_common() if isinstance(value, collections.Counter) else value.items():
            check_text(pair, "__repr__", sure)
    elif isinstance(value, _CONTAINERS):
        for item in sets.in_any_order(value):
            check_text(item, "__repr__", sure and not isinstance(value, set | frozenset))
    else:
        names = static(_shown_fields, type(value))
        for place in Unrolled(len(names)):
            check_text(getattr(value, names[place]), "__repr__", sure)


def _takes(cls: Any, spec: str) -> bool:
    """Returns whether all values of a class accept a format, at compile time. `c` accepts only some numbers."""
    try:
        format(cls(1), spec)
    except (TypeError, ValueError):
        return False
    return not spec.endswith("c")


@by_kind
def check_format(value: Any, conversion: str, spec: Any) -> None:
    if not is_known(spec):
        refuse("a format within an f-string has a part that varies; write its width as a number")
    if conversion:
        check_text(value, "__str__" if conversion == "s" else "__repr__", True)
        check_format("", "", spec)
    elif has_own(value, "__format__"):
        refuse("__format__ does not compile; use str()")
    elif spec == "":
        check_text(value, "__str__", True)
    elif isinstance(value, enum.Enum) and not isinstance(value, int | float):
        check_format(value, "s", spec)
    elif not isinstance(value, str | int | float | np.generic) or not static(_takes, type(value), spec):
        bail()


def _percent_codes(template: str) -> Any:
    """Returns the letters of a template's % codes, or None if a code is not supported, at compile time."""
    letters = tuple(code[-1] for code in _PERCENT_CODE.findall(template) if code != "%%")
    return None if "%" in letters or "%" in _PERCENT_CODE.sub("", template) else letters


@by_kind
def _check_code(value: Any, letter: str) -> None:
    if letter == "s" or letter == "r" or letter == "a":
        check_text(value, "__str__" if letter == "s" else "__repr__", True)
    elif not isinstance(value, int | float | np.number) or (letter in "di" and not math.isfinite(value)):
        bail()


def with_percent(template: Any, values: Any) -> Unwritten:
    letters = static(_percent_codes, template)
    if letters is None or not is_fixed(values):
        refuse("this use of % does not compile; use an f-string")
    if len(letters) != len(values):
        bail()
    for place in Unrolled(len(values)):
        _check_code(values[place], letters[place])
    return Unwritten()


def _braces(template: str, count: int, *names: str) -> Any:
    """Returns each field's argument, conversion and format, or None unless all fields are simple, at compile time."""
    found = [part[1:] for part in string.Formatter().parse(template) if part[1] is not None]
    automatic = [name for name, _, _ in found if not name]
    places = {name: count + place for place, name in enumerate(names)}
    places |= {} if automatic else {str(place): place for place in range(count)}
    if len(automatic) > count or len(found) > 8:
        return None
    numbers = iter(range(count))
    fields = tuple((places.get(name) if name else next(numbers), how or "", spec or "") for name, spec, how in found)
    return None if any(place is None or how not in "sra" or "{" in spec for place, how, spec in fields) else fields


def with_braces(template: Any, values: Any, named: Any) -> Unwritten:
    pairs, count = keyword_items(named), len(values)
    names: Any = ()
    for place in Unrolled(len(pairs)):
        names, values = (*names, pairs[place][0]), (*values, pairs[place][1])
    fields = static(_braces, template, count, *names)
    if fields is None:
        refuse("this use of .format does not compile; use an f-string")
    for place in Unrolled(len(fields)):
        check_format(values[fields[place][0]], fields[place][1], fields[place][2])
    return Unwritten()


def is_console(file: Any) -> bool:
    """Returns whether `file` means standard output or standard error, at compile time."""
    return any(file is one for one in (None, sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__))


@by_kind
def _check_options(sep: Any, end: Any, file: Any, flush: Any) -> None:
    if not is_known(file) or not static(is_console, file):
        refuse("it prints to a file; print to the screen, or take that out")
    if not (isinstance(sep, str | None) and isinstance(end, str | None) and isinstance(flush, int)):
        bail()


@replaces(print)
def show(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    _check_options(sep, end, file, flush)
    for place in Unrolled(len(values)):
        check_text(values[place], "__str__", True)


class _Count(Inline):
    """A `_Count` stands for the number of letters that `write` returns, which cannot be used."""

    __bool__ = __eq__ = __hash__ = _refuse_use


def _write(text: Any, /) -> _Count:
    if not isinstance(text, str):
        bail()
    return _Count()


CONSOLE_METHODS = {"write": _write, "flush": lambda: None}


@spreads(print)
def show_all(values: Any, /, *, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    _check_options(sep, end, file, flush)
    for value in [*values]:
        check_text(value, "__str__", True)


@replaces(*(getattr(logging, name) for name in LOG_METHODS))
def log(msg: Any, *values: Any, exc_info: Any = None, stack_info: Any = None, stacklevel: Any = 1) -> None:
    """Checks a log call's values. Python makes their text only at some levels, and does not raise if that fails."""
    check_text(msg, "__str__", False)
    for place in Unrolled(len(values)):
        check_text(values[place], "__str__", False)


@replaces(*(getattr(logging.Logger, name) for name in LOG_METHODS))
def log_to(logger: Any, /, *values: Any, **options: Any) -> None:
    log(*values, **options)


@replaces(logging.log)
def log_at(level: Any, /, *values: Any, **options: Any) -> None:
    if not isinstance(level, int):
        bail()
    log(*values, **options)


@replaces(logging.Logger.log)
def log_to_at(logger: Any, /, *values: Any, **options: Any) -> None:
    log_at(*values, **options)


@replaces(traceback.print_exc)
def show_traceback() -> None:
    pass


@replaces(logging.getLogger)
def logger_named(name: Any = None) -> Any:
    return static(logging.getLogger, name)


def joined(first: Any, others: Any) -> Any:
    return [*first, *others]


SHOWING = (show, log, log_to, log_at, log_to_at)
