"""A `Builder` writes the LLVM IR of one function: its blocks, and the values of variables where control flow joins."""

import struct as binary
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rummysim.jit.compiler.code import Code
from rummysim.jit.compiler.errors import Obstacle, UnreachableError, UnsupportedError
from rummysim.jit.compiler.llvm_module import CONSTANTS, LlvmModule
from rummysim.jit.compiler.scopes import Variable
from rummysim.jit.compiler.types import (
    NONE,
    UNBOUND,
    UNKNOWN,
    Kind,
    Literal,
    Site,
    Struct,
    Type,
    Value,
    items_of,
    width,
)

Slot = tuple[int, Variable]  # The frame's path, and its variable.
Variables = dict[Slot, Value]


@dataclass(eq=False)
class Block:
    label: str
    lines: list[str] = field(default_factory=list)
    discarded: bool = False
    callees: list["Function"] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    allocates: bool = False  # Whether the block takes scratch memory that is still in use afterwards.
    uses_state: bool = False  # Whether the block reads a global that changes.
    writes: list[Site] = field(default_factory=list)
    links: list[Site] = field(default_factory=list)  # The sites in which the block stores an address.


@dataclass(eq=False)
class Function:
    symbol: str
    code: Code
    types: tuple[Type, ...]
    path: int
    result: Type = ()
    active: bool = True
    recursive: bool = False
    awaits: list["Function"] = field(default_factory=list)  # The unfinished callers that this function calls.
    fails: bool = True
    allocates: bool = False
    links: list[Site] = field(default_factory=list)
    makes_sites: bool = False
    reads: dict[Site, int] = field(default_factory=dict)
    checked_at: int = -1
    blocks: list[Block] = field(default_factory=list)
    inlined_lines: int = 0
    header: str = ""

    def is_current(self, clock: int) -> bool:
        if self.checked_at != clock and all(site.version == version for site, version in self.reads.items()):
            self.checked_at = clock
        return self.checked_at == clock and all(caller.active for caller in self.awaits)

    def text(self) -> str:
        blocks = (f"{block.label}:\n  " + "\n  ".join(block.lines) for block in self.blocks)
        return "\n".join([self.header, *blocks, "}"])


@dataclass
class Edge:
    """An `Edge` is a block that still lacks its jump, with the variables and the value that it carries to a join."""

    block: Block
    variables: Variables
    value: Value = NONE


def word_of(number: Any) -> int:
    """Returns the 64 bits that hold a number. Raises UnsupportedError for an integer that does not fit."""
    if type(number) is int and -(2**63) <= number < 2**63:
        return number
    if isinstance(number, float):
        return int(binary.unpack("q", binary.pack("d", number))[0])
    if getattr(getattr(number, "dtype", None), "kind", "") == "f":
        return int(binary.unpack("I", number.tobytes())[0])
    if not -(2**63) <= int(number) < 2**63:
        raise UnsupportedError('a whole number does not fit in 64 bits; for "very large", use float("inf")')
    return int(number)


class Builder:
    def __init__(self, module: LlvmModule) -> None:
        self.module, self.table = module, module.table
        self.blocks: list[Block] = []
        self.variables: Variables = {}
        self.failures: list[tuple[Block, str]] = []
        self.reads: dict[Site, int] = {}  # The version of each site that the code relies on.
        self.makes_sites = False
        self._count = 0
        self.block = self.new_block()

    def name(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def emit(self, instruction: str) -> str:
        name = self.name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def read(self, site: Site) -> Site:
        site = site.find()
        self.reads.setdefault(site, site.version)
        return site

    def discard_from(self, start: int) -> None:
        for block in self.blocks[start:]:
            block.discarded = True

    def leave(self, value: Value = NONE) -> Edge:
        return Edge(self.block, self.variables, value)

    def fork(self, bit: str) -> tuple[Edge, Edge]:
        yes, no = self.new_block(), self.new_block()
        self.do(f"br i1 {bit}, label %{yes.label}, label %{no.label}")
        return Edge(yes, self.variables), Edge(no, dict(self.variables))

    def member(self, value: Value, kind: Kind) -> Value:
        """Returns a union's value as one kind, for code in which the value is known to be of that kind."""
        return value if value.kind else Value((kind,), value.words[1 : 1 + kind.width])

    def general(self, value: Value) -> Value:
        """Returns a literal as a run-time value held in words, and any other value unchanged."""
        kind = value.kind
        if not isinstance(kind, Literal):
            return value
        if kind.cls is str:
            return Value((self.table.text,), (self.module.text(kind.value), str(len(kind.value))))
        return Value((self.table.general(kind),), (str(word_of(kind.value)),))

    def _as_kind(self, value: Value, kind: Kind) -> tuple[str, ...]:
        if value.kind != kind:
            value = self.general(value)
        if value.kind == kind or not isinstance(kind, Struct):
            return value.words
        pairs = zip(items_of(value), kind.types, strict=True)
        return tuple(word for item, type_ in pairs for word in self.coerce(item, type_).words)

    def coerce(self, value: Value, type_: Type) -> Value:
        """Returns the value laid out as the wider type `type_`, without emitting a branch."""
        if value.type == type_:
            return value
        if UNKNOWN.type in (type_, value.type):
            return Value(type_, ("0",) * width(type_))
        wanted = {kind.family: kind for kind in type_}
        if len(type_) == 1:
            return Value(type_, self._as_kind(value, type_[0]))
        tag = str(self.table.tag(value.kind)) if value.kind else value.words[0]
        words = [*(() if value.kind else value.words[1:]), *["0"] * width(type_)][: width(type_) - 1]
        for kind in value.type:
            if value.kind or kind != wanted[kind.family]:
                for place, word in enumerate(self._as_kind(self.member(value, kind), wanted[kind.family])):
                    if not value.kind:
                        chosen = self.emit(f"icmp eq i64 {tag}, {self.table.tag(kind)}")
                        word = self.emit(f"select i1 {chosen}, i64 {word}, i64 {words[place]}")
                    words[place] = word
        return Value(type_, (tag, *words))

    def join_types(self, values: Iterable[Value]) -> Type:
        joined: Type = ()
        for value in values:
            joined = self.table.join(joined, value.type)
        return joined

    def words_on(self, edge: Edge, value: Value, type_: Type) -> tuple[str, ...]:
        self.block = edge.block
        return self.coerce(value, type_).words

    def _phi(self, edges: Sequence[Edge], values: Sequence[Value], target: Block) -> Value:
        if all(value is values[0] for value in values):
            return values[0]
        type_ = self.join_types(values)
        rows = [self.words_on(edge, value, type_) for edge, value in zip(edges, values, strict=True)]
        self.block = target
        return Value(
            type_,
            tuple(
                column[0] if len(set(column)) == 1 else self.emit(phi(zip(column, edges, strict=True)))
                for column in zip(*rows, strict=True)
            ),
        )

    def merge(self, edges: Iterable[Edge]) -> Value:
        """Joins the edges, continues in the joined block, and returns the value that the edges carry."""
        edges = [edge for edge in edges if not edge.block.discarded]
        if not edges:
            raise UnreachableError
        if len(edges) == 1:
            self.block, self.variables = edges[0].block, edges[0].variables
            return edges[0].value
        target, variables = self.new_block(), {}
        for slot in dict.fromkeys(slot for edge in edges for slot in edge.variables):
            # A variable that is set on some paths only is dropped, unless a read of it has been seen.
            if slot[1] in self.module.maybe_unbound or all(slot in edge.variables for edge in edges):
                variables[slot] = self._phi(edges, [edge.variables.get(slot, UNBOUND) for edge in edges], target)
        value = self._phi(edges, [edge.value for edge in edges], target)
        for edge in edges:
            edge.block.lines.append(f"br label %{target.label}")
        self.block, self.variables = target, variables
        return value

    def follow(self, edges: Iterable[Edge], code: Callable[[], Value | None]) -> list[Edge]:
        """Compiles `code` where the edges join. Returns the edge that leaves the code, unless control never does."""
        try:
            self.merge(edges)
            return [self.leave(code() or NONE)]
        except UnreachableError:
            return []

    def select(self, bit: str, first: Value, second: Value) -> Value:
        type_ = self.join_types([first, second])
        pairs = zip(self.coerce(first, type_).words, self.coerce(second, type_).words, strict=True)
        return Value(type_, tuple(a if a == b else self.emit(f"select i1 {bit}, i64 {a}, i64 {b}") for a, b in pairs))

    def address(self, base: str, offset: int | str = 0, unit: str = "i8") -> str:
        pointer = self.emit(f"inttoptr i64 {base} to ptr")
        return self.emit(f"getelementptr inbounds {unit}, ptr {pointer}, i64 {offset}") if offset else pointer

    def load(self, address: str, region: Hashable, stored: str = "i64") -> str:
        """Emits a load from an alias region. Regions never overlap, which lets LLVM keep values in registers."""
        return self.emit(f"load {stored}, ptr {address}, {self.module.alias_tag(region)}")

    def store(self, address: str, word: str, region: Hashable, stored: str = "i64") -> None:
        self.do(f"store {stored} {word}, ptr {address}, {self.module.alias_tag(region)}")

    def intrinsic(self, type_: str, name: str, *arguments: str) -> str:
        """Emits a call of a function of floats. LLVM must not fold the C library's functions by its own rules."""
        attributes = "" if name.startswith("llvm.") else "nobuiltin nounwind willreturn memory(none)"
        self.module.declare(f"declare {type_} @{name}({', '.join([type_] * len(arguments))}) {attributes}")
        return self.emit(f"call {type_} @{name}({', '.join(f'{type_} {word}' for word in arguments)})")

    def constants_extent(self) -> tuple[str, str]:
        return f"ptrtoint (ptr {CONSTANTS} to i64)", self.emit("load i64, ptr @constants.size")


def phi(incoming: Iterable[tuple[str, Edge]]) -> str:
    return "phi i64 " + ", ".join(f"[{word}, %{edge.block.label}]" for word, edge in incoming)
