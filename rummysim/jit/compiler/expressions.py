"""This module compiles expressions."""

import ast
import dis
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, GeneratorType
from typing import Any

from rummysim.jit.compiler import (
    calls,
    conditions,
    functions,
    loops,
    members,
    operators,
    syntax_trees,
    targets,
)
from rummysim.jit.compiler import variables as names
from rummysim.jit.compiler.code import Code
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import functional, iteration, mappings, output, sequences, sets, text
from rummysim.jit.compiler.runtime.primitives import Slice
from rummysim.jit.compiler.types import (
    NONE,
    UNKNOWN,
    Value,
    fields_of,
    fixed_tuple,
    is_fixed_tuple,
    items_of,
    literal,
    struct,
)

_LONGEST_FIXED_TUPLE = 16


def evaluate(frame: Frame, node: ast.expr, *, consumed: bool = False) -> Value:
    """Compiles an expression. `consumed` means that it is looped over at most once, so a generator needs no state."""
    builder, surveying = frame.builder, frame.module.surveying and frame.is_bots
    before = dict(builder.variables) if surveying else {}
    try:
        with frame.at(node):
            if type(node) not in _RULES:
                raise UnsupportedError("this kind of expression does not compile; write it another way")
            value = _RULES[type(node)](frame, node)
            if frame.is_bots and not consumed and any(kind.cls is GeneratorType for kind in value.type):
                return frame.dispatch(value, lambda one: _tracked(frame, one))
            return value
    except UnsupportedError as error:
        if not surveying:
            raise
        builder.block, builder.variables = builder.new_block(), before
        frame.note(error, builder.block)
        return UNKNOWN


def _tracked(frame: Frame, value: Value) -> Value:
    return frame.call_runtime(iteration.Iterator, value) if value.kind.cls is GeneratorType else value


def _constant_set(frame: Frame, node: ast.expr, *, copied: bool) -> Value | None:
    """Returns the frozenset that Python made of a set display of constants, or None.

    With `copied`, Python must copy the frozenset into a new set. Without, Python must loop over the frozenset itself.
    The frozenset decides the order of a loop and differs between versions of Python, so it is read from the bytecode.
    """
    if not isinstance(node, ast.Set) or any(isinstance(part, ast.Name | ast.Starred) for part in ast.walk(node)):
        return None
    for code in syntax_trees.code_objects(frame.code.function.__code__):
        for step, after in itertools.pairwise(dis.get_instructions(code)):
            is_here = step.positions and step.positions[::2] in ((node.lineno, node.col_offset), (node.lineno, None))
            if is_here and isinstance(step.argval, frozenset) and (after.opname == "SET_UPDATE") == copied:
                return frame.module.constants.value_of(frame.builder, step.argval)
    return None


def iterable(frame: Frame, node: ast.expr) -> Value:
    """Compiles an expression that a loop is about to go through. A short list display becomes a tuple."""
    if isinstance(node, ast.List) and 0 < len(node.elts) <= _LONGEST_FIXED_TUPLE and not _has_star(node):
        return evaluate(frame, ast.copy_location(_as_tuple(node), node))
    return _constant_set(frame, node, copied=False) or evaluate(frame, node, consumed=True)


def _has_star(node: ast.List | ast.Tuple) -> bool:
    return any(isinstance(part, ast.Starred) for part in node.elts)


def _as_tuple(node: Any) -> ast.Tuple:
    if not hasattr(node, "as_tuple"):  # Sites are keyed by node, so each pass must get the same tuple node.
        node.as_tuple = ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
    return node.as_tuple  # type: ignore[no-any-return]


def _method(frame: Frame, owner: Value, name: str, *arguments: Value) -> Value:
    return frame.call(members.attribute(frame, owner, name), list(arguments), {})


def _list(frame: Frame, node: ast.List | ast.Tuple) -> Value:
    made = frame.call_runtime(sequences.empty_list)
    for part in node.elts:
        if isinstance(part, ast.Starred):
            _method(frame, made, "extend", evaluate(frame, part.value, consumed=True))
        else:
            _method(frame, made, "append", evaluate(frame, part))
    return made


def _tuple(frame: Frame, node: ast.Tuple) -> Value:
    if frame.is_bots and (_has_star(node) or len(node.elts) > _LONGEST_FIXED_TUPLE):
        return frame.call_runtime(sequences.tuple_of_list, _list(frame, node))
    return fixed_tuple(_spread(frame, node.elts, False))


def _set(frame: Frame, node: ast.Set) -> Value:
    if known := _constant_set(frame, node, copied=True):
        return frame.call_runtime(sets.make_set, known)
    made = frame.call_runtime(sets.make_set)
    for part in node.elts:
        starred = isinstance(part, ast.Starred)
        _method(
            frame,
            made,
            "update" if starred else "add",
            evaluate(frame, getattr(part, "value", part) if starred else part),
        )
    return made


def _dict(frame: Frame, node: ast.Dict) -> Value:
    made = frame.call_runtime(mappings.make_dict)
    for key, value in zip(node.keys, node.values, strict=True):
        if key:
            operators.set_subscript(frame, made, evaluate(frame, key), evaluate(frame, value))
        else:
            frame.call_runtime(mappings.merge_into, made, evaluate(frame, value))
    return made


def comprehension_loops(frame: Frame, clauses: list[ast.comprehension], first: Value, body: Callable[[], Any]) -> None:
    clause, *inner = clauses
    builder = frame.builder

    def rest() -> None:
        if inner:
            comprehension_loops(frame, inner, iterable(frame, inner[0].iter), body)
        else:
            body()

    def each(item: Value) -> None:
        targets.assign(frame, clause.target, item)
        kept, skipped = conditions.all_of(frame, clause.ifs)
        builder.merge([*builder.follow(kept, rest), *skipped])

    with frame.at(clause.iter):
        loops.iterate(frame, first, each)


@contextmanager
def _inside(frame: Frame, node: ast.expr) -> Iterator[None]:
    outer = frame.scope
    frame.scope = inner = outer.children[node]
    try:
        names.enter_scope(frame, inner)
        yield
        names.leave_scope(frame, inner)
    finally:
        frame.scope = outer


def _comprehension(frame: Frame, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    first = iterable(frame, node.generators[0].iter)
    start = {ast.ListComp: sequences.empty_list, ast.SetComp: sets.make_set, ast.DictComp: mappings.make_dict}
    made = frame.call_runtime(start[type(node)])

    def add() -> None:
        if isinstance(node, ast.DictComp):
            operators.set_subscript(frame, made, evaluate(frame, node.key), evaluate(frame, node.value))
        else:
            _method(frame, made, "append" if isinstance(node, ast.ListComp) else "add", evaluate(frame, node.elt))

    with _inside(frame, node):
        comprehension_loops(frame, node.generators, first, add)
    return made


def _inner_code(frame: Frame, node: ast.AST) -> Code:
    return Code(frame.scope.children[node], frame.code.function, frame.code.origin)


def _generator(frame: Frame, node: ast.GeneratorExp) -> Value:
    code, first = _inner_code(frame, node), iterable(frame, node.generators[0].iter)
    return functions.invoke(frame, code, [first, *(names.held(frame, variable) for variable in code.scope.captured)])


def closure(frame: Frame, node: ast.Lambda | ast.FunctionDef) -> Value:
    code, given = _inner_code(frame, node), node.args
    positional = [*given.posonlyargs, *given.args]
    pairs = [
        *zip(positional[len(positional) - len(given.defaults) :], given.defaults, strict=True),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    defaults: dict[Any, Value] = {parameter.arg: evaluate(frame, value) for parameter, value in pairs if value}
    return struct(FunctionType, defaults | {v: names.held(frame, v) for v in code.scope.captured}, code)


def _spread(frame: Frame, nodes: list[ast.expr], consumed: bool, shown: bool = False) -> list[Value]:
    values = []
    for node in nodes:
        if shown and isinstance(node, ast.JoinedStr):
            values.append(_formatted(frame, node, shown=True))
        elif not isinstance(node, ast.Starred):
            values.append(evaluate(frame, node, consumed=consumed))
        elif is_fixed_tuple((many := evaluate(frame, node.value)).kind):
            values += items_of(many)
        else:
            raise calls.unknown_length(many)
    return values


def _call(frame: Frame, node: ast.Call) -> Value:
    if isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args:
        owner = names.load(frame, frame.code.scope.parameters[0])
        return struct(members.Super, {"class": names.load(frame, "__class__"), "self": owner})
    callee = evaluate(frame, node.func)
    last = node.args[-1] if node.args and isinstance(node.args[-1], ast.Starred) else None
    arguments = _spread(
        frame, node.args[:-1] if last else node.args, calls.consumes_at_once(callee), calls.only_shows(callee)
    )
    if last:
        many = evaluate(frame, last.value)
        callee, arguments = calls.with_spread(frame, callee, arguments, many, len(node.keywords))
    keywords = {}
    for keyword in node.keywords:
        value = evaluate(frame, keyword.value)
        if keyword.arg:
            keywords[keyword.arg] = value
        elif value.kind and value.kind.cls is functional.NamedArguments:
            keywords |= fields_of(value)
        else:
            raise UnsupportedError("** spreads a dictionary into a call; name the arguments one by one")
    return frame.call(callee, arguments, keywords)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    names.store(frame, node.target.id, value)
    return value


def _if(frame: Frame, node: ast.IfExp) -> Value:
    builder = frame.builder
    yes, no = conditions.test(frame, node.test)
    first = builder.follow(yes, lambda: evaluate(frame, node.body))
    return builder.merge([*first, *builder.follow(no, lambda: evaluate(frame, node.orelse))])


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    value = evaluate(frame, node.operand)
    if isinstance(node.op, ast.Not):
        return operators.negation(frame, value)
    return operators.unary(frame, operators.OPERATORS[type(node.op)], value)


def _formatted(frame: Frame, node: ast.JoinedStr, *, shown: bool = False) -> Value:
    """Compiles an f-string. `shown` means that the text is only printed or logged, so it is not built."""
    unwritten = shown or any(getattr(p, "format_spec", None) or getattr(p, "conversion", -1) != -1 for p in node.values)
    texts = []
    for part in node.values:
        value = evaluate(frame, part.value if isinstance(part, ast.FormattedValue) else part)
        if not unwritten:
            texts.append(frame.call_runtime(text.text_in_braces, value))
        elif isinstance(part, ast.FormattedValue):
            conversion = literal(chr(part.conversion) if part.conversion != -1 else "")
            spec = evaluate(frame, part.format_spec) if part.format_spec else literal("")
            frame.call_runtime(output.check_format, value, conversion, spec)
    return calls.inline_value(output.Unwritten, []) if unwritten else frame.call_runtime(text.joined, *texts)


def _yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    assert frame.on_yield
    if isinstance(node, ast.YieldFrom):
        loops.iterate(frame, iterable(frame, node.value), frame.on_yield)
    else:
        frame.on_yield(evaluate(frame, node.value) if node.value else NONE)
    return NONE


def _slice(frame: Frame, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    return calls.inline_value(Slice, [evaluate(frame, part) if part else NONE for part in parts])


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    return operators.binary(
        frame, operators.OPERATORS[type(node.op)], evaluate(frame, node.left), evaluate(frame, node.right)
    )


def searched(frame: Frame, node: ast.expr) -> Value:
    """Compiles the right side of `in`. A list display or a set of constants becomes a tuple, and is not built."""
    if isinstance(node, ast.List) or (
        isinstance(node, ast.Set) and all(isinstance(e, ast.Constant) for e in node.elts)
    ):
        return evaluate(frame, _as_tuple(node))
    return evaluate(frame, node, consumed=True)


_RULES: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Attribute: lambda frame, node: members.attribute(frame, evaluate(frame, node.value), node.attr),
    ast.BinOp: _binary,
    ast.BoolOp: lambda frame, node: conditions.short_circuit(frame, node),
    ast.Call: _call,
    ast.Compare: lambda frame, node: conditions.compare(frame, node, searched),
    ast.Constant: lambda frame, node: frame.module.constants.value_of(frame.builder, node.value),
    ast.Dict: _dict,
    ast.DictComp: _comprehension,
    ast.GeneratorExp: _generator,
    ast.IfExp: _if,
    ast.JoinedStr: _formatted,
    ast.Lambda: closure,
    ast.List: _list,
    ast.ListComp: _comprehension,
    ast.Name: lambda frame, node: names.load(frame, node.id),
    ast.NamedExpr: _named,
    ast.Set: _set,
    ast.SetComp: _comprehension,
    ast.Slice: _slice,
    ast.Subscript: lambda frame, node: operators.subscript(
        frame, evaluate(frame, node.value), evaluate(frame, node.slice)
    ),
    ast.Tuple: _tuple,
    ast.UnaryOp: _unary,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
