"""Sees which files a strategy in Python opens, and which variables it sets, through the interpreter's audit hook."""

import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim import bundled

LIBRARY_FOLDERS = frozenset({"site-packages", "dist-packages"})
_SYSTEM = (
    "/proc",
    "/sys",
    "/dev/fd",
    "/etc",
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/share",
    "/System",
)
_EVENTS = frozenset({"open", "os.rename", "sqlite3.connect", "os.putenv", "os.unsetenv"})

Stamp = tuple[int, ...] | None


def stamp_of(path: Path) -> Stamp:
    """Changes whenever the file does. None if there is none."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return None


def checksum_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def checksum_of(path: Path) -> str:
    """The same for a file of any size. Empty if it cannot be read."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return ""


@functools.cache
def _library_roots() -> list[Path]:
    own: list[Any] = [
        Path(__file__).parents[1],
        bundled.__path__[0],
        sysconfig.get_path("stdlib"),
        Path(sys.executable).parent,
    ]
    return [Path(folder) for folder in (*own, *_SYSTEM)]


def is_library(path: Path) -> bool:
    """Whether it belongs to Python, to an installed package or to the system."""
    return not LIBRARY_FOLDERS.isdisjoint(path.parts) or any(map(path.is_relative_to, _library_roots()))


def source_of(path: Path) -> Path:
    """Python reads a module's cached bytecode in place of the module."""
    with suppress(ValueError):
        return Path(importlib.util.source_from_cache(path)) if path.suffix == ".pyc" else path
    return path


class FileAccess:
    """What a strategy has opened since this was last emptied."""

    def __init__(self) -> None:
        self.reads: dict[Path, Stamp] = {}  # With the state of each when it was first opened.
        self.writes: set[Path] = set()
        self.own_folder: str | None = None  # If that is not the working folder during its moves.
        self.updates: dict[Path, Stamp] = {}  # Opened to read and write, which it may never do.

    def read(self, path: Path) -> None:
        if (path := source_of(path)) not in self.reads and not is_library(path):
            self.reads[path] = stamp_of(path)

    def take_writes(self) -> set[Path]:
        for path, stamp in self.updates.items():
            if stamp_of(path) != stamp:
                self.write(path)
        writes, self.writes, self.updates = self.writes, set(), {}
        return writes

    def write(self, path: Path) -> None:
        is_bytecode = "__pycache__" in path.parts or (sys.pycache_prefix and ".pyc" in path.suffixes)
        if not is_bytecode and not is_library(path):
            self.writes.add(path)


class _Listener:
    access: FileAccess | None = None  # That of the strategy whose code is running.
    left_folder: str | None = None  # The working folder, once it has been changed to the strategy's own.
    variables: dict[str, str | None]  # What it has changed in the environment, with the old values.


listener = _Listener()
listener.variables = {}


def _enter_own_folder(folder: str | None, name: str) -> None:
    """To change folders for every move would be slow, so it waits until the bot reads a file there."""
    if folder and not listener.left_folder and not os.path.isabs(name) and os.path.isfile(os.path.join(folder, name)):
        listener.left_folder = os.getcwd()
        os.chdir(folder)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and (access := listener.access):
        with suppress(TypeError, ValueError, OSError):  # It may be a descriptor, or no path at all.
            name = os.fsdecode(arguments[event == "os.rename"])
            if event.endswith("env"):
                listener.variables.setdefault(name, os.environ.get(name))
                return
            flags = {"os.rename": os.O_WRONLY, "sqlite3.connect": 0}.get(event, arguments[-1])
            if not flags & (os.O_WRONLY | os.O_TRUNC):
                _enter_own_folder(access.own_folder, name)
            path = Path(os.path.abspath(name))
            if flags & (os.O_WRONLY | os.O_TRUNC):
                access.write(path)
            elif flags & os.O_RDWR:
                access.updates.setdefault(path, stamp_of(path))
            if not flags & (os.O_WRONLY | os.O_TRUNC):
                access.read(path)


@functools.cache
def start_listening() -> None:
    sys.addaudithook(_hook)
