"""Caches machine code and loads it. Loading needs only llvmlite, so a warm start never imports Numba."""

import functools
import hashlib
import importlib.metadata
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.files import write_atomically
from rummysim.native.cache import cache_folder

# Code that allocates lists or arrays calls into Numba's runtime by names that start like this.
_RUNTIME_PREFIXES = (b"NRT_", b"numba_", b"nrt_")
_CHECKSUM_BYTES = 32

_lock = threading.RLock()
_loaded: set[str] = set()


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=_cpu_features(),
        opt=3,
        reloc="static" if target.name.startswith("x86") else "default",
        codemodel="jitdefault",
        jit=True,
    )


def _cpu_features() -> str:
    import llvmlite.binding as llvm

    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


@functools.cache
def _linker() -> Any:
    import llvmlite.binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]


def source_digest(*folders: Path) -> str:
    return digest(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))


@functools.cache
def toolchain_digest() -> str:
    """Changes with everything that shapes machine code, apart from the source being compiled."""
    import llvmlite.binding as llvm

    facts = [sys.version, importlib.metadata.version("numba"), llvm.get_process_triple()]
    facts += [llvm.get_host_cpu_name(), _cpu_features(), source_digest(Path(__file__).parent)]
    return digest(fact.encode() for fact in facts)


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest() == stored[:_CHECKSUM_BYTES]:
            return stored[_CHECKSUM_BYTES:]
    return None


def cached(key: str, build: Callable[[], bytes]) -> bytes:
    """What `build` gives, made by one process at a time and only if no sound copy is stored."""
    path = cache_folder() / f"{key}.bin"
    if (content := _read(path)) is not None:
        return content
    import filelock

    with filelock.FileLock(path.with_suffix(".lock")):
        if (content := _read(path)) is None:
            content = build()
            with suppress(OSError):  # A full disk costs only the next start.
                write_atomically(path, hashlib.sha256(content).digest() + content)
    return content


def link(key: str, code: bytes) -> None:
    """Loads object code into this process, once."""
    import llvmlite.binding as llvm

    with _lock:
        if key in _loaded:
            return
        if any(prefix in code for prefix in _RUNTIME_PREFIXES):
            _start_numba_runtime()
        _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
        _linker().finalize_object()
        _loaded.add(key)


def _start_numba_runtime() -> None:
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)


def symbol_address(symbol: str) -> int:
    with _lock:
        return int(_linker().get_function_address(symbol))
