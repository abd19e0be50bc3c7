"""This module compiles reads and writes of attributes, and finds methods."""

import ctypes
import enum
import itertools
import logging
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from rummysim.jit import decorators
from rummysim.jit.compiler import boundary, classes, heap, rebinding
from rummysim.jit.compiler.classes import MISSING
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import functional, iteration, mappings, output, sequences
from rummysim.jit.compiler.runtime.primitives import Inline, Managed
from rummysim.jit.compiler.types import (
    NONE,
    Constant,
    Kind,
    Pointer,
    Reference,
    Struct,
    Value,
    constant,
    fields_of,
    is_fixed_tuple,
    literal,
    scalar,
    struct,
)

_CLASS_METHODS = {
    (id(dict), "fromkeys"): mappings.from_keys,
    (id(itertools.chain), "from_iterable"): iteration.flattened,
}


class Super:
    """A `Super` is the result of `super()`: an object, and the class after which to search."""


def bound(function: Value, owner: Value) -> Value:
    return struct(MethodType, {"function": function, "self": owner}, (function.kind.family, owner.kind.family))


def decay(frame: Frame, value: Value) -> Value:
    """Returns the value of a member of an enum of numbers or strings, an enum's members, or else `value` itself."""
    thing = value.kind.value if isinstance(value.kind, Constant) else None
    if isinstance(thing, enum.Enum) and not isinstance(thing, enum.Flag) and isinstance(thing, int | float | str):
        overridden = any(classes.member_of(value.kind, name) is not MISSING for name in ("__eq__", "__lt__"))
        return value if overridden else literal(thing.value)
    if isinstance(thing, enum.EnumType):
        return frame.module.constants.value_of(frame.builder, tuple(thing))
    return value


def read_record(frame: Frame, address: str, ctype: Any) -> Value:
    """Returns the engine's data at an address: a pointer for a record or an array, or else a loaded int."""
    builder = frame.builder
    if issubclass(ctype, ctypes.Structure | ctypes.Array):
        kind = Pointer(ctype._type_, True) if issubclass(ctype, ctypes.Array) else Pointer(ctype)
        return Value((kind,), (builder.emit(f"ptrtoint ptr {address} to i64"),))
    stored = f"i{8 * ctypes.sizeof(ctype)}"
    word = builder.load(address, "engine", stored)
    return scalar(int, word if stored == "i64" else builder.emit(f"zext {stored} {word} to i64"))


def _record_field(frame: Frame, owner: Value, name: str) -> tuple[str, Any]:
    record = owner.kind.cls
    return frame.builder.address(owner.words[0], getattr(record, name).offset), dict(record._fields_)[name]


def _bind(frame: Frame, member: Any, owner: Value) -> Value:
    if isinstance(member, property):
        return frame.call(constant(member.fget), [owner], {})
    if isinstance(member, classmethod):
        return bound(constant(member.__func__), constant(owner.kind.cls))
    if isinstance(member, staticmethod):
        return constant(member.__func__)
    if isinstance(member, FunctionType):
        return bound(constant(member), owner)
    if hasattr(member, "__get__"):
        raise UnsupportedError(f"{classes.title(type(member))} does not compile; use a plain method or a property")
    return frame.module.constants.value_of(frame.builder, member)


def _of_class(frame: Frame, member: Any, owner: Value, name: str) -> Value:
    changing = None if hasattr(member, "__get__") else rebinding.load_inherited(frame, owner.kind.cls, name)
    return changing or _bind(frame, member, owner)


def _no_such(owner: Value, name: str) -> UnsupportedError:
    return UnsupportedError(
        f"the compiler knows no .{name} of {classes.describe(owner.kind)}; check the name, or write it out as a loop"
    )


def _of_constant(frame: Frame, owner: Value, name: str, by_bot: bool) -> Value:
    thing, lift = owner.kind.value, frame.module.constants.value_of
    if thing is None:
        frame.fail()
    if (member := classes.member_of(owner.kind, name)) is not MISSING and name not in vars(thing):
        return _of_class(frame, member, owner, name)
    if isinstance(thing, enum.Enum) and (name in ("name", "value") or name in vars(thing)):
        return lift(frame.builder, getattr(thing, name))
    if type(thing) in (logging.Logger, logging.RootLogger) and name in (*output.LOG_METHODS, "log"):
        return bound(constant(getattr(logging.Logger, name)), owner)
    if name in output.CONSOLE_METHODS and output.is_console(thing):
        return constant(output.CONSOLE_METHODS[name])
    if (id(thing), name) in _CLASS_METHODS:
        return constant(_CLASS_METHODS[id(thing), name])
    if isinstance(thing, type) and (changing := rebinding.load_inherited(frame, thing, name)):
        return changing
    if rebinding.is_namespace(thing) and (changing := rebinding.load(frame, thing, name)):
        return changing
    readable = isinstance(thing, ModuleType | type) or name == "__name__"
    readable |= rebinding.is_namespace(thing) and name in vars(thing)
    if readable and hasattr(thing, name):
        return lift(frame.builder, getattr(thing, name))
    raise _no_such(owner, name) if readable or isinstance(thing, enum.Enum) else classes.refusal_for(thing)


def _is_bots(kind: Kind) -> bool:
    """Returns whether the bot chose which attributes a value of this kind has."""
    thing = kind.value if isinstance(kind, Constant) else kind.cls
    if isinstance(thing, ModuleType | FunctionType):
        return rebinding.is_namespace(thing)
    cls = thing if isinstance(thing, type) else type(thing)
    if issubclass(cls, Inline | Managed | decorators.Wrapper):
        return False
    return cls in (Super, SimpleNamespace, functional.NamedArguments) or not classes.is_library_class(cls)


def _check_access(kind: Kind, name: str, by_bot: bool) -> None:
    if not boundary.is_private(name):
        thing = kind.value if isinstance(kind, Constant) else None
        if by_bot and isinstance(thing, type) and decorators.wraps_a_record(thing) and name != "__name__":
            raise boundary.refusal(f"{thing.__name__}.{name}")
    elif by_bot and not _is_bots(kind):
        raise boundary.refusal(f".{name}")
    elif not by_bot and _is_bots(kind) and not (is_fixed_tuple(kind) and hasattr(sequences.FixedTuple, name)):
        raise UnsupportedError(f"{classes.describe(kind)} is given where it does not belong; check the arguments")


def _attribute(frame: Frame, owner: Value, name: str, by_bot: bool) -> Value:
    kind = owner.kind
    if isinstance(kind, Pointer):
        return read_record(frame, *_record_field(frame, owner, name))
    if name == "__class__" and isinstance(kind, Reference) and classes.is_plain(kind.cls):
        return constant(kind.cls)
    if owner.type != NONE.type:
        _check_access(kind, name, by_bot)
    if isinstance(kind, Constant):
        return _of_constant(frame, owner, name, by_bot)
    if kind.cls is Super:
        parts = fields_of(owner)
        member = classes.class_member(parts["self"].kind.cls, name, after=parts["class"].kind.value)
        if member is MISSING and name == "__init__":
            return constant(classes.does_nothing)
        if member is MISSING:
            raise _no_such(parts["self"], name)
        changing = rebinding.load_inherited(frame, parts["self"].kind.cls, name, parts["class"].kind.value)
        return changing or _bind(frame, member, parts["self"])
    if kind.cls is str and name in frame.table.text.names:
        owner = frame.builder.general(owner)
    if isinstance(owner.kind, Struct) and name in owner.kind.names and kind.cls not in (FunctionType, MethodType):
        return fields_of(owner)[name]
    member = classes.member_of(kind, name)
    is_field = isinstance(kind, Reference) and (not issubclass(kind.cls, Managed) or name.startswith("_"))

    def from_class() -> Value:
        if member is not MISSING:
            return _of_class(frame, member, owner, name)
        if is_field and not name.endswith("__"):
            frame.fail()
        raise _no_such(owner, name)

    is_stored = is_field and not isinstance(member, property)
    return heap.get_field(frame, owner, name, from_class) if is_stored else from_class()


def attribute(frame: Frame, owner: Value, name: str, *, by_bot: bool = False) -> Value:
    return frame.dispatch(owner, lambda one: _attribute(frame, one, name, by_bot or frame.is_bots))


def set_attribute(frame: Frame, owner: Value, name: str, value: Value) -> None:
    def assign(one: Value) -> None:
        kind = one.kind
        member = classes.member_of(kind, name) if isinstance(kind, Reference) else MISSING
        if isinstance(kind, Pointer):
            address, _ = _record_field(frame, one, name)
            frame.builder.store(address, frame.builder.general(value).words[0], "engine")
        elif isinstance(kind, Constant) and kind.value is not None:
            rebinding.store_attribute(frame, kind.value, name, value)
        elif isinstance(member, property) and member.fset:
            frame.call(constant(member.fset), [one, value], {})
        elif isinstance(kind, Reference) and not isinstance(member, property) and _may_set(frame, kind.cls, name):
            heap.set_field(frame, one, name, value)
        else:
            frame.fail()

    frame.dispatch(owner, assign)


def _may_set(frame: Frame, cls: type, name: str) -> bool:
    if issubclass(cls, Managed):
        return not frame.is_bots
    has_room = cls.__dictoffset__ != 0 or hasattr(getattr(cls, name, None), "__set__")
    return has_room and classes.class_member(cls, "__setattr__") is MISSING


def special(frame: Frame, owner: Value, name: str, *arguments: Value) -> Value | None:
    """Calls a method such as `__len__` on a value of one kind. Returns None if the value's class lacks the method."""
    member = classes.member_of(owner.kind, name)
    if member is MISSING or (member is None and not is_fixed_tuple(owner.kind)):
        return None
    return frame.call(constant(member), [owner, *arguments], {})
