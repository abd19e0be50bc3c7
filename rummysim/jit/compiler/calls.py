"""This module compiles calls: it finds what a callable stands for, and binds the arguments."""

import ast
import dataclasses
import enum
import functools
import inspect
from contextlib import suppress
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from rummysim.jit import decorators
from rummysim.jit.compiler import classes, functions, heap, intrinsics, members, numbers, operators, scopes
from rummysim.jit.compiler.classes import does_nothing, refusal_for
from rummysim.jit.compiler.code import Code, Origin
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import functional, iteration, mappings, objects, output, sequences
from rummysim.jit.compiler.runtime.primitives import REPLACEMENTS, SPREAD_FORMS, Inline, Managed
from rummysim.jit.compiler.syntax_trees import definition_of
from rummysim.jit.compiler.types import (
    NONE,
    UNKNOWN,
    Constant,
    Struct,
    Value,
    constant,
    fields_of,
    fixed_tuple,
    is_fixed_tuple,
    items_of,
    literal,
    struct,
)

Keywords = dict[str, Value]
_CACHED = type(functools.cache(len))


def code_of(function: Any) -> Code:
    origin = classes.origin_of(function)
    if not origin:
        raise refusal_for(function)
    definition = definition_of(function, trusted=origin is not Origin.BOT)
    outer = {*function.__globals__, *function.__code__.co_freevars}
    return Code(scopes.scope_of(definition, not outer.isdisjoint(scopes.EAGER_BUILTINS)), function, origin)


def _bind(name: str, given: ast.arguments, defaults: Any, arguments: list[Value], keywords: Keywords) -> list[Value]:
    """Returns the parameters' values in order. `defaults` returns a parameter's default by name, or None."""
    mismatch = UnsupportedError(f"the compiler does not know {name} with these arguments; check them, or use fewer")
    positional = [a.arg for a in (*given.posonlyargs, *given.args)]
    by_name = {a.arg for a in (*given.args, *given.kwonlyargs)}
    values, extra = dict(zip(positional, arguments, strict=False)), {}
    if given.vararg:
        values[given.vararg.arg] = fixed_tuple(arguments[len(positional) :])
    elif len(arguments) > len(positional):
        raise mismatch
    for keyword, value in keywords.items():
        if keyword in by_name and keyword not in values:
            values[keyword] = value
        elif given.kwarg and keyword not in by_name:
            extra[keyword] = value
        else:
            raise mismatch
    if given.kwarg:
        values[given.kwarg.arg] = struct(functional.NamedArguments, extra)
    order = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    bound = [values.get(a.arg) or defaults(a.arg) for a in order if a]
    if not all(bound):
        raise mismatch
    return bound


def _call_function(frame: Frame, function: Any, arguments: list[Value], keywords: Keywords, name: str) -> Value:
    if function not in frame.module.codes:
        frame.module.codes[function] = code_of(function)
    code = frame.module.codes[function]
    given = code.scope.node.args

    def default(parameter: str) -> Value | None:
        names = [a.arg for a in (*given.posonlyargs, *given.args)]
        known = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False)) | (
            function.__kwdefaults__ or {}
        )
        return frame.module.constants.value_of(frame.builder, known[parameter]) if parameter in known else None

    values = _bind(name, given, default, arguments, keywords)
    if code.origin is Origin.ENGINE and frame.code.origin is not Origin.ENGINE:
        return frame.dispatch_all(values, lambda *kinds: _enter_engine(frame, code, kinds))
    if code.origin is Origin.RUNTIME and hasattr(function, "by_kind"):
        return frame.dispatch_all(values, lambda *kinds: functions.invoke(frame, code, list(kinds)))
    return functions.invoke(frame, code, values)


def _enter_engine(frame: Frame, code: Code, arguments: tuple[Value, ...]) -> Value:
    """Calls an engine function with its integer arguments as plain ints, which the engine's arithmetic expects."""
    values = [members.decay(frame, value) for value in arguments]
    for place, value in enumerate(values):
        if numbers.is_number(value.kind) and numbers.category(value.kind.cls) in "iu":
            values[place] = numbers.convert(frame, value, int)
    return functions.invoke(frame, code, values)


def _call_closure(frame: Frame, closure: Value, arguments: list[Value], keywords: Keywords) -> Value:
    code, parts = closure.kind.variant, fields_of(closure)
    name = getattr(code.scope.node, "name", "this lambda")
    values = _bind(name, code.scope.node.args, parts.get, arguments, keywords)
    return functions.invoke(frame, code, values + [parts[variable] for variable in code.scope.captured])


def _by_signature(cls: type, function: Any, arguments: list[Any], keywords: Keywords) -> dict[str, Any]:
    try:
        return dict(inspect.signature(function).bind(*arguments, **keywords).arguments)
    except TypeError as error:
        raise UnsupportedError(f"{cls.__name__} does not take these arguments ({error}); check them") from None


def _init_dataclass(frame: Frame, init: Any, arguments: list[Value], keywords: Keywords) -> Value:
    owner = arguments[0]
    cls = next(base for base in owner.kind.cls.__mro__ if vars(base).get("__init__") is init)
    given = _by_signature(cls, init, arguments, keywords)
    fields = dataclasses.fields(cls)
    if len(inspect.signature(init).parameters) != 1 + sum(field.init for field in fields):
        raise UnsupportedError("InitVar does not compile; write __init__ yourself")
    for field in fields:
        if field.name in given:
            heap.set_field(frame, owner, field.name, given[field.name])
        elif field.default_factory is not dataclasses.MISSING:
            heap.set_field(frame, owner, field.name, call(frame, constant(field.default_factory), [], {}))
        elif field.default is not dataclasses.MISSING:
            heap.set_field(frame, owner, field.name, frame.module.constants.value_of(frame.builder, field.default))
    if hasattr(cls, "__post_init__"):
        members.special(frame, owner, "__post_init__")
    return NONE


def inline_value(cls: Any, values: list[Value]) -> Value:
    fields = dict(zip(cls._fields, values, strict=True))
    return struct(cls, fields, tuple(fields[name].kind.family for name in cls._distinct) or None)


def _construct(frame: Frame, cls: Any, arguments: list[Value], keywords: Keywords) -> Value:
    lift = functools.partial(frame.module.constants.value_of, frame.builder)
    if issubclass(cls, Inline):
        return UNKNOWN if UNKNOWN.type in [a.type for a in arguments] else inline_value(cls, arguments)
    if classes.is_named_tuple(cls):
        given = _by_signature(cls, cls, arguments, keywords)
        return struct(cls, {name: given.get(name) or lift(cls._field_defaults[name]) for name in cls._fields})
    if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag) and "_missing_" not in vars(cls):
        return call(frame, constant(objects.member_by_value), [constant(cls), *arguments], keywords)
    if issubclass(cls, np.generic):
        return call(frame, constant(objects.numpy_number), [constant(cls), *arguments], keywords)
    if not issubclass(cls, Managed) and not classes.is_plain(cls):
        if not classes.is_library_class(cls):
            raise UnsupportedError(
                f"{cls.__name__} has a base class or a special method that does not compile; make it a plain class"
            )
        raise refusal_for(cls)
    if inspect.isabstract(cls):
        frame.fail()
    made = heap.new_object(frame, heap.new_site(frame, cls))
    if (init := classes.class_member(cls, "__init__")) is not classes.MISSING:
        call(frame, constant(init), [made, *arguments], keywords)
    elif arguments or (keywords and not issubclass(cls, SimpleNamespace)):
        frame.fail()
    else:
        for name, value in keywords.items():
            heap.set_field(frame, made, name, value)
    return made


def _call_constant(frame: Frame, thing: Any, arguments: list[Value], keywords: Keywords) -> Value:
    if thing is None:
        frame.fail()
    if thing is does_nothing and not arguments:
        return NONE
    if isinstance(thing, FunctionType):
        thing = frame.module.bindings.get(thing, thing)
    if emit := intrinsics.emitter_of(thing):
        if UNKNOWN.type in [value.type for value in arguments]:
            return UNKNOWN
        try:
            inspect.signature(emit).bind(frame, *arguments, **keywords)
        except TypeError:
            raise UnsupportedError(f"the compiler does not know {classes.title(thing)} with these arguments") from None
        return emit(frame, *arguments, **keywords) or NONE
    if id(thing) in REPLACEMENTS:
        return _call_function(frame, REPLACEMENTS[id(thing)], arguments, keywords, classes.title(thing))
    if isinstance(thing, _CACHED):
        memo = [literal(frame.module.memo_number(thing)), constant(thing.__wrapped__)]
        return call(frame, constant(functional.call_with_memo), memo + arguments, keywords)
    if isinstance(thing, type):
        return _construct(frame, thing, arguments, keywords)
    if classes.is_generated(thing) and thing.__name__ == "__init__":
        return _init_dataclass(frame, thing, arguments, keywords)
    if isinstance(getattr(thing, "__objclass__", None), type) and arguments:  # Such as `str.lower`.
        method = members.attribute(frame, arguments[0], thing.__name__, by_bot=True)
        return call(frame, method, arguments[1:], keywords)
    function = decorators.compiled_form(getattr(thing, "py_func", thing))
    if not isinstance(function, FunctionType):
        raise refusal_for(thing)
    return _call_function(frame, function, arguments, keywords, function.__name__)


def _call_kind(frame: Frame, callee: Value, arguments: list[Value], keywords: Keywords) -> Value:
    kind = callee.kind
    if isinstance(kind, Constant):
        return _call_constant(frame, kind.value, arguments, keywords)
    if isinstance(kind, Struct) and kind.cls is FunctionType:
        return _call_closure(frame, callee, arguments, keywords)
    if kind.cls is MethodType:
        parts = fields_of(callee)
        return call(frame, parts["function"], [parts["self"], *arguments], keywords)
    if (method := classes.member_of(kind, "__call__")) is classes.MISSING:
        operators.refuse(frame, "cannot call", callee)
    return call(frame, constant(method), [callee, *arguments], keywords)


def call(frame: Frame, callee: Value, arguments: list[Value], keywords: Keywords) -> Value:
    return frame.dispatch(callee, lambda one: _call_kind(frame, one, arguments, keywords))


def _is_method(callee: Value) -> bool:
    return isinstance(callee.kind, Struct) and callee.kind.cls is MethodType


def unknown_length(many: Value) -> UnsupportedError:
    reason = "* spreads a sequence whose length is not known beforehand; pass the sequence itself, or loop"
    return UnsupportedError("" if many.type == UNKNOWN.type else reason)


def with_spread(
    frame: Frame, callee: Value, arguments: list[Value], many: Value, keywords: int
) -> tuple[Value, list[Value]]:
    """Returns the callee and the arguments for `callee(*arguments, *many)`."""
    if is_fixed_tuple(many.kind):
        return callee, arguments + items_of(many)
    function, owner = callee, []
    if _is_method(callee):
        function, owner = fields_of(callee)["function"], [fields_of(callee)["self"]]
    thing = function.kind.value if isinstance(function.kind, Constant) else None
    if thing is print and arguments:
        return with_spread(frame, callee, [], frame.call_runtime(output.joined, fixed_tuple(arguments), many), 0)
    if id(thing) in SPREAD_FORMS and not arguments:
        return constant(SPREAD_FORMS[id(thing)]), [*owner, many]
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(thing).parameters.values()  # type: ignore[arg-type]
        count = len(parameters) - len(owner) - len(arguments) - keywords
        if count >= 0 and all(p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters):
            return callee, arguments + items_of(frame.call_runtime(sequences.exactly, many, literal(count)))
    raise unknown_length(many)


def only_shows(callee: Value) -> bool:
    """Returns whether the callee is `print` or a function of `logging`, so that its text need not be built."""
    function = fields_of(callee)["function"] if _is_method(callee) else callee
    return isinstance(function.kind, Constant) and REPLACEMENTS.get(id(function.kind.value)) in output.SHOWING


def consumes_at_once(callee: Value) -> bool:
    """Returns whether the callee is a runtime function that loops over each argument at most once."""
    keepers = iteration.repeated_item, functional.make_partial, functional.reduce, objects.cast, mappings.from_keys
    if isinstance(callee.kind, Constant):
        return id(callee.kind.value) in REPLACEMENTS and REPLACEMENTS[id(callee.kind.value)] not in keepers
    return False
