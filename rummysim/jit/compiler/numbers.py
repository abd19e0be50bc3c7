"""This module compiles scalar arithmetic as Python and NumPy define it. What 64 bits cannot give is left to Python."""

import functools
import operator
from typing import Any

import numpy as np

from rummysim.jit.compiler.builder import Builder
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import OVERFLOW, UNFORESEEN, UnsupportedError, status_of
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.runtime import arithmetic
from rummysim.jit.compiler.types import Kind, Literal, Scalar, Value, literal, scalar

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_EXACT_IN_A_FLOAT = 2**53
_BITWISE = ("and", "or", "xor")


def is_number(kind: Kind | None) -> bool:
    return isinstance(kind, Scalar) or (isinstance(kind, Literal) and kind.cls is not str)


@functools.cache
def category(cls: type) -> str:
    """Returns NumPy's letter for a class of numbers: b, i, u or f."""
    return np.dtype(cls).kind


def is_numpy(cls: type) -> bool:
    return cls not in (bool, int, float)


def _float_type(cls: type) -> str:
    return "float" if cls is np.float32 else "double"


def as_float(builder: Builder, value: Value) -> str:
    word = builder.general(value).words[0]
    if value.kind.cls is np.float32:
        return builder.emit(f"bitcast i32 {builder.emit(f'trunc i64 {word} to i32')} to float")
    return builder.emit(f"bitcast i64 {word} to double")


def from_float(builder: Builder, cls: type, number: str) -> Value:
    if cls is np.float32:
        return scalar(cls, builder.emit(f"zext i32 {builder.emit(f'bitcast float {number} to i32')} to i64"))
    return scalar(cls, builder.emit(f"bitcast double {number} to i64"))


def from_bit(builder: Builder, bit: str, cls: type = bool) -> Value:
    return scalar(cls, builder.emit(f"zext i1 {bit} to i64"))


def nonzero(builder: Builder, value: Value) -> str:
    if category(value.kind.cls) == "f":
        return builder.emit(f"fcmp une {_float_type(value.kind.cls)} {as_float(builder, value)}, 0.0")
    return builder.emit(f"icmp ne i64 {builder.general(value).words[0]}, 0")


def _fitted(frame: Frame, cls: Any, word: str) -> Value:
    if is_numpy(cls) and cls is not np.int64:
        limits, builder = np.iinfo(cls), frame.builder
        above_least = builder.emit(f"sub i64 {word}, {limits.min}")
        span = min(int(limits.max), 2**63 - 1) - int(limits.min)
        frame.fail_if(builder.emit(f"icmp ugt i64 {above_least}, {span}"), OVERFLOW)
    return scalar(cls, word)


def convert(frame: Frame, value: Value, cls: type) -> Value:
    builder, source = frame.builder, value.kind.cls
    if source is cls:
        return builder.general(value)
    if category(cls) == "b":
        return from_bit(builder, nonzero(builder, value), cls)
    if category(source) != "f":
        word = builder.general(value).words[0]
        if category(cls) != "f":
            return _fitted(frame, cls, word)
        target = _float_type(cls) if is_numpy(source) else "double"
        number = builder.emit(f"sitofp i64 {word} to {target}")
        if target == _float_type(cls):
            return from_float(builder, cls, number)
    else:
        number = as_float(builder, value)
        number = builder.emit(f"fpext float {number} to double") if source is np.float32 else number
    if cls is np.float32:
        return from_float(builder, cls, builder.emit(f"fptrunc double {number} to float"))
    if category(cls) == "f":
        return from_float(builder, cls, number)
    size = builder.intrinsic("double", "llvm.fabs.f64", number)
    frame.fail_if(builder.emit(f"fcmp uge double {size}, {float(2**63):.1f}"), OVERFLOW)
    return _fitted(frame, cls, builder.emit(f"fptosi double {number} to i64"))


@functools.cache
def common_class(first: type, second: type) -> type:
    if not is_numpy(first) and not is_numpy(second):
        return float if float in (first, second) else int if int in (first, second) else bool
    return np.result_type(*(np.dtype(cls) if is_numpy(cls) else cls() for cls in (first, second))).type


def _inexact(builder: Builder, value: Value) -> str:
    """Emits a test of whether a whole number is too large for a float to hold exactly."""
    moved = builder.emit(f"add i64 {builder.general(value).words[0]}, {_EXACT_IN_A_FLOAT}")
    return builder.emit(f"icmp ugt i64 {moved}, {2 * _EXACT_IN_A_FLOAT}")


def _compare(frame: Frame, name: str, left: Value, right: Value, cls: type) -> Value:
    builder, result = frame.builder, np.bool_ if is_numpy(cls) else bool
    if category(cls) != "f":
        a, b = (builder.general(side).words[0] for side in (left, right))
        return from_bit(builder, builder.emit(f"icmp {'s' * (name[0] in 'lg')}{name} i64 {a}, {b}"), result)
    a, b = (as_float(builder, convert(frame, side, cls)) for side in (left, right))
    for side in (left, right):
        if cls is float and side.kind.cls is int:
            # Python compares an int with a float exactly. Rounding can only matter if it makes them equal.
            tie = builder.emit(f"fcmp oeq double {a}, {b}")
            frame.fail_if(builder.emit(f"and i1 {tie}, {_inexact(builder, side)}"), OVERFLOW)
    bit = builder.emit(f"fcmp {'u' if name == 'ne' else 'o'}{name} {_float_type(cls)} {a}, {b}")
    return from_bit(builder, bit, result)


def _checked(frame: Frame, name: str, a: str, b: str) -> str:
    builder = frame.builder
    if not frame.checks_overflow:
        return builder.emit(f"{name} i64 {a}, {b}")
    frame.module.declare(f"declare {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64, i64)")
    pair = builder.emit(f"call {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64 {a}, i64 {b})")
    frame.fail_if(builder.emit(f"extractvalue {{i64, i1}} {pair}, 1"), OVERFLOW)
    return builder.emit(f"extractvalue {{i64, i1}} {pair}, 0")


def _zero_division(cls: type) -> int:
    """Returns the status of a division by zero. NumPy only warns of one, so no `except` may catch NumPy's."""
    return UNFORESEEN if is_numpy(cls) else status_of(ZeroDivisionError)


def _divide(frame: Frame, name: str, a: str, b: str, cls: type) -> str:
    emit = frame.builder.emit
    frame.fail_if(emit(f"icmp eq i64 {b}, 0"), _zero_division(cls))
    frame.fail_if(emit(f"icmp eq i64 {a}, {-(2**63)}"), OVERFLOW)
    rest = emit(f"srem i64 {a}, {b}")
    signs_differ = emit(f"icmp slt i64 {emit(f'xor i64 {rest}, {b}')}, 0")
    rounded_up = emit(f"and i1 {signs_differ}, {emit(f'icmp ne i64 {rest}, 0')}")
    if name == "mod":
        return emit(f"add i64 {rest}, {emit(f'select i1 {rounded_up}, i64 {b}, i64 0')}")
    return emit(f"sub i64 {emit(f'sdiv i64 {a}, {b}')}, {emit(f'zext i1 {rounded_up} to i64')}")


def _shift(frame: Frame, name: str, a: str, b: str) -> str:
    emit = frame.builder.emit
    if frame.checks_overflow:
        frame.fail_if(emit(f"icmp ugt i64 {b}, 63"), OVERFLOW)
    if name == "rshift":
        return emit(f"ashr i64 {a}, {b}")
    shifted = emit(f"shl i64 {a}, {b}")
    if frame.checks_overflow:
        frame.fail_if(emit(f"icmp ne i64 {emit(f'ashr i64 {shifted}, {b}')}, {a}"), OVERFLOW)
    return shifted


def _whole(frame: Frame, name: str, left: Value, right: Value, cls: type) -> Value:
    if name == "pow":
        return frame.call_runtime(arithmetic.whole_power, *(_as(frame, v, cls) for v in (left, right)))
    a, b = (convert(frame, side, cls).words[0] for side in (left, right))
    if name in _BITWISE:
        return scalar(cls, frame.builder.emit(f"{name} i64 {a}, {b}"))
    if name in ("floordiv", "mod"):
        return _fitted(frame, cls, _divide(frame, name, a, b, cls))
    return _fitted(frame, cls, _shift(frame, name, a, b) if "shift" in name else _checked(frame, name, a, b))


def _as(frame: Frame, value: Value, cls: type) -> Value:
    return value if value.kind.cls is cls else convert(frame, value, cls)


def _real(frame: Frame, name: str, left: Value, right: Value, cls: type) -> Value:
    builder = frame.builder
    if name in _BITWISE or "shift" in name:
        raise UnsupportedError("a bitwise operator is used on a float; use whole numbers")
    a, b = (convert(frame, side, cls) for side in (left, right))
    if name == "pow":
        return frame.call_runtime(arithmetic.real_power, a, b)
    if name in ("floordiv", "mod") or (name == "truediv" and not is_numpy(cls)):
        frame.fail_if(builder.emit(f"xor i1 {nonzero(builder, b)}, true"), _zero_division(cls))
    if name in ("floordiv", "mod"):
        return frame.call_runtime(getattr(arithmetic, f"real_{name}"), a, b)
    instruction = f"f{name.removeprefix('true')} {_float_type(cls)} {as_float(builder, a)}, {as_float(builder, b)}"
    return from_float(builder, cls, builder.emit(instruction))


def _folded(frame: Frame, name: str, *operands: Any) -> Value | None:
    if name in ("pow", "lshift") and abs(operands[1]) > 2000:
        return None
    try:
        result = getattr(operator, f"__{name}__")(*operands)
    except (ArithmeticError, ValueError, TypeError):
        return None
    if frame.code.origin is Origin.RUNTIME and not frame.checks_overflow and type(result) is int:
        result = (result + 2**63) % 2**64 - 2**63
    return literal(result) if type(result) in (bool, int, float) else None


def binary(frame: Frame, name: str, left: Value, right: Value) -> Value:
    if left.known and right.known and (folded := _folded(frame, name, left.kind.value, right.kind.value)):
        return folded
    cls = common_class(left.kind.cls, right.kind.cls)
    if name in COMPARISONS:
        return _compare(frame, name, left, right, cls)
    if name == "matmul":
        raise UnsupportedError("@ is used on single numbers; use *")
    if name == "truediv" and category(cls) != "f":
        for side in () if is_numpy(cls) else (left, right):
            frame.fail_if(_inexact(frame.builder, side), OVERFLOW)
        cls = np.float64 if is_numpy(cls) else float
    if cls is np.bool_:
        name = {"add": "or", "mul": "and"}.get(name, name)
        if name not in _BITWISE:
            raise UnsupportedError("NumPy's True and False take only +, *, &, | and ^; apply int() first")
    elif cls is bool and name not in _BITWISE:
        cls = int
    return (_real if category(cls) == "f" else _whole)(frame, name, left, right, cls)


def unary(frame: Frame, name: str, value: Value) -> Value:
    """Compiles the operator `name` on one number: neg, pos, abs or invert."""
    builder, cls = frame.builder, value.kind.cls
    if value.known and not (cls is bool and name == "invert") and (folded := _folded(frame, name, value.kind.value)):
        return folded
    if cls is np.bool_ and name in ("invert", "abs"):
        return scalar(cls, builder.emit(f"xor i64 {value.words[0]}, {int(name == 'invert')}"))
    if cls is np.bool_ or (name == "invert" and category(cls) in "fu"):
        raise UnsupportedError("this sign does not apply to that kind of number; apply int() first")
    if name != "pos" and category(cls) == "f":
        number, type_ = as_float(builder, value), _float_type(cls)
        if name == "neg":
            return from_float(builder, cls, builder.emit(f"fneg {type_} {number}"))
        size = builder.intrinsic(type_, f"llvm.fabs.f{32 if cls is np.float32 else 64}", number)
        return from_float(builder, cls, size)
    cls, word = int if cls is bool else cls, builder.general(value).words[0]
    if name in ("pos", "invert"):
        return scalar(cls, word if name == "pos" else builder.emit(f"xor i64 {word}, -1"))
    negated = _checked(frame, "sub", "0", word)
    if name == "abs":
        negated = builder.emit(f"select i1 {builder.emit(f'icmp slt i64 {word}, 0')}, i64 {negated}, i64 {word}")
    return _fitted(frame, cls, negated)
