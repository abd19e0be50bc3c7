"""Numba learns here to read and write ctypes structures and arrays in place, through a bare pointer."""

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

BYTE, WORD = ir.IntType(8), ir.IntType(64)
POINTER = BYTE.as_pointer()


class Reference(types.Type):  # type: ignore[misc]
    """A `Reference` is the Numba type of the address of a structure, or of an array's first item."""

    def __init__(self, ctype: Any) -> None:
        self.ctype = ctype
        super().__init__(f"{type(self).__name__}({ctype.__module__}.{ctype.__name__})")


class RecordType(Reference):
    pass


class ItemsType(Reference):
    pass


class PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, POINTER)


register_model(RecordType)(PointerModel)
register_model(ItemsType)(PointerModel)


def numba_type_of(ctype: Any) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return RecordType(ctype)
    if issubclass(ctype, ctypes.Array | ctypes._Pointer):
        return ItemsType(ctype._type_)
    return types.int64


def offset_by(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [WORD(offset) if isinstance(offset, int) else offset], inbounds=True)


def _load(builder: Any, place: Any, ctype: Any) -> Any:
    if issubclass(ctype, ctypes.Structure | ctypes.Array):
        return place
    if issubclass(ctype, ctypes._Pointer):
        return builder.load(builder.bitcast(place, POINTER.as_pointer()))
    stored = ir.IntType(8 * ctypes.sizeof(ctype))
    return builder.zext(builder.load(builder.bitcast(place, stored.as_pointer())), WORD)


def _store(context: Any, builder: Any, place: Any, ctype: Any, value: Any, value_type: Any) -> None:
    if issubclass(ctype, ctypes.Structure | ctypes.Array):
        cgutils.raw_memcpy(builder, place, value, WORD(ctypes.sizeof(ctype)), 1)
        return
    stored = ir.IntType(8 * ctypes.sizeof(ctype))
    narrowed = builder.trunc(context.cast(builder, value, value_type, types.int64), stored)
    builder.store(narrowed, builder.bitcast(place, stored.as_pointer()))


def _field(builder: Any, owner: RecordType, pointer: Any, name: str) -> tuple[Any, Any]:
    return offset_by(builder, pointer, getattr(owner.ctype, name).offset), dict(owner.ctype._fields_)[name]


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    ctype = signature.args[0].ctype
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return offset_by(builder, arguments[0], builder.mul(index, WORD(ctypes.sizeof(ctype)))), ctype


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, owner: RecordType, name: str) -> Any:
        ctype = dict(owner.ctype._fields_).get(name)
        return ctype and numba_type_of(ctype)


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, owner: RecordType, pointer: Any, name: str) -> Any:
    return _load(builder, *_field(builder, owner, pointer, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    place, ctype = _field(builder, signature.args[0], arguments[0], name)
    _store(context, builder, place, ctype, arguments[1], signature.args[1])


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        items = arguments[0]
        return numba_type_of(items.ctype)(items, types.int64) if isinstance(items, ItemsType) else None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        items = arguments[0]
        if isinstance(items, ItemsType):
            return types.none(items, types.int64, numba_type_of(items.ctype))
        return None


@lower_builtin(operator.getitem, ItemsType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _load(builder, *_item(context, builder, signature, arguments))


@lower_builtin(operator.setitem, ItemsType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    _store(context, builder, *_item(context, builder, signature, arguments), arguments[2], signature.args[2])
    return context.get_dummy_value()


def register_record(cls: type[ctypes.Structure]) -> None:
    type_callable(cls)(lambda context: lambda: RecordType(cls))

    @lower_builtin(cls)
    def _on_the_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        slot = cgutils.alloca_once(builder, ir.ArrayType(WORD, -(-ctypes.sizeof(cls) // 8)), zfill=True)
        return builder.bitcast(slot, POINTER)
