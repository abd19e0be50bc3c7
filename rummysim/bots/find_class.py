"""This module finds a strategy's games, its misspelt decisions, and its class if the file has no decision functions."""

import ast
import difflib
import inspect
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

from rummysim.bot_api.endings import HOOKS
from rummysim.common.values import canonical
from rummysim.games import FIRST_GAME, GAMES, game_type
from rummysim.games.presets import PRESETS
from rummysim.jit.compiler.syntax_trees import code_objects

DECLARATION = "GAMES"


def games_named(given: object) -> tuple[str, ...]:
    """Returns the games that a name or a list of names refers to. A preset stands for its game."""
    names = [given] if isinstance(given, str) else given if isinstance(given, list | tuple | set | frozenset) else []
    words = {canonical(name) for name in names if isinstance(name, str)}
    words |= {game for game, limits in GAMES.items() if canonical(limits.title) in words}
    words |= {PRESETS[word].game for word in words & PRESETS.keys()}
    return tuple(game for game in GAMES if game in words)


def declared_games(*holders: Any) -> tuple[str, ...]:
    """Returns the games of the first holder whose `GAMES` names any, or () if no holder's does."""
    declared = (games_named(getattr(holder, DECLARATION, None)) for holder in holders)
    return next(filter(None, declared), ())


def decisions_of(games: Iterable[str]) -> tuple[str, ...]:
    """Returns the names of the decisions of these games and of the first game, whose decisions always count."""
    return tuple(dict.fromkeys(name for game in (FIRST_GAME, *games) for name in game_type(game).decisions))


def _decides(cls: type, module: ModuleType) -> bool:
    """Returns whether the class has a decision method. `set.discard` and a deck's `draw(self)` do not count."""
    methods = (getattr(cls, name, None) for name in decisions_of(declared_games(cls, module)))
    functions = (getattr(method, "py_func", method) for method in methods)
    return any(
        (inspect.isfunction(function) or inspect.ismethod(function))
        and list(inspect.signature(function).parameters) not in ([], ["self"])
        for function in functions
    )


def strategy_classes(module: ModuleType, is_beside: Callable[[str], bool]) -> list[type]:
    """Returns the strategy classes that the module defines, or else imports from beside it, leaving out their bases."""
    classes = list({id(v): v for v in vars(module).values() if inspect.isclass(v) and _decides(v, module)}.values())
    found = [cls for cls in classes if cls.__module__ == module.__name__]
    found = found or [cls for cls in classes if is_beside(cls.__module__)]
    return [cls for cls in found if not any(cls in other.__mro__[1:] for other in found)]


def _functions_of(owner: Any) -> dict[str, Any]:
    """Returns the functions of a module, or of a class and its bases, by name."""
    members = (item for holder in reversed(getattr(owner, "__mro__", [owner])) for item in vars(holder).items())
    return {name: value for name, value in members if inspect.isfunction(value)}


def names_used(owner: Any) -> set[str]:
    """Returns the names that a module's or class's functions use, except a function's own, as in a `super()` call."""
    holders = [owner, *(value for value in vars(owner).values() if inspect.isclass(value))]
    functions = (item for holder in holders for item in _functions_of(holder).items())
    codes = ((own, code) for own, function in functions for code in code_objects(function.__code__))
    return {name for own, code in codes for name in code.co_names if name != own}


def near_misses(owner: Any, decisions: Sequence[str]) -> list[str]:
    """Returns a remark for each uncalled function of a module or class whose name is close to a decision's."""
    functions, used = (
        {name: value for name, value in vars(owner).items() if inspect.isfunction(value)},
        names_used(owner),
    )
    missing, remarks = [name for name in (*decisions, *HOOKS) if getattr(owner, name, None) is None], []
    for name, function in functions.items():
        own = function.__module__ == getattr(owner, "__module__", getattr(owner, "__name__", None))
        if (
            own
            and name not in (*used, *decisions, *HOOKS)
            and function.__code__.co_argcount
            and not name.startswith("_")
        ):
            words = name.lower().split("_")
            near = [word for word in missing if word in words] or difflib.get_close_matches(
                name.lower(), missing, 1, 0.7
            )
            remarks += [f"{name} is never called; did you mean {word}?" for word in near[:1]]
    return remarks


def _takes_a_view(method: ast.FunctionDef) -> bool:
    return any("view" in ast.unparse(argument).lower() for argument in method.args.args)


def _needs_arguments(method: ast.FunctionDef) -> bool:
    return len(method.args.args) - len(method.args.defaults) > 1


def decisions_in_text(statements: Sequence[ast.stmt]) -> tuple[str, ...]:
    names = (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name))
    return decisions_of(GAMES if any(node.id == DECLARATION for node in names) else ())


def looks_like_a_strategy(cls: ast.ClassDef, decisions: Sequence[str]) -> bool:
    """Returns whether a class's source looks like a strategy, rather than a helper with a `discard(self, card)`."""
    methods = {node.name: node for node in cls.body if isinstance(node, ast.FunctionDef)}
    if "__init__" in methods and _needs_arguments(methods["__init__"]):
        return False
    return any(_takes_a_view(methods[name]) for name in decisions if name in methods)
