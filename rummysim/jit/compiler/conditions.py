"""This module compiles tests and comparisons. A test of a variable's kind narrows its type in each branch."""

import ast
from collections.abc import Callable, Sequence

from rummysim.jit.compiler import operators
from rummysim.jit.compiler.builder import Edge
from rummysim.jit.compiler.errors import UnreachableError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.types import NONE, Value

Ways = tuple[list[Edge], list[Edge]]  # The edges on which a test holds, and those on which it does not.


def after(frame: Frame, edges: list[Edge], step: Callable[[], Ways]) -> Ways:
    try:
        frame.builder.merge(edges)
        return step()
    except UnreachableError:
        return [], []


def branch(frame: Frame, value: Value) -> Ways:
    yes, no = operators.branch(frame, value)
    for edge in (*yes, *no):
        edge.value = NONE
    return yes, no


def _subject(node: ast.expr) -> str | None:
    """Returns the name of the variable whose kind a test is about, or None."""
    match node:
        case ast.Name(name) | ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
            return name
        case ast.Compare(
            ast.Name(name), [ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq()], [ast.Constant(None) | ast.Name("ABSENT")]
        ):
            return name
    return None


def _simple_test(frame: Frame, node: ast.expr) -> Ways:
    builder = frame.builder

    def plain() -> Ways:
        value = frame.evaluate(node)
        with frame.at(node):
            return branch(frame, value)

    variable = frame.scope.resolve(_subject(node) or "")
    value = builder.variables.get((frame.path, variable)) if variable and not variable.boxed else None
    if not variable or not value or value.kind:
        return plain()
    yes, no = [], []
    for edge in frame.split(value):
        edge.variables[frame.path, variable] = edge.value
        holds, fails = after(frame, [edge], plain)
        yes += holds
        no += fails
    return yes, no


def chain(frame: Frame, steps: Sequence[Callable[[], Ways]], *, any_holds: bool = False) -> Ways:
    """Compiles tests in turn, joined by `and`, or by `or` with `any_holds`."""
    open_edges, settled = [frame.builder.leave()], []
    for step in steps:
        yes, no = after(frame, open_edges, step)
        open_edges = no if any_holds else yes
        settled += yes if any_holds else no
    return (settled, open_edges) if any_holds else (open_edges, settled)


def all_of(frame: Frame, nodes: Sequence[ast.expr], *, any_holds: bool = False) -> Ways:
    return chain(frame, [lambda node=node: test(frame, node) for node in nodes], any_holds=any_holds)


def test(frame: Frame, node: ast.expr) -> Ways:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yes, no = test(frame, node.operand)
        return no, yes
    if isinstance(node, ast.BoolOp):
        return all_of(frame, node.values, any_holds=isinstance(node.op, ast.Or))
    return _simple_test(frame, node)


def _until_decided(frame: Frame, steps: Sequence[Callable[[], Value]], stop_at: bool) -> Value:
    builder, results = frame.builder, []
    try:
        for step in steps[:-1]:
            yes, no = operators.branch(frame, step())
            results += yes if stop_at else no
            builder.merge(Edge(edge.block, edge.variables) for edge in (no if stop_at else yes))
        results.append(builder.leave(steps[-1]()))
    except UnreachableError:
        pass
    return builder.merge(results)


def short_circuit(frame: Frame, node: ast.BoolOp) -> Value:
    steps = [lambda part=part: frame.evaluate(part) for part in node.values]
    return _until_decided(frame, steps, isinstance(node.op, ast.Or))


def compare(frame: Frame, node: ast.Compare, searched: Callable[[Frame, ast.expr], Value]) -> Value:
    """Compiles a comparison, which may be chained. `searched` evaluates the right side of a lone `in`."""
    operands = [frame.evaluate(node.left)]

    def link() -> Value:
        sign, part = node.ops[len(operands) - 1], node.comparators[len(operands) - 1]
        is_search = isinstance(sign, ast.In | ast.NotIn)
        alone = is_search and len(node.ops) == 1
        operands.append(searched(frame, part) if alone else frame.evaluate(part))
        left, right = operands[-2:]
        if type(sign) in operators.OPERATORS:
            return operators.binary(frame, operators.OPERATORS[type(sign)], left, right)
        holds = operators.contains(frame, right, left) if is_search else operators.identical(frame, left, right)
        return operators.negation(frame, holds) if isinstance(sign, ast.NotIn | ast.IsNot) else holds

    return _until_decided(frame, [link] * len(node.ops), False)
