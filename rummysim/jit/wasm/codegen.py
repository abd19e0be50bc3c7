"""This module links pieces of LLVM IR, and compiles them into one WebAssembly object file."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import llvmlite.binding as llvm

from rummysim.jit import object_cache
from rummysim.jit.assembler import keep_only, optimise
from rummysim.jit.wasm.support import WRAPPERS, support_bitcode, support_digest

_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+bulk-memory,+bulk-memory-opt,+sign-ext,+nontrapping-fptoint"  # All browsers have had these since 2021.
_LATE_CALLS = "__multi3", "fma"  # LLVM brings in calls of these after it has dropped what is unused.


def _build(pieces: Sequence[str | bytes], exports: Collection[str]) -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(_TRIPLE)
    machine = target.create_target_machine("mvp", _FEATURES, opt=2, reloc="static", codemodel="default")

    def parsed(piece: str | bytes) -> Any:
        module = llvm.parse_assembly(piece) if isinstance(piece, str) else llvm.parse_bitcode(piece)
        module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
        return module

    whole = parsed(WRAPPERS)
    for piece in (*pieces, support_bitcode()):
        whole.link_in(parsed(piece))
    keep_only(whole, {*exports, *_LATE_CALLS})
    optimise(whole, machine, 2)
    # Only an attribute makes LLVM export a function, and llvmlite cannot set one that has a value.
    names = "|".join(map(re.escape, exports))
    definitions = re.compile(rf"^(define [^@]*@({names})\(.*?)( ![^{{]*)? {{$", re.MULTILINE)
    return bytes(machine.emit_object(parsed(definitions.sub(r'\1 "wasm-export-name"="\2" {', str(whole)))))


def object_file(pieces: Sequence[str | bytes], exports: Collection[str]) -> bytes:
    """Returns the object file of pieces of IR, as text or bitcode, with only what the exported functions need."""
    parts = (part.encode() if isinstance(part, str) else part for part in (support_digest(), *pieces, *exports))
    return object_cache.cached(f"wasm-{object_cache.digest(parts)}", lambda: _build(pieces, exports))
