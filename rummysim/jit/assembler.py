"""The assembler turns LLVM IR into object code. It needs only llvmlite."""

import re
from typing import Any

import llvmlite.binding as llvm

from rummysim.jit.object_cache import target_machine

_SELECT = re.compile(r"^ +%\S+ = select i1 [^!\n]*$", re.MULTILINE)


def optimise(module: Any, machine: Any) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def assemble(text: str) -> bytes:
    machine = target_machine()
    module = llvm.parse_assembly(f'target datalayout = "{machine.target_data}"\n{text}')
    module.triple = llvm.get_process_triple()
    module.verify()
    optimise(module, machine)
    # On x86, LLVM would turn a loop's conditional moves into jumps. With random cards, those are often mispredicted.
    return bytes(machine.emit_object(llvm.parse_assembly(_SELECT.sub(r"\g<0>, !unpredictable !{}", str(module)))))
