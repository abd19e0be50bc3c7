"""This module caches machine code and loads it. Loading needs only llvmlite, so a warm start never imports Numba."""

import functools
import hashlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

from rummysim.common.files import lock_for, write_atomically
from rummysim.jit.cache_files import cache_folder, mark_as_used, prune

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


def _source(path: Path) -> bytes:
    """Returns a file's bytes with Unix line ends, so that a clone with Windows line ends has the same digest."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def source_digest(*folders: Path) -> str:
    return digest(_source(path) for folder in folders for path in sorted(folder.rglob("*.py")))


@functools.cache
def toolchain_digest() -> str:
    """Returns a digest of everything that shapes machine code, apart from the source being compiled."""
    import llvmlite.binding as llvm

    own = sorted(path for pattern in ("*.py", "numba/*.py") for path in Path(__file__).parent.glob(pattern))
    # Numba's version is read from its file, since asking the package metadata takes as long as all else here.
    numba: Any = importlib.util.find_spec("numba")
    numba_version = Path(numba.origin).with_name("_version.py").read_text("utf-8")
    facts = [sys.version, numba_version, llvm.get_process_triple()]
    facts += [llvm.get_host_cpu_name(), _cpu_features(), digest(map(_source, own))]
    return digest(fact.encode() for fact in facts)


def _checksum(key: str, content: bytes) -> bytes:
    """Returns a checksum that covers the key too, so that an entry is sound only under its own name."""
    return hashlib.sha256(key.encode() + content).digest()


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        stored = path.read_bytes()
        if _checksum(path.stem, stored[_CHECKSUM_BYTES:]) == stored[:_CHECKSUM_BYTES]:
            mark_as_used(path)
            return stored[_CHECKSUM_BYTES:]
    return None


def store(key: str, content: bytes) -> None:
    with suppress(OSError):  # On a full disk, the next start only has to build the content again.
        write_atomically(cache_folder() / f"{key}.bin", _checksum(key, content) + content)


def cached(key: str, build: Callable[[], bytes]) -> bytes:
    """Returns the bytes cached under `key`. If they are missing or corrupt, one process at a time calls `build`."""
    path = cache_folder() / f"{key}.bin"
    if (content := _read(path)) is not None:
        return content
    with ExitStack() as held:
        with suppress(OSError):  # Without a lock, two processes may do the same work.
            held.enter_context(lock_for(path.with_suffix(".lock")) or nullcontext())
        if (content := _read(path)) is None:
            content = build()
            store(key, content)
            prune(cache_folder())
    return content


def link(key: str, code: bytes, prepare: Callable[[], None] = lambda: None) -> None:
    """Loads object code into this process once for each key, and calls `prepare` before any thread can run it."""
    import llvmlite.binding as llvm

    with _lock:
        if key in _loaded:
            return
        _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
        _linker().finalize_object()
        prepare()
        _loaded.add(key)


def symbol_address(symbol: str) -> int:
    with _lock:
        return int(_linker().get_global_value_address(symbol))
