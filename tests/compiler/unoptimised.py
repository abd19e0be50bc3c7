"""Most of a compile is LLVM's optimiser. Hundreds of constructs test our translation, and do without it.

The random bots, the users' bots and the bundled ones are compiled as they are for users.
"""

import llvmlite.binding as llvm
import pytest

from rummysim.jit import assembler, object_cache


def _assemble(text):
    usual = object_cache.target_machine()
    module = llvm.parse_assembly(f'target datalayout = "{usual.target_data}"\n{text}')
    module.triple = llvm.get_process_triple()
    module.verify()
    target = llvm.Target.from_triple(module.triple)
    reloc = "static" if target.name.startswith("x86") else "default"
    machine = target.create_target_machine(llvm.get_host_cpu_name(), opt=0, reloc=reloc, jit=True)
    return bytes(machine.emit_object(module))


def call(function, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assembler, "assemble", _assemble)
        return function(*arguments)
