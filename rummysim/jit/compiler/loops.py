"""This module compiles loops. A body is compiled again until the types of its loop-carried variables stop growing."""

import ast
from collections.abc import Callable
from types import GeneratorType

from rummysim.jit.compiler import functions, layout, members, operators
from rummysim.jit.compiler.builder import Block, Builder, Edge, Slot, phi
from rummysim.jit.compiler.errors import UnsupportedError, status_of
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import sequences
from rummysim.jit.compiler.runtime.primitives import Unrolled
from rummysim.jit.compiler.types import (
    UNBOUND,
    UNKNOWN,
    Type,
    Value,
    is_fixed_tuple,
    items_of,
    literal,
    pointers_in,
    width,
)

Body = Callable[[Value], None]
_MOST_UNROLLED = 8


def _release_each_round(builder: Builder, blocks: list[Block], carried: dict[Slot, Type], back: Edge) -> None:
    """Releases scratch memory after each round of a loop, if nothing that a round made can be reached in the next."""
    blocks = [block for block in blocks if not block.discarded]
    keeps = any(block.links for block in blocks) or any(any(pointers_in(type_)) for type_ in carried.values())
    if any(block.allocates for block in blocks) and not keeps:
        builder.block = blocks[0]
        jump = blocks[0].lines.pop()
        top = layout.read_header(builder, layout.SCRATCH_TOP)
        builder.do(jump)
        builder.block = back.block
        layout.release_scratch(builder, top)


def repeat(frame: Frame, node: ast.AST, body: Callable[[], None]) -> None:
    """Compiles an endless loop. `body` leaves the loop by edges of its own, and falls through to repeat."""
    builder = frame.builder
    outside = builder.leave()
    carried = frame.module.carried.setdefault((frame.path, node), {})
    while True:
        start = len(builder.blocks)
        before, head, first = builder.new_block(), builder.new_block(), builder.new_block()
        before.lines.append(f"br label %{head.label}")
        entry = Edge(before, outside.variables)
        types = {
            slot: frame.table.join(type_, entry.variables.get(slot, UNBOUND).type)
            for slot, type_ in carried.items()
            if slot in entry.variables or slot[1] in frame.module.maybe_unbound
        }
        current = {s: Value(type_, tuple(builder.name() for _ in range(width(type_)))) for s, type_ in types.items()}
        at_head = entry.variables | current
        backs = builder.follow([Edge(first, dict(at_head))], body)
        settled = True
        for back in backs:
            for slot in at_head | back.variables:
                old, new = at_head.get(slot, UNBOUND), back.variables.get(slot, UNBOUND)
                if old is not new and (slot in at_head or slot[1] in frame.module.maybe_unbound):
                    joined = frame.table.join(old.type, new.type)
                    if slot not in types or joined != old.type:
                        carried[slot], settled = joined, False
        if settled:
            break
        builder.discard_from(start)
    if backs:
        _release_each_round(builder, builder.blocks[start:], types, backs[0])
    jump = before.lines.pop()
    for slot, value in current.items():
        rows = [builder.words_on(edge, edge.variables.get(slot, UNBOUND), value.type) for edge in (entry, *backs)]
        for name, *incoming in zip(value.words, *rows, strict=True):
            head.lines.append(f"{name} = {phi(zip(incoming, (entry, *backs), strict=True))}")
    for block in (before, *(back.block for back in backs)):
        block.lines.append(jump)
    head.lines.append(f"br label %{first.label}")
    outside.block.lines.append(f"br label %{before.label}")


def iterate(frame: Frame, iterable: Value, body: Body) -> None:
    """Compiles a loop that runs `body` for each item of any iterable. A generator is inlined around the body."""
    if iterable.type == UNKNOWN.type:
        builder = frame.builder
        some, none = builder.fork("undef")
        builder.merge([*builder.follow([some], lambda: body(UNKNOWN)), none])
    else:
        frame.dispatch(iterable, lambda one: _iterate_kind(frame, one, body))


def _iterate_kind(frame: Frame, iterable: Value, body: Body) -> None:
    kind = iterable.kind
    if kind.cls is Unrolled:
        for index in range(items_of(iterable)[0].kind.value):
            body(literal(index))
    elif is_fixed_tuple(kind) and _is_mixed(kind.types):
        for item in items_of(iterable):
            body(item)
    elif kind.cls is GeneratorType:
        functions.inline_generator(frame, iterable, body)
    else:
        iterator = members.special(frame, members.decay(frame, iterable), "__iter__")
        if iterator is None:
            operators.refuse(frame, "cannot loop over", iterable)
        if iterator.type == iterable.type:
            raise UnsupportedError("an iterator class does not compile; write __iter__ with yield")
        iterate(frame, iterator, body)


def _is_mixed(types: tuple[Type, ...]) -> bool:
    """Returns whether a tuple is short and its items differ in type. An unrolled loop keeps each item's type."""
    return len(types) <= _MOST_UNROLLED and len({tuple(kind.family for kind in type_) for type_ in types}) != 1


def unpack(frame: Frame, value: Value, count: int, star: int | None) -> Value:
    """Returns a tuple of `count` values for an assignment's targets. The value at `star` is a list of the rest."""

    def one(items: Value) -> Value:
        if star is None and is_fixed_tuple(items.kind):
            if len(items.kind.types) != count:
                frame.fail(status_of(ValueError))
            return items
        if star is None:
            return frame.call_runtime(sequences.unpack, items, literal(count))
        return frame.call_runtime(sequences.unpack_around, items, literal(star), literal(count - star - 1))

    return frame.dispatch(value, one)
