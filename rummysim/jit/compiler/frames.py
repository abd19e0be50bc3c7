"""A `Frame` is a Python function as it is being compiled: its variables, its exits, and its branches on kinds."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NoReturn

from rummysim.jit.compiler.builder import Block, Builder, Edge
from rummysim.jit.compiler.code import Code, Origin
from rummysim.jit.compiler.errors import STATUS_BITS, UNFORESEEN, Obstacle, Place, UnreachableError, UnsupportedError
from rummysim.jit.compiler.module import Module
from rummysim.jit.compiler.types import NONE, UNKNOWN, Value, constant, scalar


@dataclass
class Loop:
    breaks: list[Edge] = field(default_factory=list)
    continues: list[Edge] = field(default_factory=list)


class Frame:
    """A `Frame` compiles one function's body. A generator's frame is inlined, and shares its consumer's builder."""

    def __init__(
        self, module: Module, builder: Builder, code: Code, path: int, consumer: "Frame | None" = None
    ) -> None:
        self.builder, self.module, self.table = builder, module, builder.table
        self.code, self.path, self.consumer = code, path, consumer
        self.scope = code.scope
        self.node: Any = code.scope.node
        self.is_bots = code.origin is Origin.BOT
        self.checks_overflow = self.is_bots or (
            code.origin is Origin.RUNTIME and not hasattr(code.function, "unchecked")
        )
        self.loops: list[Loop] = []
        self.returns: list[Edge] = []
        self.handler: list[Edge] | None = consumer.handler if consumer else None
        self.on_yield: Callable[[Value], None] | None = None

    @property
    def place(self) -> Place | None:
        if self.is_bots:
            return Place(self.code.place.file, self.node.lineno)
        return self.consumer.place if self.consumer else None

    def evaluate(self, node: ast.expr) -> Value:
        return self.module.walker.evaluate(self, node)

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return self.module.walker.call(self, callee, arguments, keywords)

    def call_runtime(self, function: Any, *arguments: Value) -> Value:
        return self.call(constant(function), list(arguments), {})

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        outer, self.node = self.node, node
        try:
            yield
        except UnsupportedError as error:
            error.place = error.place or (self.place if self.is_bots else None)
            raise
        finally:
            self.node = outer

    def note(self, error: UnsupportedError, block: Block) -> None:
        if error.reason:  # An error without a reason only follows from an earlier obstacle.
            block.obstacles.append(Obstacle(error.place or self.code.place, error.reason))
            self.module.noted.add(block.obstacles[-1])

    def fail(self, status: int | str = UNFORESEEN) -> NoReturn:
        """Emits a raise of `status`. If no `except` in the bot catches it, Python makes the move instead."""
        builder = self.builder
        line = self.module.place_number(self.place) << STATUS_BITS
        if isinstance(status, int):
            word = str(status | line)
        elif line:
            placed = builder.emit(f"icmp uge i64 {status}, {1 << STATUS_BITS}")
            word = builder.emit(f"select i1 {placed}, i64 {status}, i64 {builder.emit(f'or i64 {status}, {line}')}")
        else:
            word = status
        if self.handler is None:
            builder.failures.append((builder.block, word))
        else:
            self.handler.append(builder.leave(scalar(int, word)))
        raise UnreachableError

    def fail_if(self, bit: str, status: int | str = UNFORESEEN) -> None:
        builder = self.builder
        variables, failing, passing = builder.variables, builder.new_block(), builder.new_block()
        builder.do(f"br i1 {bit}, label %{failing.label}, label %{passing.label}, !prof !0")
        builder.block, builder.variables = failing, variables if self.handler is None else dict(variables)
        try:
            self.fail(status)
        except UnreachableError:
            builder.block, builder.variables = passing, variables

    def split(self, value: Value) -> list[Edge]:
        """Branches on a value's kind, and returns an edge for each kind, which carries the value as that kind."""
        builder = self.builder
        if value.kind:
            return [builder.leave(value)]
        edges = [Edge(builder.new_block(), dict(builder.variables), builder.member(value, k)) for k in value.type]
        cases = " ".join(f"i64 {self.table.tag(e.value.kind)}, label %{e.block.label}" for e in edges[1:])
        builder.do(f"switch i64 {value.words[0]}, label %{edges[0].block.label} [{cases}]")
        return edges

    def dispatch(self, value: Value, code: Callable[[Value], Value | None]) -> Value:
        """Compiles `code` for each kind of a value. A kind that `code` refuses gives the move to Python at run time."""
        if value.kind:
            return UNKNOWN if value.type == UNKNOWN.type else code(value) or NONE
        builder, results, refusals = self.builder, [], []
        for edge in self.split(value):
            start, variables = len(builder.blocks), dict(edge.variables)
            builder.block, builder.variables = builder.new_block(), edge.variables
            first = builder.block
            try:
                results.append(builder.leave(code(edge.value) or NONE))
            except UnreachableError:
                pass
            except UnsupportedError as error:
                refusals.append(error)
                builder.discard_from(start)
                builder.follow([Edge(edge.block, variables)], self.fail)
                continue
            edge.block.lines.append(f"br label %{first.label}")
        if refusals and not results:
            raise refusals[0]
        return builder.merge(results)

    def dispatch_all(self, values: list[Value], code: Callable[..., Value | None]) -> Value:
        if not values:
            return code() or NONE
        return self.dispatch(values[0], lambda first: self.dispatch_all(values[1:], lambda *rest: code(first, *rest)))

    def choose(self, bit: str, yes: Callable[[], Value | None], no: Callable[[], Value | None]) -> Value:
        builder = self.builder
        first, second = builder.fork(bit)
        return builder.merge([*builder.follow([first], yes), *builder.follow([second], no)])
