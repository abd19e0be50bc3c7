"""Numba learns here to compile the marked functions: machine instructions, converters, kernels and inlined helpers."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, overload

from rummysim.jit import decorators, instructions
from rummysim.jit.numba.structs import BYTE, POINTER, WORD, numba_type_of, register_record
from rummysim.jit.numba.wrappers import CALLED, INLINE, wrapper_type

_SINGLE, _DOUBLE = ir.FloatType(), ir.DoubleType()
_NEVER_ZERO = ir.IntType(1)(1)
_registered: set[object] = set()


def type_of_class(cls: Any) -> Any:
    if cls in (int, float):
        return types.int64 if cls is int else types.float64
    return wrapper_type(cls) if issubclass(cls, decorators.Wrapper) else numba_type_of(cls)


def _define(function: Callable[..., Any], emit: Callable[..., Any], returns: Any = types.int64) -> None:
    """Lowers calls of `function`, to what `emit` builds. Each whole number among the arguments becomes a word."""

    class _Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            whole = types.Integer, types.Boolean
            return returns(*(types.int64 if isinstance(kind, whole) else types.unliteral(kind) for kind in arguments))

    infer_global(function, types.Function(_Typing))
    lower_builtin(function, types.VarArg(types.Any))(
        lambda context, builder, signature, arguments: emit(builder, *arguments)
    )


def _copy(builder: Any, target: Any, source: Any, size: Any) -> Any:
    cgutils.raw_memcpy(builder, builder.inttoptr(target, POINTER), builder.inttoptr(source, POINTER), size, 1)
    return size


def _spread(builder: Any, address: Any, word: Any) -> Any:
    """Emits `spread_bits` in a form that LLVM turns into a few vector instructions."""
    bits = builder.bitcast(builder.trunc(word, ir.IntType(32)), ir.VectorType(ir.IntType(1), 32))
    wide = builder.zext(bits, ir.VectorType(BYTE, 32))
    builder.store(wide, builder.inttoptr(address, wide.type.as_pointer()), align=1)
    return address


def _prefetch(builder: Any, address: Any) -> Any:
    flag = ir.IntType(32)
    shape = ir.FunctionType(ir.VoidType(), [POINTER, flag, flag, flag])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(hint, [builder.inttoptr(address, POINTER), flag(1), flag(3), flag(1)])
    return address


def _call_c(builder: Any, function: Any, *words: Any) -> Any:
    return builder.call(builder.inttoptr(function, ir.FunctionType(WORD, [WORD] * 3).as_pointer()), words)


def _call(builder: Any, function: Any, block: Any, address: Any) -> Any:
    callee = builder.inttoptr(function, ir.FunctionType(WORD, [POINTER, WORD]).as_pointer())
    return builder.call(callee, [block, address])


def _load_float(builder: Any, address: Any, size: Any) -> Any:
    found = cgutils.alloca_once(builder, _DOUBLE)
    with builder.if_else(builder.icmp_signed("==", size, WORD(4))) as (single, double):
        with single:
            builder.store(builder.fpext(builder.load(builder.inttoptr(address, _SINGLE.as_pointer())), _DOUBLE), found)
        with double:
            builder.store(builder.load(builder.inttoptr(address, _DOUBLE.as_pointer())), found)
    return builder.load(found)


def _store_float(builder: Any, address: Any, size: Any, number: Any) -> Any:
    with builder.if_else(builder.icmp_signed("==", size, WORD(4))) as (single, double):
        with single:
            builder.store(builder.fptrunc(number, _SINGLE), builder.inttoptr(address, _SINGLE.as_pointer()))
        with double:
            builder.store(number, builder.inttoptr(address, _DOUBLE.as_pointer()))
    return address


_define(instructions.count_bits, lambda builder, word: builder.ctpop(word))
_define(instructions.lowest_bit, lambda builder, word: builder.cttz(word, _NEVER_ZERO))
_define(instructions.highest_bit, lambda builder, word: builder.sub(WORD(63), builder.ctlz(word, _NEVER_ZERO)))
_define(instructions.wrapping_add, lambda builder, left, right: builder.add(left, right))
_define(instructions.wrapping_multiply, lambda builder, left, right: builder.mul(left, right))
_define(instructions.unsigned_shift, lambda builder, word, places: builder.lshr(word, places))
_define(instructions.address_of, lambda builder, block: builder.ptrtoint(block, WORD))
_define(instructions.address_of_text, lambda builder, text: builder.ptrtoint(builder.extract_value(text, 0), WORD))
_define(instructions.load_float, _load_float, types.float64)
_define(instructions.store_float, _store_float)
_define(instructions.copy_bytes, _copy)
_define(instructions.spread_bits, _spread)
_define(instructions.prefetch, _prefetch)
_define(instructions.call, _call)
_define(instructions.call_c, _call_c)


def _register_converter(convert: Callable[..., Any]) -> None:
    cls = decorators.CONVERTERS[convert]
    if issubclass(cls, decorators.Wrapper):
        _define(convert, lambda builder, raw: raw, type_of_class(cls))
    else:
        _define(
            convert, lambda builder, at: builder.inttoptr(at, POINTER) if at.type == WORD else at, type_of_class(cls)
        )


def _register_kernel(kernel: Callable[..., Any]) -> None:
    def call_by_name(builder: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(WORD, [argument.type for argument in arguments])
        callee = cgutils.get_or_insert_function(builder.module, shape, decorators.kernel_symbol(kernel))
        return builder.call(callee, arguments)

    _define(kernel, call_by_name)


def _register_helper(options: dict[str, bool], function: Callable[..., Any]) -> None:
    body = decorators.compiled_form(function)
    overload(function, jit_options=options, strict=False)(lambda *arguments, **keywords: body)


def register_marked() -> None:
    """Registers with Numba each class and function that has been marked since the last call."""
    groups: list[tuple[Any, Callable[[Any], Any]]] = [
        (decorators.RECORDS, register_record),
        (decorators.WRAPPERS, wrapper_type),
        (decorators.CONVERTERS, _register_converter),
        (decorators.KERNELS, _register_kernel),
        (decorators.LATE_BOUND, _register_kernel),
        (decorators.INLINED, functools.partial(_register_helper, INLINE)),
        (decorators.SUBROUTINES, functools.partial(_register_helper, CALLED)),
    ]
    for marked, register in groups:
        for item in marked:
            if item not in _registered:
                _registered.add(item)
                register(item)
