"""A `Definition` holds the functions, the memory class and the parameters of a Python strategy that has been loaded."""

import copy
import importlib
import inspect
import itertools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from rummysim.bot_api.endings import HOOKS
from rummysim.bots.find_class import (
    DECLARATION,
    decisions_of,
    declared_games,
    names_used,
    near_misses,
    strategy_classes,
)
from rummysim.bots.parameters import Parameter
from rummysim.common.errors import quoted, suggestion
from rummysim.common.text import listed
from rummysim.common.values import Setting
from rummysim.games import FIRST_GAME, GAMES, game_type
from rummysim.jit.compiler.inspecting import attributes_of


class DefinitionError(Exception):
    """The user's code ran, but it does not define a strategy."""


@dataclass(frozen=True)
class Description:
    """A `Description` holds, as plain data, what loading a strategy has shown about it."""

    about: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    near_misses: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()  # The names of its decisions and its hooks.
    games: tuple[str, ...] = tuple(GAMES)
    why_interpreted: str = ""


@dataclass(frozen=True)
class Decision:
    function: Callable[..., Any]
    arguments: tuple[str, ...]  # "view" and perhaps "me", in the order that the function takes them.

    def __call__(self, view: Any, me: Any) -> Any:
        if len(self.arguments) == 1:
            return self.function(view)
        if self.arguments[0] == "view":
            return self.function(view, me)
        return self.function(me, view)


def annotations_of(cls: type) -> dict[str, Any]:
    return {name: hint for base in reversed(cls.__mro__) for name, hint in inspect.get_annotations(base).items()}


def first_sentence(docstring: str | None) -> str:
    """Returns the first line, and as many more lines of the first paragraph as it takes to end a sentence."""
    lines = list(itertools.takewhile(bool, map(str.strip, (docstring or "").strip().split("\n"))))
    last = next((place for place, line in enumerate(lines) if line.endswith((".", "!", "?"))), 0)
    return " ".join(lines[: last + 1])


def _about(holder: Any) -> str:
    """Returns the first sentence of the holder's docstring, or "" if Python generated it, as for a dataclass."""
    text, cls = holder.__doc__, holder if inspect.isclass(holder) else type(holder)
    automatic = not isinstance(text, str) or text == SimpleNamespace.__doc__ or text.startswith(f"{cls.__name__}(")
    return "" if automatic else first_sentence(text)


class Definition:
    def __init__(self, holder: Any, game: str = FIRST_GAME, module: Any = None) -> None:
        """Reads the strategy from `holder`: a module, a namespace, or a class or instance with (self, view) methods.

        The decisions are read for `game` if the strategy plays that game, and otherwise for its own first game.
        """
        declared = declared_games(holder, getattr(holder, "Me", None), module)
        self.games = declared or (FIRST_GAME,)
        self.game = game_type(game if game_type(game).name in self.games else self.games[0])
        is_namespace = inspect.ismodule(holder) or isinstance(holder, SimpleNamespace)
        cls = holder if inspect.isclass(holder) else type(holder)
        self.memory_class: Any = getattr(holder, "Me", None) or (SimpleNamespace if is_namespace else cls)
        self._instance = None if is_namespace or inspect.isclass(holder) else holder
        self.about = _about(holder)
        owner = holder if is_namespace else cls
        found = {name: getattr(owner, name, None) for name in (*self.game.decisions, *HOOKS)}
        self.decisions = {n: _decision(n, f, is_namespace) for n, f in found.items() if f is not None}
        self.near_misses = near_misses(owner, self.game.decisions)
        if not declared and (given := getattr(holder, DECLARATION, None)) is not None:
            raise DefinitionError(f"GAMES is {quoted(given)}, which names no game. {suggestion(given, GAMES)}")
        asked = {name for known in self.games for name in game_type(known).decisions}
        if not any(getattr(owner, name, None) is not None for name in asked):
            raise DefinitionError(self._without_decisions(owner))
        for name in sorted(set(decisions_of(())) - asked - names_used(owner)):
            if callable(getattr(owner, name, None)):
                self.near_misses.append(f"{name} is never called, as {self.game.title} has no such decision.")
        if not inspect.isclass(self.memory_class):
            raise DefinitionError("Me must be a class")
        if self.memory_class is not owner:
            self.note_strays(self.memory_class, "a method of Me", names_used(owner))
        members = {name: v for name, v in self._class_members().items() if not hasattr(v, "__get__")}
        fields = getattr(self.memory_class, "__dataclass_fields__", {})  # With slots, the defaults are only here.
        members |= {name: field.default for name, field in fields.items() if isinstance(field.default, Parameter)}
        hints = annotations_of(self.memory_class)
        self.parameters = {n: v.annotated(hints.get(n)) for n, v in members.items() if isinstance(v, Parameter)}
        self._start = {n: v for n, v in members.items() if n not in self.parameters and not inspect.isclass(v)}
        for name, value in attributes_of(self._instance).items():
            if name in self.parameters and not isinstance(value, Parameter):
                known = self.parameters[name]
                self.parameters[name] = replace(known, default=known.range.read(name, value))

    def _without_decisions(self, owner: Any) -> str:
        hints = self.near_misses + [
            f'for {game.title}, add GAMES = ["{game.name}"]'
            for game in GAMES.values()
            if any(hasattr(owner, name) for name in game.decisions)
        ]
        hint = "".join(f" ({text})" for text in hints)
        return f"it defines none of the functions {listed(self.game.decisions)}, nor a class with such methods{hint}"

    def note_strays(self, other: Any, where: str, used: set[str]) -> None:
        """Adds a near miss for each decision or hook misplaced in `other`, unless the code uses its name (`used`)."""
        for name in sorted({*HOOKS, *self.game.decisions} - self.decisions.keys() - names_used(other) - used):
            if inspect.isfunction(getattr(other, name, None)):
                self.near_misses.append(
                    f"{name} is {where}, so rummysim does not call it. Put it beside the decisions."
                )

    @property
    def description(self) -> Description:
        return Description(self.about, self.parameters, tuple(self.near_misses), tuple(self.decisions), self.games)

    def _class_members(self) -> dict[str, Any]:
        bases = reversed(self.memory_class.__mro__)
        return {name: v for base in bases for name, v in vars(base).items() if not name.startswith(("__", "_abc"))}

    def new_memory(self, values: Mapping[str, Setting]) -> Any:
        """Returns a new `me`, as it is at the start of a game."""
        settings = {name: values.get(name, parameter.default) for name, parameter in self.parameters.items()}
        me = self.memory_class.__new__(self.memory_class)
        start = self._start | attributes_of(self._instance)
        markers = {id(value): value for value in start.values() if type(value) is object}  # Sentinels are not copied.
        _set_attributes(me, copy.deepcopy(start, markers) | settings)
        if self._instance is None:
            me.__init__()
            _set_attributes(me, settings)  # A dataclass's `__init__` has just reset them to `Parameter` objects.
        return me


def _set_attributes(thing: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(getattr(type(thing), name, None), MemberDescriptorType):
            object.__setattr__(thing, name, value)
        elif hasattr(thing, "__dict__"):
            vars(thing)[name] = value


def _decision(name: str, function: Any, in_namespace: bool) -> Decision:
    function = getattr(function, "py_func", function)
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise DefinitionError(f"{name} has `async` or `yield`, so a call would not run it")
    try:
        listed = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        raise DefinitionError(f"{name} must be a function") from None
    needed = [p.name for index, p in enumerate(listed) if p.default is p.empty or index == 0 or p.name == "me"]
    if not in_namespace and len(needed) == 2 and needed[0] != "view":
        return Decision(function, ("me", "view"))
    if not 1 <= len(needed) <= 2:
        raise DefinitionError(f"{name} must take (view) or (view, me), not ({', '.join(needed)})")
    return Decision(function, ("view", "me")[: len(needed)])


def _holder_in(module: ModuleType, root: str) -> Any:
    if any(getattr(module, name, None) is not None for name in decisions_of(declared_games(module))):
        return module
    classes = strategy_classes(module, lambda name: getattr(sys.modules.get(name), "__file__", "").startswith(root))
    if len(classes) > 1:
        names = ", ".join(cls.__name__ for cls in classes)
        raise DefinitionError(
            f"it has several classes with draw, lay or discard ({names}); keep one, and move the others to another file"
        )
    return classes[0] if classes else module


def bundled_definition(main: str, game: str = FIRST_GAME) -> Definition:
    """Imports a bundled strategy. Only bundled strategies run outside a host, and they keep no state in globals."""
    return Definition(importlib.import_module(f"rummysim.bundled.{main.removesuffix('.py')}"), game)


def definition_in(module: ModuleType, game: str, root: str) -> Definition:
    """Returns the strategy that a module defines. `root` is the folder that holds all of the strategy's files."""
    definition = Definition(holder := _holder_in(module, root), game, module)
    if holder is not module:
        definition.note_strays(module, "outside the class", names_used(holder))
    else:
        for cls in strategy_classes(module, lambda name: False):
            if cls is not definition.memory_class and cls.__name__ not in names_used(module):
                definition.note_strays(cls, f"a method of {cls.__name__} in a file of functions", names_used(module))
    definition.about = definition.about or _about(module)
    return definition
