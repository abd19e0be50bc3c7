"""Turns LLVM IR into object code. It needs only llvmlite."""

import llvmlite.binding as llvm

from rummysim.native.library import target_machine


def assemble(text: str) -> bytes:
    machine, module = target_machine(), llvm.parse_assembly(text)
    module.triple, module.data_layout = llvm.get_process_triple(), str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))
