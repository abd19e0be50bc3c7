"""What a bot may hold and read. Machine code runs on the real game, and the runtime checks no index of its own.

A bot never gets one of rummysim's functions or classes that `rummysim.bot` does not offer, and private names are read
only by the side that they belong to. So neither can it reach our insides, nor pass off an object of its own as ours.
"""

import functools
import importlib
from types import FunctionType, ModuleType
from typing import Any

from rummysim.bots.compiler.errors import UnsupportedError
from rummysim.bots.compiler.runtime import primitives
from rummysim.engine.cards import Card, Cards
from rummysim.engine.moves import Move
from rummysim.native import decorators

_OPERATORS = "getitem contains len eq ne lt le gt ge or and xor add sub mul str"
_HARMLESS = frozenset({"__name__", "_replace", *(f"__{name}__" for name in _OPERATORS.split())})
_PRIMITIVES = frozenset(id(thing) for thing in vars(primitives).values() if type(thing) is object)


def refusal(name: str) -> UnsupportedError:
    return UnsupportedError(f"{name} is not part of the bot API; use the names that it documents")


def is_private(name: str) -> bool:
    return name.startswith("_") and name not in _HARMLESS


def is_ours(module: Any) -> bool:
    """By its name. The bundled bots are bots like any other."""
    parts = str(module).split(".")
    return parts[0] == "rummysim" and parts[1:2] != ["bundled"]


@functools.cache
def _offered() -> dict[int, Any]:
    api = importlib.import_module("rummysim.bot")
    things = [api, importlib.import_module("rummysim"), *(getattr(api, name) for name in api.__all__)]
    for cls in (Card, Cards, Move):
        things += [member for name, member in decorators.compiled_members(cls).items() if not is_private(name)]
    return {id(thing): thing for thing in (*things, *map(decorators.compiled_form, things))}


def _is_inside(thing: Any) -> bool:
    if isinstance(thing, ModuleType):
        return is_ours(thing.__name__)
    if isinstance(thing, FunctionType):
        return is_ours(thing.__globals__.get("__name__"))
    if isinstance(thing, type):
        return any(is_ours(base.__module__) for base in thing.__mro__)
    return id(thing) in _PRIMITIVES


def checked(thing: Any) -> Any:
    """Something that a bot supplies. The engine may have another form of it, which is what would be compiled."""
    for form in (thing, decorators.compiled_form(thing)):
        is_known = id(decorators.compiled_form(form)) in _offered() or id(form) in primitives.REPLACEMENTS
        if _is_inside(form) and not is_known:
            raise refusal(getattr(form, "__name__", "a part of the compiler"))
    return thing


def check_member(member: Any) -> None:
    """Of a bot's own class, whose members are called without being named."""
    for part in (member.fget, member.fset) if isinstance(member, property) else (getattr(member, "__func__", member),):
        checked(part)
