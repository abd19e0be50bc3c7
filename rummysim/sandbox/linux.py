"""This module confines a process for good, with Landlock, seccomp and resource limits. It needs no privilege."""

import ctypes
import functools
import os
import platform
import stat
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rummysim.sandbox.system_calls import MACHINES, filter_program

DEATH_SIGNAL, ADOPT_ORPHANS = 1, 36
_GET_FILTER, _SET_FILTER, _NO_NEW_PRIVILEGES = 21, 22, 38
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446

_EXECUTE, _WRITE, _READ, _LIST, _MAKE_DEVICES, _TRUNCATE = 1, 2, 4, 8, 0x840, 1 << 14
_RIGHTS_BY_VERSION = (0, 13, 14, 15, 15, 16)  # How many file rights each version of Landlock knows.
_SCOPES_VERSION, _SIGNALS_AND_SOCKETS = 6, 3


class Confinement(NamedTuple):
    landlock_version: int
    readable: list[str]
    writable: str
    memory: int
    hidden: tuple[str, ...]


def _call(name: str, *arguments: Any) -> int:
    words = (ctypes.c_long(word) if isinstance(word, int) else word for word in arguments)
    if (result := int(getattr(ctypes.CDLL(None, use_errno=True), name)(*words))) < 0:
        raise OSError(ctypes.get_errno(), f"{name} failed: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int, detail: Any = 0) -> None:
    """Calls Linux's `prctl`, and does nothing on other systems."""
    if sys.platform == "linux":
        _call("prctl", option, value, detail, 0, 0)


@functools.cache
def landlock_version() -> int:
    """Returns the kernel's version of Landlock, or 0 where a process cannot be confined."""
    if sys.platform == "linux" and platform.machine() in MACHINES:
        with suppress(OSError):
            prctl(_GET_FILTER, 0)
            return _call("syscall", _CREATE_RULESET, 0, 0, 1)
    return 0


def _grants(path: str, hidden: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """Yields grants that open `path` but not `hidden`. Landlock cannot exclude, so entries are granted one by one."""
    if not any(Path(secret).is_relative_to(path) for secret in hidden):
        yield path, _EXECUTE | _READ | _LIST
    elif path not in hidden:
        yield path, _LIST
        with suppress(OSError):
            for entry in list(os.scandir(path)):
                yield from () if entry.is_symlink() else _grants(entry.path, hidden)


def _limit_files(readable: Iterable[str], writable: str, version: int, hidden: tuple[str, ...]) -> None:
    known = (1 << _RIGHTS_BY_VERSION[min(version, len(_RIGHTS_BY_VERSION) - 1)]) - 1
    scopes = _SIGNALS_AND_SOCKETS * (version >= _SCOPES_VERSION)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("QQQ", known, 0, scopes), 24, 0)
    grants = [grant for path in readable for grant in _grants(path, hidden)]
    for path, rights in [*grants, (os.devnull, _READ | _WRITE | _TRUNCATE), (writable, ~_MAKE_DEVICES)]:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:  # Not every system has every part of a runtime.
            continue
        rights &= known if stat.S_ISDIR(os.fstat(opened).st_mode) else known & ~_LIST
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def confine(confinement: Confinement) -> None:
    """Confines this process, which must have one thread, and all that it starts. Raises OSError if any step fails."""
    import resource

    version, readable, writable, memory, hidden = confinement
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    sizes = {resource.RLIMIT_DATA: memory, resource.RLIMIT_FSIZE: memory, resource.RLIMIT_CORE: 0}
    for limit, size in (sizes | {resource.RLIMIT_STACK: stack if stack > 0 else 8 << 20}).items():
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (size if hard < 0 else min(size, hard),) * 2)
    prctl(_NO_NEW_PRIVILEGES, 1)
    _limit_files(readable, writable, version, hidden)
    _call("capset", ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0)), bytes(24))  # Drops root's powers.
    steps = ctypes.create_string_buffer(filter_program(platform.machine(), version >= _SCOPES_VERSION))
    prctl(_SET_FILTER, 2, struct.pack("HP", len(steps) // 8, ctypes.addressof(steps)))
