"""Numba learns here to compile the marked functions: machine instructions, converters, kernels and inlined helpers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, overload

from rummysim.jit import decorators, instructions
from rummysim.jit.numba.structs import BYTE, POINTER, WORD, Reference, numba_type_of, register_record
from rummysim.jit.numba.wrappers import INLINE, wrapper_type

_NEVER_ZERO = ir.IntType(1)(1)
_registered: set[object] = set()


def type_of_class(cls: Any) -> Any:
    if cls is int:
        return types.int64
    return wrapper_type(cls) if issubclass(cls, decorators.Wrapper) else numba_type_of(cls)


def _define(function: Callable[..., Any], emit: Callable[..., Any], returns: Any = types.int64) -> None:
    """Lowers calls of `function`, whose arguments are ints or references, to what `emit` builds."""

    class _Typing(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return returns(*(kind if isinstance(kind, Reference) else types.int64 for kind in arguments))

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
    callee = builder.inttoptr(function, ir.FunctionType(WORD, [POINTER, POINTER]).as_pointer())
    return builder.call(callee, [block, builder.inttoptr(address, POINTER)])


_define(instructions.count_bits, lambda builder, word: builder.ctpop(word))
_define(instructions.lowest_bit, lambda builder, word: builder.cttz(word, _NEVER_ZERO))
_define(instructions.highest_bit, lambda builder, word: builder.sub(WORD(63), builder.ctlz(word, _NEVER_ZERO)))
_define(instructions.wrapping_add, lambda builder, left, right: builder.add(left, right))
_define(instructions.wrapping_multiply, lambda builder, left, right: builder.mul(left, right))
_define(instructions.unsigned_shift, lambda builder, word, places: builder.lshr(word, places))
_define(instructions.address_of, lambda builder, block: builder.ptrtoint(block, WORD))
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


def _register_inlined(function: Callable[..., Any]) -> None:
    body = decorators.compiled_form(function)
    overload(function, jit_options=INLINE, strict=False)(lambda *arguments, **keywords: body)


def register_marked() -> None:
    """Registers with Numba each class and function that has been marked since the last call."""
    groups: list[tuple[Any, Callable[[Any], Any]]] = [
        (decorators.RECORDS, register_record),
        (decorators.WRAPPERS, wrapper_type),
        (decorators.CONVERTERS, _register_converter),
        (decorators.KERNELS, _register_kernel),
        (decorators.LATE_BOUND, _register_kernel),
        (decorators.INLINED, _register_inlined),
    ]
    for marked, register in groups:
        for item in marked:
            if item not in _registered:
                _registered.add(item)
                register(item)
