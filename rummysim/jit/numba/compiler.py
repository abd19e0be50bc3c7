"""This module compiles functions with Numba into LLVM bitcode whose entry points are plain C functions."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from rummysim.jit import decorators
from rummysim.jit.assembler import keep_only
from rummysim.jit.garbage import no_garbage_collection
from rummysim.jit.numba.calls import register_marked, type_of_class
from rummysim.jit.numba.structs import WORD
from rummysim.jit.numba.wrappers import INLINE

Bindings = Mapping[Callable[..., Any], Callable[..., Any]]  # The function bound to each late-bound function.


class _IrOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """This library stops Numba linking, optimising and assembling each helper. Doing so once is far quicker."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.callees: list[_IrOnlyLibrary] = []

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def _verify_declare_only_symbols(self) -> None:
        pass

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@contextmanager
def _stopping_at_ir() -> Iterator[None]:
    context = cpu_target.target_context
    rtsys.initialize(context)
    overrides = {"_library_class": _IrOnlyLibrary, "set_env": lambda name, environment: None}
    vars(context.codegen()).update(overrides)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for name in overrides:
            delattr(context.codegen(), name)


def _c_entry(symbol: str, compiled: Any) -> str:
    """Returns the IR of a C function that calls `compiled` and returns its number, or FAILED if it raised."""
    context, signature = cpu_target.target_context, compiled.signature
    module = context.create_module(symbol)
    shape = context.call_conv.get_function_type(signature.return_type, signature.args)
    inner = ir.Function(module, shape, compiled.fndesc.llvm_func_name)
    wanted = numba.float64 if signature.return_type == numba.float64 else numba.int64
    number = context.get_value_type(wanted)
    outer = ir.Function(module, ir.FunctionType(number, map(context.get_value_type, signature.args)), symbol)
    builder = ir.IRBuilder(outer.append_basic_block())
    status, result = context.call_conv.call_function(builder, inner, signature.return_type, signature.args, outer.args)
    returns = signature.return_type
    result = WORD(0) if returns == numba.none else context.cast(builder, result, returns, wanted)
    builder.ret(builder.select(status.is_error, number(decorators.FAILED), result))
    return str(module)


def _link_library(module: Any, library: Any, linked: set[Any]) -> None:
    if library not in linked:
        linked.add(library)
        module.link_in(library._final_module, preserve=True)
        for callee in getattr(library, "callees", ()):
            _link_library(module, callee, linked)


def _link(module: Any, symbol: str, function: Callable[..., Any], linked: set[Any]) -> None:
    jit = numba.njit(no_cpython_wrapper=True, error_model="numpy", **INLINE)
    dispatcher = jit(function)
    dispatcher.compile(tuple(map(type_of_class, decorators.argument_types(function))))
    (compiled,) = dispatcher.overloads.values()
    _link_library(module, compiled.library, linked)
    module.link_in(llvm.parse_assembly(_c_entry(symbol, compiled)))


def _forward(module: Any, symbol: str, kernel: Callable[..., Any]) -> None:
    context = cpu_target.target_context
    kinds = [context.get_value_type(type_of_class(kind)) for kind in decorators.argument_types(kernel)]
    other, shape = context.create_module(symbol), ir.FunctionType(WORD, kinds)
    outer = ir.Function(other, shape, symbol)
    builder = ir.IRBuilder(outer.append_basic_block())
    builder.ret(builder.call(ir.Function(other, shape, decorators.kernel_symbol(kernel)), outer.args))
    module.link_in(llvm.parse_assembly(str(other)))


def _bind(module: Any, bindings: Bindings, linked: set[Any]) -> None:
    """Defines each late-bound function that the module calls."""
    wanted = {decorators.kernel_symbol(late): function for late, function in bindings.items()}
    while missing := [item.name for item in module.functions if item.is_declaration and item.name in wanted]:
        for symbol in missing:
            if wanted[symbol] in decorators.KERNELS:
                _forward(module, symbol, wanted[symbol])
            else:
                _link(module, symbol, wanted[symbol], linked)
            module.get_function(symbol).add_function_attribute("alwaysinline")


def translate(entries: Mapping[str, Callable[..., Any]], bindings: Bindings, start: bytes = b"") -> bytes:
    """Returns LLVM bitcode that exports each function under its symbol. Annotations give the argument types.

    The bitcode is not optimised, so it suits any processor. `start` is earlier bitcode to add to, or to bind.
    """
    with global_compiler_lock, _stopping_at_ir(), no_garbage_collection():
        register_marked()
        linked: set[Any] = set()
        empty = str(cpu_target.target_context.create_module("rummysim"))
        module = llvm.parse_bitcode(start) if start else llvm.parse_assembly(empty)
        exported = {*entries, *(item.name for item in module.functions if not item.is_declaration)}
        for symbol, function in entries.items():
            _link(module, symbol, function, linked)
        _bind(module, bindings, linked)
        keep_only(module, exported)
        return bytes(module.as_bitcode())
