"""A translation compiles a whole bot: it passes over the functions until no type grows, then writes the entries."""

import importlib
import pkgutil
import sys
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rummysim.jit.compiler import calls, expressions, functions, layout, runtime, statements
from rummysim.jit.compiler.builder import Builder, Function
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import (
    NotCompilableError,
    Obstacle,
    Place,
    UnsupportedError,
)
from rummysim.jit.compiler.llvm_module import PREFIX
from rummysim.jit.compiler.module import Module, Walker
from rummysim.jit.compiler.products import STATUS, Facts, Start
from rummysim.jit.compiler.runtime import functional
from rummysim.jit.compiler.snapshots import Memory, SeatImage
from rummysim.jit.compiler.types import Constant, Literal, Pointer, Struct, Type, width
from rummysim.jit.decorators import FAILED
from rummysim.jit.garbage import no_garbage_collection

_MOST_PASSES = 200

for _found in pkgutil.iter_modules(runtime.__path__):
    importlib.import_module(f"{runtime.__name__}.{_found.name}")

_RELOCATE = f"""
define internal void @relocate(ptr %memory) noinline {{
start:
  %base = ptrtoint ptr %memory to i64
  %where = getelementptr i64, ptr %memory, i64 {layout.RELOCATIONS}
  %first = load i64, ptr %where
  br label %next
next:
  %at = phi i64 [%first, %start], [%after, %move]
  %entry = getelementptr i64, ptr %memory, i64 %at
  %word = load i64, ptr %entry
  %done = icmp eq i64 %word, 0
  br i1 %done, label %end, label %move
move:
  %place = getelementptr i64, ptr %memory, i64 %word
  %offset = load i64, ptr %place
  %address = add i64 %offset, %base
  store i64 %address, ptr %place
  %after = add i64 %at, 1
  br label %next
end:
  store i64 1, ptr %memory
  ret void
}}"""


@dataclass(frozen=True)
class Entry:
    """An `Entry` is a bot's function as machine code exports it, called with the addresses of a record and memory."""

    function: Any
    arguments: tuple[str, ...]  # "view" and perhaps "me", in the order that the function takes them.
    view: Any  # The class of wrapper through which the function sees the record.
    caller: Callable[[Any, Any, Any], int]  # A runtime function of (wanted, function, arguments) that gives a word.
    wanted: Any = None


@dataclass(frozen=True)
class Interface:
    """An `Interface` is all that the compiler knows of the program that will call the bot."""

    entries: Mapping[str, Entry]
    bindings: Mapping[Any, Any]  # What stands for each late-bound function.
    # The offsets in the record of the caller's seat, and of the array of random streams by seat.
    seat_offset: int
    streams_offset: int


@contextmanager
def _deep_stack() -> Iterator[None]:
    """Raises the recursion limit for a while, since each call in a bot takes some twenty frames in the compiler."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 6000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _place_of(function: Any) -> Place:
    code = getattr(function, "__code__", None)
    return Place(Path(code.co_filename).name, code.co_firstlineno) if code else Place("the bot", 1)


def _reached(roots: list[Function]) -> list[Function]:
    found, waiting = dict.fromkeys(roots), list(roots)
    while waiting:
        for block in waiting.pop().blocks:
            waiting += [callee for callee in dict.fromkeys(block.callees) if callee not in found]
            found |= dict.fromkeys(block.callees)
    return list(found)


def _caches_of_state(reached: list[Function]) -> Iterator[Obstacle]:
    """Yields an obstacle for each cached function whose answer can change, as a compiled cache lasts only a move."""
    for cache in reached:
        inner = _reached([cache]) if cache.code.function is functional.call_with_memo else []
        if any(block.uses_state for function in inner for block in function.blocks):
            code = next((function.code for function in inner if function.code.origin is Origin.BOT), cache.code)
            yield Obstacle(code.place, "a cached function uses `random` or a global that changes; take the cache off")


class Translation:
    """A `Translation` is a bot as LLVM IR. Making one may raise NotCompilableError. `new_me` makes a game's `me`."""

    def __init__(self, interface: Interface, new_me: Callable[[], Any]) -> None:
        self._interface, self._decisions = interface, interface.entries
        self._module = Module(Walker(statements.run_body, expressions.evaluate, calls.call), interface.bindings)
        self._functions_in_me: dict[Hashable, Any] = {}
        self._takes_me = any("me" in decision.arguments for decision in self._decisions.values())
        self._obstacles: set[Obstacle] = set()
        with _deep_stack(), no_garbage_collection():
            with self._blamed_on_me():
                memory = self._memory(new_me) if self._takes_me else None
            self._me: Type = (memory.kind,) if memory else (Constant(None),)
            roots = self._infer()
            if self._obstacles:
                raise NotCompilableError(*map(str, sorted(self._obstacles | self._survey())))
            with self._blamed_on_me():
                self._constants, offsets = self._module.constants.image()
                inside = self._seat_image(memory).relocations
        reached = _reached(list(roots.values()))
        remembers = any("lasting" in site.find().flags for f in reached for b in f.blocks for site in b.writes)
        self._uses_heap = self._module.allocates or bool(inside)
        definitions = [self._entry(name, function) for name, function in roots.items()]
        definitions += [function.text() for function in reached] + [_RELOCATE]
        self.text = self._module.assemble(definitions, len(self._constants.data), offsets)
        constants, externals = self._constants, list(self._module.constants.externals)
        self.facts = Facts(
            bytes(constants.data),
            constants.relocations,
            externals,
            list(self._module.places),
            remembers,
            self._uses_heap,
        )
        self._final_state = self._state()

    def _seat_image(self, memory: Memory | None) -> SeatImage:
        return SeatImage(self._module.constants, self._constants, memory)

    def _state(self) -> tuple[int, int]:
        return self._module.table.clock, len(self._module.constants.roots)

    @contextmanager
    def _blamed_on_me(self) -> Iterator[None]:
        try:
            yield
        except UnsupportedError as error:
            place = min(_place_of(decision.function) for decision in self._decisions.values())
            raise NotCompilableError(f"{place.file}, in Me or a global: {error.reason}") from None

    def _memory(self, new_me: Callable[[], Any]) -> Memory:
        memory = Memory(self._module.constants, self._functions_in_me, new_me(), new_me())
        if isinstance(memory.kind, Constant | Struct):
            raise UnsupportedError("Me has a base class or a special method that does not compile; make it plain")
        return memory

    def _survey(self) -> set[Obstacle]:
        """Returns all obstacles, by compiling past each. Only the second round counts, since it sees settled types."""
        self._module.surveying = True
        for _ in range(2):
            self._module.functions.clear()
            self._module.noted.clear()
            self._infer()
        return self._module.noted | self._obstacles

    def _infer(self) -> dict[str, Function]:
        module, table = self._module, self._module.table
        for _ in range(_MOST_PASSES):
            clock, roots, self._obstacles = table.clock, {}, set()
            for name, decision in self._decisions.items():
                view: Type = (Struct(decision.view, (decision.view._slot,), ((Pointer(decision.view._holds),),)),)
                takes = tuple(view if argument == "view" else self._me for argument in decision.arguments)
                arguments = Struct(tuple, tuple(range(len(takes))), takes)
                types = (Constant(decision.wanted),), (Constant(decision.function),), (arguments,)
                entry = calls.code_of(decision.caller)
                try:
                    roots[name] = functions.specialise(module, entry, types, module.path(name), None)
                except UnsupportedError as error:
                    if error.reason:
                        self._obstacles.add(Obstacle(error.place or _place_of(decision.function), error.reason))
            for site in table.reachable([self._me]):
                table.flag(site, "lasting")
            module.constants.spread_changes()
            if table.clock == clock:
                reached = _reached(list(roots.values()))
                self._obstacles |= {o for f in reached for b in f.blocks for o in b.obstacles}
                self._obstacles.update(_caches_of_state(reached))
                return roots
        raise NotCompilableError("the compiler cannot settle the types of its values; keep each variable to one type")

    def _entry(self, name: str, function: Function) -> str:
        """Returns the IR of an entry, which gives `Entry.caller`'s word, or FAILED with the seat's stream restored."""
        builder = Builder(self._module)
        builder.do("%record = ptrtoint ptr %hand to i64")
        seat = builder.load(builder.address("%record", self._interface.seat_offset), "engine")
        stream = builder.address(builder.emit(f"add i64 %record, {self._interface.streams_offset}"), seat, "i64")
        rng = builder.load(stream, "engine")
        if self._uses_heap:
            ready, fresh = builder.fork(builder.emit(f"icmp ne i64 {layout.read_header(builder, layout.RELOCATED)}, 0"))
            builder.block = fresh.block
            builder.do(f"call void @relocate(ptr {builder.address('%memory')})")
            layout.write_header(builder, layout.SEED, rng)
            builder.merge([ready, fresh])
        if self._module.allocates:
            layout.write_header(builder, layout.SCRATCH_TOP, layout.read_header(builder, layout.SCRATCH_START))
            for word in (layout.DEPTH, *range(layout.MEMOS, layout.MEMOS + len(self._module.memos))):
                layout.write_header(builder, word, "0")
        words = {"view": "%record", "me": builder.emit(f"add i64 %memory, {8 * layout.HEADER_WORDS}")}
        row = f"[{1 + width(function.result)} x i64]"
        given = "".join(f", i64 {words[argument]}" for argument in self._decisions[name].arguments)
        answer = builder.emit(f"call {row} {function.symbol}(i64 %memory{given})")
        status = builder.emit(f"extractvalue {row} {answer}, 0")
        failed, passed = builder.fork(builder.emit(f"icmp ne i64 {status}, 0"))
        builder.block = passed.block
        fixed = next((kind.value for kind in function.result if isinstance(kind, Literal)), 0)
        builder.do(f"ret i64 {builder.emit(f'extractvalue {row} {answer}, 1') if width(function.result) else fixed}")
        builder.block = failed.block
        builder.store(stream, rng, "engine")
        noted, end = builder.fork(builder.emit("icmp ne i64 %memory, 0"))
        builder.block = noted.block
        layout.write_header(builder, STATUS, status)
        builder.merge([noted, end])
        builder.do(f"ret i64 {FAILED}")
        body = "\n".join(f"{block.label}:\n  " + "\n  ".join(block.lines) for block in builder.blocks)
        return f"define i64 {PREFIX}{name}(ptr %hand, i64 %memory) nounwind {{\n{body}\n}}"

    def _image(self, memory: Memory | None, room: int) -> Start:
        image = self._seat_image(memory)
        words = np.frombuffer(bytearray(image.data), np.int64)
        for word, offset in image.foreign:
            words[word] = offset
        limits = range(layout.SCRATCH_START, layout.HEAP_END + 1)
        relocations = [*image.relocations, *limits, 0] if self._uses_heap else []
        start = 8 * (len(words) + len(relocations))
        middle, end = (start + self._module.allocates * size for size in (room // 4, room))
        words[layout.RELOCATIONS], words[limits] = len(words), [middle, middle, end, start, middle]
        return Start(
            words.tobytes() + np.array(relocations, np.int64).tobytes(), end, tuple(word for word, _ in image.foreign)
        )

    def start(self, new_me: Callable[[], Any], room: int) -> Start | None:
        """Returns the starting memory for a `me`, perhaps with other parameters, or None if the code does not fit.

        A quarter of the `room` is the heap for the game, and the rest that for the move.
        """
        if not self._takes_me:
            return self._image(None, room)
        with _deep_stack(), self._blamed_on_me():
            memories = [self._memory(new_me) for _ in range(2)]
            if self._state() != self._final_state or memories[0].kind != self._me[0]:
                return None
            first, second = (self._image(memory, room) for memory in memories)
            if first != second:
                raise UnsupportedError("Me starts otherwise in each game; set what varies in the first move")
            return first

    def offsets(self, new_me: Callable[[], Any]) -> dict[str, int]:
        """Returns the offsets in a seat's memory of the numbers and arrays of `me`, for a trainer to read and write."""
        if not self._takes_me:
            return {}
        memory = self._memory(new_me)
        image = self._seat_image(memory).me
        assert image
        return {name: image.offset_of(name) for name in vars(memory.me)}
