"""The assembler turns LLVM IR into object code. It needs only llvmlite."""

import re
from collections.abc import Container, Iterable
from typing import Any

import llvmlite.binding as llvm

from rummysim.jit.object_cache import target_machine

_SELECT = re.compile(r"^ +%\S+ = select i1 [^!\n]*$", re.MULTILINE)
# Numba keeps addresses of this process in globals named like this. Most are never used, and are optimised away.
_ADDRESSES = ("numba.dynamic.globals", ".numba.unresolved")


def keep_only(module: Any, exported: Container[str]) -> None:
    """Makes all other definitions internal, and drops those that nothing uses."""
    for item in [*module.functions, *module.global_variables]:
        if not (item.is_declaration or item.name in exported or item.name.startswith(("llvm.", *_ADDRESSES))):
            item.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))


def with_prefix(bitcode: bytes, prefix: str, names: Iterable[str]) -> bytes:
    module = llvm.parse_bitcode(bitcode)
    for name in names:
        module.get_function(name).name = prefix + name
    return bytes(module.as_bitcode())


def optimise(module: Any, machine: Any, level: int = 3) -> None:
    """Optimises a module. Below level 3 loops are left as they are, which keeps the code small."""
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.slp_vectorization = options.loop_vectorization = options.loop_unrolling = level == 3
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def assemble_kernels(bitcode: bytes, level: int = 3) -> bytes:
    machine, module = target_machine(), llvm.parse_bitcode(bitcode)
    optimise(module, machine, level)
    if any(variable.name.startswith(_ADDRESSES) for variable in module.global_variables):
        raise RuntimeError("a kernel holds an address of this process, so it cannot be cached")
    return bytes(machine.emit_object(module))


def assemble(text: str) -> bytes:
    machine = target_machine()
    module = llvm.parse_assembly(f'target datalayout = "{machine.target_data}"\n{text}')
    module.triple = llvm.get_process_triple()
    module.verify()
    optimise(module, machine)
    # On x86, LLVM would turn a loop's conditional moves into jumps. With random cards, those are often mispredicted.
    return bytes(machine.emit_object(llvm.parse_assembly(_SELECT.sub(r"\g<0>, !unpredictable !{}", str(module)))))
