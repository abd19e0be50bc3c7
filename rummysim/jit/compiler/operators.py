"""This module compiles operators, truth tests, identity and subscripts on values of any kind."""

import ast
import ctypes
import enum
import functools
import operator
from types import FunctionType, GeneratorType, MethodType, ModuleType, SimpleNamespace, UnionType
from typing import NoReturn

from rummysim.jit import decorators
from rummysim.jit.compiler import classes, heap, members, numbers
from rummysim.jit.compiler.builder import Edge
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import arithmetic, iteration, two_words
from rummysim.jit.compiler.runtime.primitives import Buffer, Slice
from rummysim.jit.compiler.types import (
    NONE,
    NOT_IMPLEMENTED,
    UNKNOWN,
    Constant,
    Kind,
    Literal,
    Pointer,
    Reference,
    Value,
    constant,
    fixed_tuple,
    is_fixed_tuple,
    items_of,
    literal,
)

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "and": "&"}
_SIGNS |= {"or": "|", "xor": "^", "lshift": "<<", "rshift": ">>", "matmul": "@", "eq": "==", "ne": "!="}
_SIGNS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
OPERATORS: dict[type, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"}
OPERATORS |= {ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift"}
OPERATORS |= {ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
OPERATORS |= {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
OPERATORS |= {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}


def refuse(frame: Frame, what: str, *values: Value) -> NoReturn:
    """Refuses an operation on these values. None is often just a variable's first value, so it is left to Python."""
    if any(value.type == NONE.type for value in values):
        frame.fail()
    for value in values:
        if _is_opaque(value.kind) and (reason := classes.refusal_for(value.kind.value)):
            raise reason
    names = " and ".join(classes.describe(value.kind) for value in values)
    raise UnsupportedError(f"the compiler {what} {names}; if the types are right, write that step another way")


def _is_opaque(kind: Kind) -> bool:
    """Returns whether a kind is a library's object, which may change, or compare in its own way."""
    if not isinstance(kind, Constant):
        return False
    simple = FunctionType | type | enum.Enum | ModuleType | None
    return not (isinstance(kind.value, simple) or type(kind.value) is object or kind.value in (NotImplemented, ...))


def _truth_of_kind(frame: Frame, value: Value) -> bool | str:
    """Returns the truth of a value of one kind: a bool if that is known while compiling, or else an IR bit."""
    kind = value.kind
    if isinstance(kind, Literal):
        return bool(kind.value)
    if numbers.is_number(kind):
        return numbers.nonzero(frame.builder, value)
    for name in ("__bool__", "__len__"):
        if answer := members.special(frame, value, name):
            answer = frame.dispatch(answer, lambda one: truth(frame, one))
            return _truth_of_kind(frame, answer)
    if _is_opaque(kind):
        refuse(frame, "cannot test", value)
    return bool(kind.value) if isinstance(kind, Constant) else True


def truth(frame: Frame, value: Value) -> Value:
    def one(value: Value) -> Value:
        found = _truth_of_kind(frame, value)
        return literal(found) if isinstance(found, bool) else numbers.from_bit(frame.builder, found)

    return frame.dispatch(value, one)


def branch(frame: Frame, value: Value) -> tuple[list[Edge], list[Edge]]:
    """Returns the edges on which a value is true, and those on which it is false. Each edge carries the value."""
    builder = frame.builder
    if value.type == UNKNOWN.type and not frame.is_bots:
        raise UnsupportedError("")
    yes: list[Edge] = []
    no: list[Edge] = []
    for edge in frame.split(value):
        for tested in builder.follow([edge], functools.partial(truth, frame, edge.value)):
            builder.merge([tested])
            if isinstance(tested.value.kind, Literal):
                (yes if tested.value.kind.value else no).append(builder.leave(edge.value))
                continue
            bit = "undef" if tested.value.known else numbers.nonzero(builder, tested.value)
            for edges, way in zip((yes, no), builder.fork(bit), strict=True):
                edges.append(Edge(way.block, way.variables, edge.value))
    return yes, no


def negation(frame: Frame, value: Value) -> Value:
    return frame.dispatch(truth(frame, value), lambda one: numbers.binary(frame, "xor", one, literal(True)))


def identical(frame: Frame, left: Value, right: Value) -> Value:
    builder = frame.builder
    for union, other in ((left, right), (right, left)):
        if not union.kind and isinstance(other.kind, Constant):
            if other.kind not in union.type:
                return literal(False)
            return numbers.from_bit(
                builder, builder.emit(f"icmp eq i64 {union.words[0]}, {frame.table.tag(other.kind)}")
            )
    return frame.dispatch_all([left, right], lambda a, b: _identical_kinds(frame, a, b))


def _identical_kinds(frame: Frame, left: Value, right: Value) -> Value:
    builder, cls = frame.builder, classes.python_class(left.kind)
    if isinstance(left.kind, Constant) and isinstance(right.kind, Constant):
        return literal(left.kind == right.kind)
    if cls is not classes.python_class(right.kind):
        return literal(False)
    if cls is bool:
        return numbers.binary(frame, "eq", left, right)
    if cls is int:
        return frame.call_runtime(arithmetic.same_whole, left, right)
    if decorators.is_unique(cls):
        return frame.call_runtime(two_words.are_identical, *items_of(left), *items_of(right))
    if isinstance(left.kind, Reference) and cls is not frozenset:
        return numbers.from_bit(builder, builder.emit(f"icmp eq i64 {left.words[0]}, {right.words[0]}"))
    raise UnsupportedError(f"`is` on {classes.describe(left.kind)} depends on how Python stores it; use ==")


def _by_method(frame: Frame, attempts: list[tuple[Value, str, Value]], otherwise: "functools.partial[Value]") -> Value:
    if not attempts:
        return otherwise()
    owner, name, other = attempts[0]
    answer = members.special(frame, owner, name, other) or NOT_IMPLEMENTED
    if NOT_IMPLEMENTED.kind not in answer.type:
        return answer
    return frame.dispatch(
        answer, lambda one: _by_method(frame, attempts[1:], otherwise) if one.kind == NOT_IMPLEMENTED.kind else one
    )


def _without_method(frame: Frame, name: str, left: Value, right: Value) -> Value:
    odd = (MethodType, FunctionType, SimpleNamespace, Slice)
    plain = not any(_is_opaque(v.kind) or (v.kind.cls in odd and not v.known) for v in (left, right))
    mixed = any(numbers.is_number(v.kind) and numbers.is_numpy(v.kind.cls) for v in (left, right))
    with_none = NONE.type in (left.type, right.type)
    if name == "eq" and plain and (with_none or not mixed):
        return _identical_kinds(frame, left, right)
    unordered = all(classes.python_class(v.kind) is dict or classes.is_plain(v.kind.cls) for v in (left, right))
    if name in ("lt", "le", "gt", "ge") and unordered and not frame.is_bots:
        frame.fail()  # Such a value may be a later item of sorted tuples, which is compared only after a tie.
    refuse(frame, f"knows no {_SIGNS[name]} between", left, right)


def _binary_kinds(frame: Frame, name: str, left: Value, right: Value, in_place: bool) -> Value:
    if name == "or" and all(v.known and isinstance(v.kind.value, type | UnionType | None) for v in (left, right)):
        return constant(left.kind.value | right.kind.value)
    a, b = (v if isinstance(getattr(v.kind, "value", None), type) else members.decay(frame, v) for v in (left, right))
    if numbers.is_number(a.kind) and numbers.is_number(b.kind):
        return numbers.binary(frame, name, a, b)
    if a.known and b.known and a.kind.cls is b.kind.cls is str and name in (*numbers.COMPARISONS, "add"):
        return literal(getattr(operator, name)(a.kind.value, b.kind.value))
    if name == "ne" and all(classes.member_of(v.kind, "__ne__") is classes.MISSING for v in (a, b)):
        return negation(frame, _binary_kinds(frame, "eq", a, b, False))
    attempts = [(a, f"__{name}__", b), (b, f"__{_MIRRORED.get(name, 'r' + name)}__", a)]
    if a.kind.cls is not b.kind.cls and issubclass(b.kind.cls, a.kind.cls) and classes.is_plain(b.kind.cls):
        if name not in _MIRRORED:
            refuse(frame, f"knows no {_SIGNS[name]} between", a, b)
        attempts.reverse()
    attempts[:0] = [(a, f"__i{name}__", b)] * in_place
    return _by_method(frame, attempts, functools.partial(_without_method, frame, name, a, b))


def binary(frame: Frame, name: str, left: Value, right: Value, *, in_place: bool = False) -> Value:
    return frame.dispatch_all([left, right], lambda a, b: _binary_kinds(frame, name, a, b, in_place))


def unary(frame: Frame, name: str, value: Value) -> Value:
    def one(value: Value) -> Value:
        value = members.decay(frame, value)
        if numbers.is_number(value.kind):
            return numbers.unary(frame, name, value)
        return members.special(frame, value, f"__{name}__") or refuse(frame, "knows no such sign for", value)

    return frame.dispatch(value, one)


def contains(frame: Frame, container: Value, item: Value) -> Value:
    def one(container: Value) -> Value:
        if isinstance(container.kind, Constant) and isinstance(container.kind.value, type):
            refuse(frame, "cannot search", container)
        found = members.special(frame, members.decay(frame, container), "__contains__", item)
        return truth(frame, found or frame.call_runtime(iteration.search, container, item))

    return frame.dispatch(container, one)


def _of_fixed_tuple(frame: Frame, items: list[Value], key: Value) -> Value | None:
    if key.kind.cls is Slice and all(part.known for part in items_of(key)):
        bounds = [part.kind.value for part in items_of(key)]
        if all(type(bound) is int or bound is None for bound in bounds) and bounds[2] != 0:
            return fixed_tuple(items[slice(*bounds)])
    if isinstance(key.kind, Literal) and key.kind.cls in (int, bool) and -len(items) <= key.kind.value < len(items):
        return items[int(key.kind.value)]
    return None


def _subscript_kinds(frame: Frame, owner: Value, key: Value) -> Value:
    builder, kind = frame.builder, owner.kind
    if isinstance(kind, Pointer):
        size = ctypes.sizeof(kind.cls)
        address = builder.address(owner.words[0], builder.general(key).words[0], f"[{size} x i8]")
        return members.read_record(frame, address, kind.cls)
    if kind.cls is Buffer:
        return heap.get_item(frame, owner, builder.general(key).words[0])
    if is_fixed_tuple(kind) and (found := _of_fixed_tuple(frame, items_of(owner), members.decay(frame, key))):
        return found
    if isinstance(kind, Constant) and isinstance(kind.value, enum.EnumType):
        owner = frame.module.constants.value_of(builder, dict(kind.value.__members__))
    elif isinstance(kind, Constant) and isinstance(kind.value, type) and hasattr(kind.value, "__class_getitem__"):
        return owner
    if kind.cls is GeneratorType:
        refuse(frame, "cannot index", owner)
    found = members.special(frame, members.decay(frame, owner), "__getitem__", key)
    return found or refuse(frame, "cannot index", owner)


def subscript(frame: Frame, owner: Value, key: Value) -> Value:
    return frame.dispatch_all([owner, key], lambda a, b: _subscript_kinds(frame, a, b))


def set_subscript(frame: Frame, owner: Value, key: Value, value: Value | None) -> None:
    """Compiles `owner[key] = value`, or `del owner[key]` if `value` is None."""

    def assign(owner: Value, key: Value) -> Value | None:
        if owner.kind.cls is Buffer and value:
            heap.set_item(frame, owner, frame.builder.general(key).words[0], value)
            return None
        name, arguments = ("__setitem__", [key, value]) if value else ("__delitem__", [key])
        return members.special(frame, owner, name, *arguments) or refuse(frame, "cannot change an item of", owner)

    frame.dispatch_all([owner, key], assign)
