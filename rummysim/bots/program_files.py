"""Sees which files a program opens. Linux reports that for whole folders; elsewhere it is a guess."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rummysim.bots.opened_files import FileAccess, Stamp, is_library, stamp_of

# From inotify(7).
_READ, _CHANGED, _OPENED, _IS_FOLDER = 0x1 | 0x10, 0x2 | 0x8 | 0x80, 0x20, 0x40000000
_EVENT = struct.Struct("iIII")
_MOST_FOLDERS = 2000
_NOT_A_BOTS = {"pyvenv.cfg", ".lock", "conda-meta"}  # What marks an environment or a run folder.


def _folders(roots: Sequence[Path], skipped: Sequence[Path]) -> Iterator[Path]:
    """The nearest first."""
    waiting = list(dict.fromkeys(roots))
    for folder in waiting:
        yield folder
        with suppress(OSError), os.scandir(folder) as entries:
            below = [Path(e.path) for e in entries if e.is_dir(follow_symlinks=False) and not e.name.startswith(".")]
            for path in sorted(below)[: _MOST_FOLDERS - len(waiting)]:
                marked = any(os.path.lexists(path / mark) for mark in _NOT_A_BOTS)
                if not (marked or path in roots or path in skipped or is_library(path)):
                    waiting.append(path)


def _with_bytecode(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Where to watch, and what that stands for. With PYTHONPYCACHEPREFIX, Python has its `__pycache__` elsewhere."""
    yield folder, folder
    if prefix := os.environ.get("PYTHONPYCACHEPREFIX"):
        yield Path(prefix, *folder.resolve().parts[1:]), folder / "__pycache__"


class FolderWatch:
    """From its making until `end`. It cannot tell who opens a file, so it should last no longer than needed."""

    def __init__(self, roots: Sequence[Path], skipped: Sequence[Path], named: Sequence[Path]) -> None:
        """`named` are the files in the program's command."""
        self._watched: dict[int, Path] = {}
        self._descriptor, self._skipped = -1, skipped
        if sys.platform == "linux":
            system = ctypes.CDLL(None)
            self._descriptor = system.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for folder in _folders(roots, skipped) if self._descriptor >= 0 else ():
                for place, stands_for in _with_bytecode(folder):
                    number = system.inotify_add_watch(self._descriptor, os.fsencode(place), _READ | _CHANGED | _OPENED)
                    self._watched[number] = stands_for
        if self._descriptor < 0:
            named = [*named, *(path for file in named for path in file.parent.glob(f"*{file.suffix or '/'}"))]
        self._likely: dict[Path, Stamp] = {path: stamp_of(path) for path in named}

    def _events(self) -> dict[Path, int]:
        events: dict[Path, int] = {}
        with suppress(OSError):
            while block := os.read(self._descriptor, 1 << 16):
                place = 0
                while place < len(block):
                    number, mask, _, size = _EVENT.unpack_from(block, place)
                    place += _EVENT.size + size
                    if size and not mask & _IS_FOLDER and number in self._watched:
                        path = self._watched[number] / os.fsdecode(block[place - size : place].rstrip(b"\0"))
                        events[path] = events.get(path, 0) | mask
        return events

    def end(self, access: FileAccess) -> None:
        events = self._events()
        if self._descriptor >= 0:
            os.close(self._descriptor)
        for path, stamp in self._likely.items():
            events.setdefault(path, _READ if stamp == stamp_of(path) else _CHANGED)
        for path, mask in events.items():
            if mask & _READ and path not in self._skipped:
                access.read(path)
            if mask & _CHANGED:
                access.write(path)
