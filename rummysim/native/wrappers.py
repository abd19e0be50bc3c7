"""Teaches Numba the classes with one slot: the value is the slot, and the methods are the class's own."""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    lower_builtin,
    lower_getattr,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    typeof_impl,
)

from rummysim.native.marks import Series, Value, Wrapper, compiled_form, compiled_members
from rummysim.native.records import POINTER, WORD, RecordType

INLINE = {"forceinline": True, "no_cfunc_wrapper": True}

_OPERATORS: dict[str, list[Callable[..., Any]]] = {
    "__or__": [operator.or_, operator.ior],
    "__and__": [operator.and_, operator.iand],
    "__xor__": [operator.xor, operator.ixor],
    "__sub__": [operator.sub, operator.isub],
    "__lt__": [operator.lt],
    "__le__": [operator.le],
    "__gt__": [operator.gt],
    "__ge__": [operator.ge],
    "__contains__": [operator.contains],
    "__len__": [len],
    "__bool__": [operator.truth],
}


class WrapperType(types.Type):  # type: ignore[misc]
    cls: Any

    def __init__(self) -> None:
        super().__init__(self.cls.__name__)

    @property
    def held(self) -> Any:
        return types.int64 if self.cls._holds is int else RecordType(self.cls._holds)


class IterableWrapperType(WrapperType, types.IterableType):  # type: ignore[misc]
    """A series walks by index. A value walks its set bits, each wrapped as its class's `_element`."""

    @property
    def iterator_type(self) -> Any:
        return CursorType(self)


class CursorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, source: IterableWrapperType) -> None:
        self.source = source
        element = source.cls._element
        scalar = {int: types.int64, bool: types.boolean}.get(element)
        super().__init__(f"cursor({source})", scalar or wrapper_type(element))


@register_model(CursorType)
class _CursorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, cursor: CursorType) -> None:
        members = [("source", cursor.source), ("place", types.EphemeralPointer(types.int64))]
        super().__init__(manager, cursor, members)


@lower_builtin("getiter", IterableWrapperType)
def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.source = arguments[0]
    by_index = issubclass(signature.args[0].cls, Series)
    cursor.place = cgutils.alloca_once_value(builder, WORD(0) if by_index else arguments[0])
    return cursor._getvalue()


def _length(series: Any) -> Any:
    return len(series)


def _element_at(series: Any, index: Any) -> Any:
    return series._at(index)


@lower_builtin("iternext", CursorType)
@iternext_impl(RefType.UNTRACKED)
def _step(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    kind = signature.args[0]
    cursor = context.make_helper(builder, kind, arguments[0])
    place = builder.load(cursor.place)
    if not issubclass(kind.source.cls, Series):
        result.set_valid(builder.icmp_signed("!=", place, WORD(0)))
        result.yield_(builder.and_(place, builder.neg(place)))
        builder.store(builder.and_(place, builder.sub(place, WORD(1))), cursor.place)
        return
    length = context.compile_internal(builder, _length, types.int64(kind.source), [cursor.source])
    more = builder.icmp_signed("<", place, length)
    result.set_valid(more)
    with builder.if_then(more):
        getter = kind.yield_type(kind.source, types.int64)
        result.yield_(context.compile_internal(builder, _element_at, getter, [cursor.source, place]))
        builder.store(builder.add(place, WORD(1)), cursor.place)


def wrapper_class(numba_type: Any) -> Any:
    """The wrapper class behind a type that may also be None, as in `best = None` before a loop."""
    plain = numba_type.type if isinstance(numba_type, types.Optional) else numba_type
    return plain.cls if isinstance(plain, WrapperType) else None


def _register_operator(method: str, function: Callable[..., Any]) -> None:
    def choose(*arguments: Any) -> Any:
        # Numba itself tests an optional value for None before it asks for its truth.
        if not arguments or (method == "__bool__" and isinstance(arguments[0], types.Optional)):
            return None
        found = compiled_form(getattr(wrapper_class(arguments[0]), method, None))
        return found if inspect.isfunction(found) else None

    overload(function, jit_options=INLINE, strict=False)(choose)


for _method, _functions in _OPERATORS.items():
    for _function in _functions:
        _register_operator(_method, _function)


@lower_builtin(bool, WrapperType)
def _truth(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.compile_internal(builder, signature.args[0].cls.__bool__, signature, arguments)


@overload(operator.not_, jit_options=INLINE)
def _not(value):  # type: ignore[no-untyped-def]
    return (lambda value: not bool(value)) if wrapper_class(value) else None


@overload(operator.getitem, jit_options=INLINE, strict=False)
def _subscript(series: Any, index: Any) -> Any:
    if isinstance(series, WrapperType) and issubclass(series.cls, Series):
        return Series._items if isinstance(index, types.SliceType) else compiled_form(Series._item)
    return None


def _register_comparison(function: Callable[..., Any], sign: str) -> None:
    @infer_global(function)
    class _Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            cls = wrapper_class(arguments[0])
            if cls and cls is wrapper_class(arguments[1]) and issubclass(cls, Value):
                either = types.Optional(wrapper_type(cls))
                return types.boolean(*(arguments if either not in arguments else (either, either)))
            return None

    @lower_builtin(function, WrapperType, WrapperType)
    def _compare(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.icmp_signed(sign, *arguments)

    @lower_builtin(function, types.Optional, types.Optional)
    def _compare_optional(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # No value is negative, so -1 can stand for None.
        sides = [context.make_helper(builder, signature.args[0], value) for value in arguments]
        words = [builder.select(cgutils.as_bool_bit(builder, s.valid), s.data, WORD(-1)) for s in sides]
        return builder.icmp_signed(sign, *words)


_register_comparison(operator.eq, "==")
_register_comparison(operator.ne, "!=")


@typeof_impl.register(Value)
def _type_of_value(value: Value, context: Any) -> Any:
    return wrapper_type(type(value))  # type: ignore[arg-type]


@lower_constant(WrapperType)
def _constant(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    return WORD(getattr(value, value._slot))


def register_members(kind: type, members: dict[str, Any], **options: Any) -> None:
    """Makes the properties and plain methods among `members` those of a Numba type."""
    for name, member in members.items():
        if isinstance(member, property):
            overload_attribute(kind, name, jit_options=INLINE | options, strict=False)(_always(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            overload_method(kind, name, jit_options=INLINE | options, strict=False)(_always(member))


def _always(body: Any) -> Callable[..., Any]:
    @functools.wraps(body)
    def choose(*arguments: Any, **keywords: Any) -> Any:
        return body

    return choose


@functools.cache
def wrapper_type(cls: type[Wrapper]) -> WrapperType:
    base = IterableWrapperType if hasattr(cls, "_element") else WrapperType
    kind = type(f"{cls.__name__}Type", (base,), {"cls": cls})
    stored = WORD if cls._holds is int else POINTER

    @register_model(kind)
    class _Model(models.PrimitiveModel):  # type: ignore[misc]
        def __init__(self, manager: Any, numba_type: Any) -> None:
            super().__init__(manager, numba_type, stored)

    @infer_getattr
    class _Slot(AttributeTemplate):  # type: ignore[misc]
        key = kind

        def generic_resolve(self, owner: WrapperType, name: str) -> Any:
            return owner.held if name == cls._slot else None

    lower_getattr(kind, cls._slot)(lambda context, builder, owner, value: value)
    register_members(kind, compiled_members(cls))
    made: WrapperType = kind()
    return made
