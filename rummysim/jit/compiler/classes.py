"""These functions tell the compiler whose a class is, what Python would call it, and where its members are."""

import abc
import dataclasses
import enum
import functools
import random
import sys
import typing
from pathlib import Path
from types import FunctionType, GeneratorType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from rummysim.jit import decorators
from rummysim.jit.compiler import boundary
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.inspecting import STANDARD_LIBRARY, is_library_file
from rummysim.jit.compiler.runtime import arithmetic, objects, sequences
from rummysim.jit.compiler.runtime.primitives import ADDITIONS
from rummysim.jit.compiler.runtime.text import Text
from rummysim.jit.compiler.types import Constant, Kind, Literal, Scalar, is_fixed_tuple

MISSING: Any = object()
_NEUTRAL_BASES = (object, abc.ABC, typing.Generic, typing.Protocol, SimpleNamespace)
_HOOKS = ("__new__", "__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__del__")

_IMMUTABLE_TYPE = 1 << 8  # Only a class written in C has this flag.


def origin_of(function: FunctionType) -> Origin | None:
    """Returns whether a function is the bot's, the runtime's or the engine's, or None for a library's function."""
    module, file = str(function.__globals__.get("__name__")), function.__code__.co_filename
    if boundary.is_ours(module) and getattr(sys.modules.get(module), "__dict__", None) is not function.__globals__:
        return None  # A bot can give itself any name.
    if boundary.is_ours(module):
        return Origin.RUNTIME if "runtime" in module.split(".") else Origin.ENGINE
    return Origin.BOT if module.startswith("rummysim.") or not is_library_file(Path(file)) else None


def is_generated(member: Any) -> bool:
    """Returns whether `dataclass` wrote this method."""
    return isinstance(member, FunctionType) and member.__code__.co_qualname.startswith("__create_fn__")


def is_library_class(cls: type) -> bool:
    module = sys.modules.get(cls.__module__)
    if getattr(module, cls.__name__, None) is not cls:
        return bool(cls.__flags__ & _IMMUTABLE_TYPE)
    file = Path(getattr(module, "__file__", None) or "")
    if cls.__module__.startswith("rummysim."):
        return not cls.__module__.startswith("rummysim.bundled")
    standard = cls.__module__.partition(".")[0] in sys.stdlib_module_names and cls.__module__ != "__main__"
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts) or (
        standard and (not file.name or STANDARD_LIBRARY in file.parents)
    )


class LibraryModule(ModuleType):
    """A `LibraryModule` stands in for a library, with only the names that a bot mentions."""


def is_library_module(module: ModuleType) -> bool:
    if isinstance(module, LibraryModule):
        return True
    name, file = module.__name__, vars(module).get("__file__")
    if sys.modules.get(name) is not module or name == "__main__" or name.startswith("rummysim.bundled"):
        return False
    return name.partition(".")[0] == "rummysim" or not file or is_library_file(Path(file))


def is_plain(cls: type) -> bool:
    """Returns whether `cls` is a bot's own class whose objects are nothing but their attributes."""
    own = [base for base in cls.__mro__ if base not in _NEUTRAL_BASES]
    hooks = [vars(base)[name] for base in own for name in _HOOKS if name in vars(base)]
    usual = type(cls) in (type, abc.ABCMeta, type(typing.Protocol)) and cls is not object
    return usual and not any(map(is_library_class, own)) and all(map(is_generated, hooks))


def is_named_tuple(cls: type) -> bool:
    if not issubclass(cls, tuple) or not hasattr(cls, "_fields"):
        return False
    made = next(base for base in cls.__mro__ if "_fields" in vars(base))
    return not any(name in vars(base) for base in cls.__mro__[: cls.__mro__.index(made)] for name in _HOOKS)


def python_class(kind: Kind) -> type:
    """Returns the class that Python's `type` would give for a value of this kind."""
    cls: type = getattr(kind.cls, "_stands_for", kind.cls)
    return cls


def _defined_in(classes: typing.Iterable[type], name: str) -> Any:
    return next((vars(cls)[name] for cls in classes if name in vars(cls) and cls not in _NEUTRAL_BASES), MISSING)


def class_member(cls: type, name: str, after: type | None = None) -> Any:
    order = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    found = _defined_in(order, name)
    if is_generated(found) and name != "__init__":
        return vars(objects.Dataclass).get(name, found)
    return MISSING if isinstance(found, MemberDescriptorType) else found


@functools.cache
def _wrapper_members(cls: type) -> dict[str, Any]:
    ours = [vars(ADDITIONS[base]) for base in reversed(cls.__mro__) if base in ADDITIONS]
    return decorators.compiled_members(cls) | {name: member for members in ours for name, member in members.items()}


def is_bots_code(member: Any) -> bool:
    function = getattr(member, "fget", getattr(member, "__func__", member))
    if isinstance(function, FunctionType):
        return origin_of(function) is Origin.BOT and function.__code__.co_filename != "<string>"
    return member is not MISSING and not hasattr(member, "__get__")


def member_of(kind: Kind, name: str) -> Any:
    """Returns the member `name` of the class of a value of this kind, or MISSING."""
    cls = kind.cls
    if isinstance(kind, Scalar | Literal):
        return class_member(Text if cls is str else arithmetic.methods_of(cls), name)
    if isinstance(kind, Constant):
        found = class_member(cls, name) if isinstance(kind.value, enum.Enum) else MISSING
        return found if is_bots_code(found) else MISSING
    if is_fixed_tuple(kind):
        found = class_member(cls, name)
        return found if is_bots_code(found) else class_member(sequences.FixedTuple, name)
    if issubclass(cls, decorators.Wrapper):
        found = _wrapper_members(cls).get(name, MISSING)
        return found if isinstance(found, FunctionType | property) else MISSING
    return MISSING if cls in (FunctionType, GeneratorType) else class_member(cls, name)


def compared_fields(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.compare]


def title(thing: Any) -> str:
    """Returns the name of a function, a class or a module, as a bot would write it."""
    name = getattr(thing, "__qualname__", getattr(thing, "__name__", None))
    if not isinstance(name, str):
        return f"a {type(thing).__name__} object"
    owner = getattr(thing, "__self__", None)
    module = getattr(thing, "__module__", None) or getattr(type(owner), "__module__", "")
    module = "numpy" if isinstance(thing, np.ufunc) else str(module).lstrip("_")
    hidden = module == "builtins" or module.startswith(("rummysim", "main"))
    return name.rpartition(".")[2] if hidden else f"{module.partition('.')[0]}.{name.rpartition('.')[2]}"


def describe(kind: Kind) -> str:
    if isinstance(kind, Constant):
        return "None" if kind.value is None else title(kind.value)
    cls = python_class(kind)
    words = {int: "a whole number", str: "a string", dict: "a dictionary", np.ndarray: "an array"}
    if issubclass(cls, decorators.Series):
        return "one of the view's lists"
    return words.get(cls) or ("a NumPy number" if issubclass(cls, np.generic) else f"a {cls.__name__}")


def does_nothing() -> None:
    """Stands for `object.__init__`."""


CURE = "write that step yourself, or do it once at the top"


def refusal_for(thing: Any) -> UnsupportedError:
    name, owner = title(thing), getattr(thing, "__self__", thing)
    is_generator = isinstance(owner, random.Random | np.random.RandomState | np.random.Generator)
    if is_generator or str(getattr(thing, "__module__", "")).startswith(("random", "numpy.random")):
        return UnsupportedError(f"the compiler does not know {name}; build it from random(), randint() or choice()")
    if name in ("breakpoint", "input") or name.startswith(("logging.", "a Logger", "a RootLogger")):
        return UnsupportedError(f"it uses {name}; take that out, or put it under `if DEBUG:` with DEBUG = False")
    if name.endswith("open"):
        return UnsupportedError("it opens a file during a move; read the file once, at the top of the bot")
    return UnsupportedError(f"the compiler does not know {name}; {CURE}")
