"""This module compiles functions with Numba into one object file whose entry points are plain C functions."""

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
from rummysim.jit.assembler import optimise
from rummysim.jit.numba.calls import register_marked, type_of_class
from rummysim.jit.numba.structs import WORD
from rummysim.jit.object_cache import target_machine

Bindings = Mapping[Callable[..., Any], Callable[..., Any]]  # The function bound to each late-bound function.

# Numba keeps addresses of this process in globals named like this. Most are never used, and are optimised away.
_ADDRESSES = ("numba.dynamic.globals", ".numba.unresolved")


class _IrOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """This library stops Numba optimising and assembling each helper. Doing so once, after linking, is far quicker."""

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
    """Returns the IR of a C function that calls `compiled` and returns its int, or FAILED if `compiled` raised."""
    context, signature = cpu_target.target_context, compiled.signature
    module = context.create_module(symbol)
    shape = context.call_conv.get_function_type(signature.return_type, signature.args)
    inner = ir.Function(module, shape, compiled.fndesc.llvm_func_name)
    outer = ir.Function(module, ir.FunctionType(WORD, map(context.get_value_type, signature.args)), symbol)
    builder = ir.IRBuilder(outer.append_basic_block())
    status, result = context.call_conv.call_function(builder, inner, signature.return_type, signature.args, outer.args)
    returns = signature.return_type
    result = WORD(0) if returns == numba.none else context.cast(builder, result, returns, numba.int64)
    builder.ret(builder.select(status.is_error, WORD(decorators.FAILED), result))
    return str(module)


def _link(module: Any, symbol: str, function: Callable[..., Any]) -> None:
    jit = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, error_model="numpy")
    dispatcher = jit(function)
    dispatcher.compile(tuple(map(type_of_class, decorators.argument_types(function))))
    (compiled,) = dispatcher.overloads.values()
    module.link_in(llvm.parse_assembly(compiled.library.get_llvm_str()))
    module.link_in(llvm.parse_assembly(_c_entry(symbol, compiled)))


def _forward(module: Any, symbol: str, kernel: Callable[..., Any]) -> None:
    context = cpu_target.target_context
    kinds = [context.get_value_type(type_of_class(kind)) for kind in decorators.argument_types(kernel)]
    other, shape = context.create_module(symbol), ir.FunctionType(WORD, kinds)
    outer = ir.Function(other, shape, symbol)
    builder = ir.IRBuilder(outer.append_basic_block())
    builder.ret(builder.call(ir.Function(other, shape, decorators.kernel_symbol(kernel)), outer.args))
    module.link_in(llvm.parse_assembly(str(other)))


def _bind(module: Any, bindings: Bindings) -> None:
    """Defines each late-bound function that the module calls."""
    wanted = {decorators.kernel_symbol(late): function for late, function in bindings.items()}
    while missing := [item.name for item in module.functions if item.is_declaration and item.name in wanted]:
        for symbol in missing:
            (_forward if wanted[symbol] in decorators.KERNELS else _link)(module, symbol, wanted[symbol])
            module.get_function(symbol).add_function_attribute("alwaysinline")


def compile_entries(entries: Mapping[str, Callable[..., Any]], bindings: Bindings) -> bytes:
    """Returns object code that exports each function under its symbol. Annotations give the argument types."""
    with global_compiler_lock, _stopping_at_ir():
        register_marked()
        module = llvm.parse_assembly(str(cpu_target.target_context.create_module("rummysim")))
        for symbol, function in entries.items():
            _link(module, symbol, function)
        _bind(module, bindings)
        for item in [*module.functions, *module.global_variables]:
            if (
                not item.is_declaration
                and item.name not in entries
                and not item.name.startswith(("llvm.", *_ADDRESSES))
            ):
                item.linkage = "internal"
        machine = target_machine()
        optimise(module, machine)
        if any(variable.name.startswith(_ADDRESSES) for variable in module.global_variables):
            raise RuntimeError("a kernel holds an address of this process, so it cannot be cached")
        return bytes(machine.emit_object(module))
