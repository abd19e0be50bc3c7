"""Teaches Numba a strategy's `me`: a pointer to the bytes that `memory` lays out."""

import itertools
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils, errors
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, lower_setattr_generic, register_model

from rummysim.bots.memory import Field
from rummysim.engine.cards import Card, Cards
from rummysim.native.records import WORD, PointerModel, offset_by
from rummysim.native.wrappers import register_members, wrapper_type

_serial = itertools.count()


class MemoryType(types.Type):  # type: ignore[misc]
    def __init__(self, fields: tuple[Field, ...]) -> None:
        self.fields = {field.name: field for field in fields}
        super().__init__(type(self).__name__)


def _stored_type(field: Field) -> Any:
    return wrapper_type(field.kind) if field.kind in (Card, Cards) else from_dtype(np.dtype(field.dtype))


def _value_type(field: Field) -> Any:
    if field.shape:
        return types.Array(_stored_type(field), len(field.shape), "C")
    return types.Optional(_stored_type(field)) if field.kind is Card else _stored_type(field)


def _address(context: Any, builder: Any, me: Any, field: Field) -> Any:
    stored = context.get_data_type(_stored_type(field))
    return builder.bitcast(offset_by(builder, me, field.offset), stored.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = MemoryType

    def generic_resolve(self, owner: MemoryType, name: str) -> Any:
        return _value_type(owner.fields[name]) if name in owner.fields else None


@lower_getattr_generic(MemoryType)
def _get(context: Any, builder: Any, owner: MemoryType, me: Any, name: str) -> Any:
    field = owner.fields[name]
    address = _address(context, builder, me, field)
    if field.shape:
        array = context.make_array(_value_type(field))(context, builder)
        model = np.empty(field.shape, field.dtype)
        shape, strides = [WORD(n) for n in model.shape], [WORD(n) for n in model.strides]
        context.populate_array(array, data=address, shape=shape, strides=strides, itemsize=model.itemsize, meminfo=None)
        return array._getvalue()
    value = context.unpack_value(builder, _stored_type(field), address)
    if field.kind is not Card:
        return value
    card = context.make_helper(builder, _value_type(field))
    card.data, card.valid = value, builder.icmp_signed("!=", value, WORD(0))
    return card._getvalue()


@lower_setattr_generic(MemoryType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field, given = signature.args[0].fields[name], signature.args[1]
    # Python would change the attribute's type here, where machine code would silently round.
    rounds = isinstance(given, types.Float) and field.kind is not float
    if field.shape or rounds or (field.kind is bool and isinstance(given, types.Integer)):
        cure = "fill it with [:] =" if field.shape else "declare it as a float"
        raise errors.TypingError(f"me.{name} would change its type or its size; {cure}")
    value = context.cast(builder, arguments[1], given, _value_type(field))
    if field.kind is Card:
        card = context.make_helper(builder, _value_type(field), value)
        value = builder.select(cgutils.as_bool_bit(builder, card.valid), card.data, WORD(0))
    context.pack_value(builder, _stored_type(field), value, _address(context, builder, arguments[0], field))


def memory_type(fields: tuple[Field, ...], members: dict[str, Any]) -> MemoryType:
    kind = type(f"Me{next(_serial)}", (MemoryType,), {})
    register_model(kind)(PointerModel)
    register_members(kind, members, boundscheck=True)
    made: MemoryType = kind(fields)
    return made
