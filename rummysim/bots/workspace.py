"""A user's strategy runs in a scratch folder that looks like its own, with links to a read-only copy of its files.

The scratch folder and the copy both repeat the whole path of the originals, so `../data` leads where it did.
"""

import functools
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.bots.sources.own_files import real
from rummysim.bots.sources.source import Source
from rummysim.common.errors import InputError, RummysimError
from rummysim.jit.object_cache import digest
from rummysim.sandbox import linux, runtimes
from rummysim.sandbox.launcher import Launch
from rummysim.sandbox.linux import Confinement
from rummysim.sandbox.processes import Process, launcher
from rummysim.sandbox.rights import CANNOT_CONFINE, USUAL_MEMORY, Rights

_MOST_LINKS = 2000  # In a folder.


def _within(root: Path, original: Path) -> Path:
    return root.joinpath(*Path(os.path.abspath(original)).parts[1:])


def _copy_of(source: Source) -> Path:
    root = launcher().folder / digest([source.digest.encode(), os.fsencode(source.home)])
    if not root.exists():
        partial = Path(tempfile.mkdtemp(dir=root.parent))
        for name, content in source.files.items():
            (path := _within(partial, source.home / name)).parent.mkdir(parents=True, exist_ok=True)
            with open(path, "wb", opener=functools.partial(os.open, mode=0o700)) as file:
                file.write(content)
        with suppress(OSError):  # Another thread was quicker.
            partial.rename(root)
    return root


def _path_parts_in(source: Source) -> set[str]:
    code = b"".join(content for name, content in source.files.items() if name.endswith(".py"))
    return set(map(os.fsdecode, re.findall(rb"(?<=[\"'/])[\w.-]+(?=[\"'/])", code)))


def _leads_to(entry: os.DirEntry[str], allowed: tuple[str, ...]) -> bool:
    """Returns whether the entry lies within an allowed path, or above one. Those paths end with a separator."""
    target = os.path.join(os.path.realpath(entry) if entry.is_symlink() else entry, "")
    return target.startswith(allowed) or any(path.startswith(target) for path in allowed)


class Workspace:
    """A `Workspace` is the scratch folder of one process, and is deleted when that process ends."""

    def __init__(self, source: Source, rights: Rights, working: str = "") -> None:
        self._source, self._rights = source, rights
        # Farther away than its neighbours, only what its Python names is linked, so that it learns no other names.
        self._named = set() if source.foreign else _path_parts_in(source)
        ends = source.home, Path(os.path.abspath(working or source.home))
        levels = sorted({level for end in ends for level in (end, *end.parents)})
        try:
            self._copy = _copy_of(source)
            self._scratch = tempfile.TemporaryDirectory(dir=self._copy.parent, ignore_cleanup_errors=True)
            self.root = Path(self._scratch.name)
            self._folders = [self.place_of(level) for level in levels]
            for folder in self._folders:
                folder.mkdir(exist_ok=True)
            for level in levels:
                self._link(level, level in ends or (rights.trusted and any(level == end.parent for end in ends)))
        except OSError as error:
            raise RummysimError(
                f"Cannot copy a strategy's files: {error}. Free some space for temporary files, or set TMPDIR."
            ) from None
        self.folder = self.place_of(ends[1])

    def place_of(self, original: Path) -> Path:
        return _within(self.root, original)

    def _link(self, level: Path, is_near: bool) -> None:
        """Links own files and their neighbours. Opening a neighbour is refused; its absence might go unnoticed."""
        with suppress(FileNotFoundError):
            for own in _within(self._copy, level).iterdir():
                if not (place := self.place_of(level) / own.name).exists():
                    copy = shutil.copytree if own.is_dir() else shutil.copy
                    copy(own, place) if os.name == "nt" else place.symlink_to(own)
        place, shown = self.place_of(level), is_near and (self._rights.trusted or not self._source.foreign)
        allowed = tuple(os.path.join(path, "") for path in self._rights.allowed)
        with suppress(OSError), os.scandir(real(level)) as others:
            for other in itertools.islice(others, _MOST_LINKS if shown or allowed or self._named else 0):
                if shown or other.name in self._named or (allowed and _leads_to(other, allowed)):
                    with suppress(OSError):
                        os.symlink(other, os.path.join(place, other.name))
        with suppress(PermissionError):  # `serve` may be confined itself. Its folders then never count as untouched.
            os.utime(place, (0, 0))

    def is_untouched(self) -> bool:
        """Returns whether the folders' times are unchanged. A confined process cannot put a folder's time back."""
        return not any(folder.stat().st_mtime for folder in self._folders)

    def in_users_terms(self, text: str) -> str:
        """Returns the text with the paths of the originals in place of those of the scratch folder and the copy."""
        return text.replace(f"{self.root}{os.sep}", os.sep).replace(f"{self._copy}{os.sep}", os.sep)

    def start(self, show: Callable[[bytes], None], command: Sequence[str] = (), **what: Any) -> Process:
        """Starts a process in the workspace, confined unless it is trusted. No user's code is run in any other way."""
        rights = self._rights
        if rights.trusted:
            return Process(Launch(str(self.folder), runtimes.environment(), tuple(command), **what), show)
        version, memory = linux.landlock_version(), rights.memory or USUAL_MEMORY
        if not version:
            raise InputError(f"A worker's system {CANNOT_CONFINE}. If you trust them, add --trust.")
        readable = [*runtimes.readable_paths(*command[:1]), self._copy, *rights.allowed]
        confinement = Confinement(version, list(map(str, readable)), str(self.root), memory, rights.hidden)
        environment = runtimes.environment(self.root, memory)
        return Process(Launch(str(self.folder), environment, tuple(command), confinement, **what), show)

    def delete(self) -> None:
        with suppress(RecursionError):
            self._scratch.cleanup()
