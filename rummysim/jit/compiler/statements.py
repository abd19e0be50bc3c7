"""This module compiles statements."""

import ast
import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from rummysim.jit.compiler import calls, conditions, expressions, loops, members, operators, targets, variables
from rummysim.jit.compiler.builder import Edge
from rummysim.jit.compiler.errors import (
    CATCHABLE,
    STATUS_BITS,
    UNFORESEEN,
    UnreachableError,
    UnsupportedError,
    status_of,
)
from rummysim.jit.compiler.frames import Frame, Loop
from rummysim.jit.compiler.runtime import output
from rummysim.jit.compiler.types import NONE, UNBOUND, UNKNOWN, Value, is_fixed_tuple, items_of

_CURES: dict[type, str] = {
    ast.With: "`with` does not compile; do that work once, at the top of the bot",
    ast.ClassDef: "a class is defined within a function; move it to the top of the file",
}


def run_body(frame: Frame) -> None:
    node = frame.scope.node
    if isinstance(node, ast.FunctionDef):
        run(frame, node.body)
        return

    def expression() -> None:
        if isinstance(node, ast.Lambda):
            _return(frame, ast.Return(node.body))
        emit, first = frame.on_yield, variables.load(frame, ".0")
        assert emit
        expressions.comprehension_loops(
            frame, node.generators, first, lambda: emit(expressions.evaluate(frame, node.elt))
        )

    _guarded(frame, node, expression)


def _guarded(frame: Frame, node: ast.AST, code: Callable[[], object]) -> None:
    """Calls `code` to compile a node. An obstacle in a bot's code is only noted, since it may go away as types grow."""
    builder = frame.builder
    before = dict(builder.variables) if frame.module.surveying else {}
    try:
        with frame.at(node):
            code()
    except UnsupportedError as error:
        if not frame.is_bots:
            raise
        builder.block, builder.variables = builder.new_block(), before
        frame.note(error, builder.block)
        if not frame.module.surveying or not isinstance(node, ast.stmt):
            frame.fail()
        for part in ast.walk(node):
            stored = isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
            name = getattr(part, "id" if stored else "name", None)
            if isinstance(name, str) and frame.scope.resolve(name):
                variables.store(frame, name, UNKNOWN)
        if isinstance(node, ast.Return):
            frame.returns.append(builder.leave(UNKNOWN))
            raise UnreachableError from None
        if isinstance(node, ast.With | ast.Try | ast.If | ast.For | ast.While):
            run(frame, node.body)
        elif isinstance(node, ast.Match):
            for case in node.cases:
                taken, passed = builder.fork("undef")
                builder.merge([*_branch(frame, [taken], case.body), passed])


def _unsupported(frame: Frame, node: ast.stmt) -> None:
    raise UnsupportedError(_CURES.get(type(node), "this kind of statement does not compile; write it another way"))


def run(frame: Frame, body: Sequence[ast.stmt]) -> None:
    for node in body:
        _guarded(frame, node, functools.partial(_RULES.get(type(node), _unsupported), frame, node))


def _assign(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = expressions.evaluate(frame, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            targets.assign(frame, target, value)


def _update(frame: Frame, node: ast.AugAssign) -> None:
    def changed(old: Value) -> Value:
        name = operators.OPERATORS[type(node.op)]
        return operators.binary(frame, name, old, expressions.evaluate(frame, node.value), in_place=True)

    target = node.target
    if isinstance(target, ast.Name):
        variables.store(frame, target.id, changed(variables.load(frame, target.id)))
        return
    owner = expressions.evaluate(frame, target.value)
    if isinstance(target, ast.Attribute):
        members.set_attribute(frame, owner, target.attr, changed(members.attribute(frame, owner, target.attr)))
    else:
        key = expressions.evaluate(frame, target.slice)
        operators.set_subscript(frame, owner, key, changed(operators.subscript(frame, owner, key)))


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner = expressions.evaluate(frame, target.value)
            operators.set_subscript(frame, owner, expressions.evaluate(frame, target.slice), None)
        elif isinstance(target, ast.Name) and frame.scope.resolve(target.id):
            variables.load(frame, target.id)
            variables.store(frame, target.id, UNBOUND)
        else:
            raise UnsupportedError("`del` compiles only for items and local variables; set it to None")


def _branch(frame: Frame, edges: list[Edge], body: Sequence[ast.stmt]) -> list[Edge]:
    return frame.builder.follow(edges, lambda: run(frame, body))


def _if(frame: Frame, node: ast.If) -> None:
    yes, no = conditions.test(frame, node.test)
    frame.builder.merge([*_branch(frame, yes, node.body), *_branch(frame, no, node.orelse)])


def _round(frame: Frame, loop: Loop, entry: list[Edge], body: Sequence[ast.stmt]) -> None:
    """Compiles one round of a loop. A loop over a generator has its round compiled once for each `yield`."""
    frame.loops.append(inner := Loop(loop.breaks))
    try:
        ends = _branch(frame, entry, body)
    finally:
        frame.loops.pop()
    frame.builder.merge([*ends, *inner.continues])


def _while(frame: Frame, node: ast.While) -> None:
    loop, finished = Loop(), []

    def once() -> None:
        yes, no = conditions.test(frame, node.test)
        finished.extend(no)
        _round(frame, loop, yes, node.body)

    loops.repeat(frame, node, once)
    frame.builder.merge([*_branch(frame, finished, node.orelse), *loop.breaks])


def _for(frame: Frame, node: ast.For) -> None:
    builder, loop = frame.builder, Loop()
    items = expressions.iterable(frame, node.iter)

    def once(item: Value) -> None:
        targets.assign(frame, node.target, item)
        _round(frame, loop, [builder.leave()], node.body)

    finished = builder.follow([builder.leave()], lambda: loops.iterate(frame, items, once))
    builder.merge([*_branch(frame, finished, node.orelse), *loop.breaks])


def _jump(frame: Frame, edges: list[Edge], value: Value = NONE) -> None:
    edges.append(frame.builder.leave(value))
    raise UnreachableError


def _return(frame: Frame, node: ast.Return) -> None:
    _jump(frame, frame.returns, expressions.evaluate(frame, node.value) if node.value else NONE)


def _is_harmless(nodes: Sequence[ast.expr | None]) -> bool:
    """Returns whether building an exception's message can have no effect, since compiled code never builds one."""
    return all(node is None or isinstance(node, ast.Constant) for node in nodes)


def _raise(frame: Frame, node: ast.Raise) -> None:
    error = node.exc
    if isinstance(error, ast.Call) and _is_harmless(error.args) and not error.keywords:
        error = error.func
    if isinstance(error, ast.Name) and _is_harmless([node.cause]) and not frame.scope.resolve(error.id):
        frame.fail(status_of(getattr(variables.load(frame, error.id).kind, "value", None)))  # type: ignore[arg-type]
    frame.fail()


def _assert(frame: Frame, node: ast.Assert) -> None:
    if not sys.flags.optimize:
        yes, no = conditions.test(frame, node.test)
        frame.builder.follow(
            no, lambda: frame.fail(status_of(AssertionError) if _is_harmless([node.msg]) else UNFORESEEN)
        )
        frame.builder.merge(yes)


def _caught_statuses(frame: Frame, handler: ast.ExceptHandler) -> int:
    """Returns a mask with a bit for each status that the handler catches."""
    wanted: Any = BaseException
    if handler.type:
        named = expressions.evaluate(frame, handler.type)
        parts = items_of(named) if is_fixed_tuple(named.kind) else [named]
        wanted = tuple(getattr(part.kind, "value", None) for part in parts)
        if not all(isinstance(cls, type) for cls in wanted):
            raise UnsupportedError("the class that `except` catches is not fixed; name it")
    return sum(1 << status_of(error) for error in CATCHABLE if issubclass(error, wanted))


def _status_bit(frame: Frame, status: str) -> str:
    return frame.builder.emit(f"shl i64 1, {frame.builder.emit(f'and i64 {status}, {(1 << STATUS_BITS) - 1}')}")


def _try(frame: Frame, node: ast.Try) -> None:
    """Compiles a `try` statement. The `finally` block is compiled once for each way out."""
    if not node.finalbody:
        _try_except(frame, node)
        return
    if frame.scope.is_generator:
        raise UnsupportedError("`finally` does not compile in a generator; put that code after the `try`")
    builder, outer = frame.builder, (frame.handler, frame.returns, frame.loops)
    raised: list[Edge] = []
    returns: list[Edge] = []
    frame.handler, frame.returns, frame.loops = raised, returns, [loop := Loop()]
    try:
        ends = builder.follow([builder.leave()], lambda: _try_except(frame, node))
    finally:
        frame.handler, frame.returns, frame.loops = outer
    with suppress(UnreachableError):
        status = builder.merge(raised).words[0]
        # A `return` in `finally` swallows an exception, but must not stop a move from being given back.
        known = builder.emit(f"and i64 {_status_bit(frame, status)}, {sum(1 << status_of(e) for e in CATCHABLE)}")
        frame.fail_if(builder.emit(f"icmp eq i64 {known}, 0"), status)
        run(frame, node.finalbody)
        frame.fail(status)
    around = frame.loops[-1] if frame.loops else Loop()
    for edges, target in ((returns, frame.returns), (loop.breaks, around.breaks), (loop.continues, around.continues)):
        with suppress(UnreachableError):
            value = builder.merge(edges)
            run(frame, node.finalbody)
            _jump(frame, target, value)
    builder.merge(_branch(frame, ends, node.finalbody))


def _only_shows(handler: ast.ExceptHandler) -> bool:
    """Returns whether a handler seems only to print its exception. Any other use of the exception is left to Python."""
    for node in ast.walk(handler):
        called = getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""
        shows = isinstance(node, ast.FormattedValue) or called in ("print", "str", "repr", *output.LOG_METHODS)
        if not shows and any(getattr(part, "id", None) == handler.name for part in ast.iter_child_nodes(node)):
            return False
    return True


def _try_except(frame: Frame, node: ast.Try) -> None:
    builder, outer = frame.builder, frame.handler
    raised: list[Any] = []
    frame.handler = raised
    try:
        ends = _branch(frame, [builder.leave()], node.body)
    finally:
        frame.handler = outer
    ends = _branch(frame, ends, node.orelse)
    try:
        status = builder.merge(raised).words[0]
        bit = _status_bit(frame, status)
        for handler in node.handlers:
            taken = builder.emit(f"and i64 {bit}, {_caught_statuses(frame, handler)}")
            yes, no = builder.fork(builder.emit(f"icmp ne i64 {taken}, 0"))
            if handler.name and not frame.scope.resolve(handler.name):
                raise UnsupportedError("the exception is given the name of a global; leave out `as`")
            if variable := frame.scope.resolve(handler.name or ""):
                if variable.boxed:
                    raise UnsupportedError("an inner function uses the exception; leave out `as`")
                caught = calls.inline_value(output.Caught, [])
                yes.variables[frame.path, variable] = caught if _only_shows(handler) else UNBOUND
            for end in _branch(frame, [yes], handler.body):
                end.variables |= {(frame.path, variable): UNBOUND} if variable else {}
                ends.append(end)
            builder.merge([no])
        frame.fail(status)
    except UnreachableError:
        builder.merge(ends)


def _matches(frame: Frame, pattern: ast.pattern, value: Value) -> conditions.Ways:
    match pattern:
        case ast.MatchValue(wanted):
            return conditions.branch(frame, operators.binary(frame, "eq", value, expressions.evaluate(frame, wanted)))
        case ast.MatchSingleton(wanted_constant):
            known = frame.module.constants.value_of(frame.builder, wanted_constant)
            return conditions.branch(frame, operators.identical(frame, value, known))
        case ast.MatchAs(None, name):
            if name:
                variables.store(frame, name, value)
            return [frame.builder.leave()], []
        case ast.MatchAs(ast.MatchValue() | ast.MatchOr() as inner, str(name)):
            steps = (inner, ast.MatchAs(None, name))
            return conditions.chain(frame, [functools.partial(_matches, frame, step, value) for step in steps])
        case ast.MatchOr(patterns):
            return conditions.chain(
                frame, [functools.partial(_matches, frame, p, value) for p in patterns], any_holds=True
            )
        case ast.MatchSequence(patterns) if is_fixed_tuple(value.kind) and len(patterns) == len(value.kind.types):
            # Python binds names only once the whole pattern has matched, so captures come last.
            pairs = sorted(zip(patterns, items_of(value), strict=True), key=lambda p: isinstance(p[0], ast.MatchAs))
            if not any(isinstance(part, ast.MatchSequence) or getattr(part, "pattern", None) for part in patterns):
                return conditions.chain(frame, [functools.partial(_matches, frame, *pair) for pair in pairs])
    raise UnsupportedError("" if value.type == UNKNOWN.type else "this pattern does not compile; use `if` and `elif`")


def _match(frame: Frame, node: ast.Match) -> None:
    value = expressions.evaluate(frame, node.subject)
    untaken, ends = [frame.builder.leave()], []
    for case in node.cases:
        steps = [functools.partial(_matches, frame, case.pattern, value)]
        steps += [functools.partial(conditions.test, frame, case.guard)] if case.guard else []
        with frame.at(case.pattern):
            yes, untaken = conditions.after(frame, untaken, functools.partial(conditions.chain, frame, steps))
        ends += _branch(frame, yes, case.body)
    frame.builder.merge([*ends, *untaken])


def _define(frame: Frame, node: ast.FunctionDef) -> None:
    decorators = [expressions.evaluate(frame, decorator) for decorator in node.decorator_list]
    value = expressions.closure(frame, node)
    for decorator in reversed(decorators):
        value = frame.call(decorator, [value], {})
    variables.store(frame, node.name, value)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> None:
    refusal = UnsupportedError("it imports within a function; move the import to the top of the file")
    for alias in node.names:
        path = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
        # The import gives the module's stand-in. The real module would lead to all that this process holds.
        if not isinstance(module := frame.code.function.__globals__.get(f"import {path}"), ModuleType):
            raise refusal
        if isinstance(node, ast.ImportFrom) and hasattr(module, alias.name) and not alias.name.startswith("_"):
            found = getattr(module, alias.name)
        elif isinstance(node, ast.Import) and (alias.asname or "." not in path):
            found = module
        else:
            raise refusal
        variables.store(frame, alias.asname or alias.name, frame.module.constants.value_of(frame.builder, found))


def _expression(frame: Frame, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):
        expressions.evaluate(frame, node.value)


_RULES: dict[type, Callable[[Frame, Any], object]] = {
    ast.AnnAssign: _assign,
    ast.Assert: _assert,
    ast.Assign: _assign,
    ast.AugAssign: _update,
    ast.Break: lambda frame, node: _jump(frame, frame.loops[-1].breaks),
    ast.Continue: lambda frame, node: _jump(frame, frame.loops[-1].continues),
    ast.Delete: _delete,
    ast.Expr: _expression,
    ast.For: _for,
    ast.FunctionDef: _define,
    ast.Global: lambda frame, node: None,
    ast.If: _if,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Match: _match,
    ast.Nonlocal: lambda frame, node: None,
    ast.Pass: lambda frame, node: None,
    ast.Raise: _raise,
    ast.Return: _return,
    ast.Try: _try,
    ast.While: _while,
}
