"""This module makes objects on the heap, and reads and writes their fields and items."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rummysim.jit.compiler.builder import Builder
from rummysim.jit.compiler.errors import OUT_OF_MEMORY, OVERFLOW, UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.layout import HEAP_TOP, SCRATCH_TOP, flag_words, offset_of, read_header, write_header
from rummysim.jit.compiler.runtime.primitives import Buffer
from rummysim.jit.compiler.types import UNKNOWN, Pointer, Reference, Site, Type, Value, pointers_in, width

_MOST_ITEMS = 1 << 30


def reserve(frame: Frame, size: str, *, lasting: bool = False) -> str:
    """Allocates `size` bytes, which must be whole words, and returns their address."""
    builder, top = frame.builder, HEAP_TOP if lasting else SCRATCH_TOP
    frame.module.allocates = True
    builder.block.allocates |= not lasting
    start = read_header(builder, top)
    end = builder.emit(f"add i64 {start}, {size}")
    frame.fail_if(builder.emit(f"icmp ugt i64 {end}, {read_header(builder, top + 1)}"), OUT_OF_MEMORY)
    write_header(builder, top, end)
    return start


def new_site(frame: Frame, cls: type, dtype: Any = None, key: Any = None) -> Site:
    frame.builder.makes_sites = True
    return frame.table.site((frame.path, key or frame.node), cls, dtype)


def _claim(frame: Frame, site: Site) -> Site:
    frame.table.flag(site, "made")
    return frame.builder.read(site)


def new_object(frame: Frame, site: Site) -> Value:
    site, builder = _claim(frame, site), frame.builder
    address = reserve(frame, str(8 * max(1, offset_of(site))), lasting="lasting" in site.flags)
    for word in range(flag_words(site)):
        builder.store(builder.address(address, 8 * word), "0", (site.number, word))
    return Value((Reference(site),), (address,))


def _flag_of(builder: Builder, owner: Value, site: Site, name: str) -> tuple[str, tuple[int, int], int]:
    word, bit = divmod(list(site.fields).index(name), 64)
    return builder.address(owner.words[0], 8 * word), (site.number, word), (1 << bit) - (bit == 63) * 2**64


def _load(builder: Builder, start: str, type_: Type, region: Any) -> Value:
    places = (builder.emit(f"getelementptr inbounds i64, ptr {start}, i64 {n}") for n in range(width(type_)))
    return Value(type_, tuple(builder.load(place, region) for place in places))


def _store(builder: Builder, start: str, value: Value, region: Any) -> None:
    for number, word in enumerate(value.words):
        builder.store(builder.emit(f"getelementptr inbounds i64, ptr {start}, i64 {number}"), word, region)


def get_field(frame: Frame, owner: Value, name: str, otherwise: Callable[[], Value]) -> Value:
    builder = frame.builder
    site = builder.read(owner.kind.site)
    if name not in site.fields:
        return otherwise()
    type_, offset = site.fields[name], 8 * offset_of(site, name)

    def stored() -> Value:
        return _load(builder, builder.address(owner.words[0], offset), type_, (site.number, name))

    if not flag_words(site) or not site.flags & {"made", "partial"}:
        return stored()
    address, region, mask = _flag_of(builder, owner, site, name)
    bit = builder.emit(f"and i64 {builder.load(address, region)}, {mask}")
    return frame.choose(builder.emit(f"icmp ne i64 {bit}, 0"), stored, otherwise)


def _prepare_write(frame: Frame, owner: Value, name: str, value: Value) -> tuple[Site, Value]:
    builder, site = frame.builder, owner.kind.site.find()
    # Where a global shares its site with other objects, the write is most likely to one of the others. So unless the
    # bot is seen to keep state in globals, seats go on sharing that global, and a write to it is left to Python.
    surely = "free to change" in site.flags or not site.flags & {"made", "in me"} or hasattr(site.cls, "_has_state")
    if "global" in site.flags and surely:
        frame.table.flag(site, "changing")
    if site.flags >= {"changing", "read-only"}:
        builder.read(site)
        raise UnsupportedError("it changes an array that is read-only, or has a view that is; change a copy")
    if name not in site.fields and flag_words(site):
        frame.table.flag(site, "partial")
    if not site.dtype:
        frame.table.grow(site, name, value.type)
    site = builder.read(site)
    held = list(pointers_in(value.type))
    if "lasting" in site.flags and any(isinstance(kind, Pointer) for kind in held):
        raise UnsupportedError(
            "it keeps the view, one of its lists or a world in Me or a global; keep a copy, as list(...) makes"
        )
    if "global" in site.flags and "changing" not in site.flags:
        start, size = builder.constants_extent()
        frame.fail_if(builder.emit(f"icmp ult i64 {builder.emit(f'sub i64 {owner.words[0]}, {start}')}, {size}"))
    builder.block.writes.append(site)
    if held:
        builder.block.links.append(site)
    return site, builder.coerce(value, site.fields[name])


def set_field(frame: Frame, owner: Value, name: str, value: Value) -> None:
    builder = frame.builder
    site, value = _prepare_write(frame, owner, name, value)
    _store(builder, builder.address(owner.words[0], 8 * offset_of(site, name)), value, (site.number, name))
    if flag_words(site) and site.flags & {"made", "partial"}:
        address, region, mask = _flag_of(builder, owner, site, name)
        builder.store(address, builder.emit(f"or i64 {builder.load(address, region)}, {mask}"), region)


def item_bytes(site: Site) -> int:
    return np.dtype(site.dtype).itemsize if site.dtype else 8 * width(site.fields.get("item", ()))


def new_buffer(frame: Frame, site: Site, count: str) -> Value:
    site, builder = _claim(frame, site), frame.builder
    frame.fail_if(builder.emit(f"icmp ugt i64 {count}, {_MOST_ITEMS}"), OUT_OF_MEMORY)
    size = builder.emit(f"mul i64 {count}, {item_bytes(site)}")
    # A spare word keeps neighbours apart: NumPy takes other paths for arrays that seem to touch.
    size = builder.emit(f"and i64 {builder.emit(f'add i64 {size}, 15')}, -8")
    return Value((Reference(site),), (reserve(frame, size, lasting="lasting" in site.flags),))


def item_address(builder: Builder, buffer: Value, index: str) -> str:
    return builder.address(buffer.words[0], index, f"[{item_bytes(builder.read(buffer.kind.site))} x i8]")


def _stored_as(dtype: Any) -> str:
    described = np.dtype(dtype)
    return {"f4": "float", "f8": "double"}.get(described.str[1:], f"i{8 * described.itemsize}")


def get_item(frame: Frame, buffer: Value, index: str) -> Value:
    builder = frame.builder
    site = builder.read(buffer.kind.site)
    if "item" not in site.fields:
        frame.fail()
    type_, address = site.fields["item"], item_address(builder, buffer, index)
    if not site.dtype:
        return _load(builder, address, type_, site.number)
    stored = _stored_as(site.dtype)
    word = builder.load(address, site.number, stored)
    if stored in ("float", "double"):
        bits = "i32" if stored == "float" else "i64"
        word, stored = builder.emit(f"bitcast {stored} {word} to {bits}"), bits
    if stored != "i64":
        word = builder.emit(f"{'sext' if np.dtype(site.dtype).kind == 'i' else 'zext'} {stored} {word} to i64")
    elif np.dtype(site.dtype).kind == "u":
        frame.fail_if(builder.emit(f"icmp slt i64 {word}, 0"), OVERFLOW)
    return Value(type_, (word,))


def set_item(frame: Frame, buffer: Value, index: str, value: Value) -> None:
    """Stores a value in a buffer. A buffer with a dtype takes only values of exactly that dtype."""
    builder, dtype = frame.builder, buffer.kind.site.dtype
    assert buffer.kind.cls is Buffer
    if dtype and value.type != UNKNOWN.type and [kind.cls for kind in value.type] != [dtype]:
        raise UnsupportedError("an array is given a value of another type")
    site, value = _prepare_write(frame, buffer, "item", value)
    address = item_address(builder, buffer, index)
    if not dtype:
        _store(builder, address, value, site.number)
        return
    stored, word = _stored_as(dtype), value.words[0]
    bits = {"float": "i32", "double": "i64"}.get(stored, stored)
    if bits != "i64":
        word = builder.emit(f"trunc i64 {word} to {bits}")
    builder.store(address, builder.emit(f"bitcast {bits} {word} to {stored}"), site.number, stored)
