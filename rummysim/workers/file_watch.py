"""Holds a strategy to the files that its run began with, by what it really opens."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rummysim import limits
from rummysim.bots.opened_files import FileAccess, Stamp, checksum_of, checksum_of_bytes, stamp_of
from rummysim.bots.sources import PICKLE, Opened, Source, is_file
from rummysim.bots.working_copy import holds
from rummysim.errors import InputError
from rummysim.native.cache_files import cache_folder
from rummysim.text import listed


def _refusal(label: str, path: Path, what: str, cure: str = "Restore it") -> InputError:
    return InputError(
        f"{label} reads {path}, which {what}. Games from different files are never mixed. "
        f"{cure} and resume the run, or start a new one."
    )


def changed_notice(label: str, source: Source) -> str:
    names = source.changed() or ["A file"]
    verb = "has" if len(names) == 1 else "have"
    return f"{listed(names)} {verb} changed since the run began. {label} goes on with the run's own copy."


def check_uncopied(label: str, source: Source) -> None:
    for name, checksum in source.opened.checksums.items():
        if name not in source.opened.copies and checksum_of(Path(name)) != checksum:
            raise _refusal(label, Path(name), "has changed or is not on this machine, and of which the run has no copy")


class FileWatch:
    """It lasts as long as what was loaded or started from its `source`."""

    def __init__(self, label: str, source: Source) -> None:
        self.label, self.access, self.opened = label, FileAccess(), source.opened
        self.source = source = dataclasses.replace(source)  # Where it plays from is decided anew.
        self.has_written = False  # In a game.
        self.rewrites = ""  # A file that it both reads and writes in games.
        self.has_neighbours = False  # It is a program, and other entrants read files in its folder.
        self.written_once: set[str] = set()  # Files that a program reads, and that changed in its first game.
        self._own: set[str] = set()  # What it has written.
        self._read: set[str] = set()
        self._read_in_copy: set[str] = set()
        # The stamps come before the contents are compared, so that no edit can fall between.
        names = [*source.inputs, *(source.opened.checksums.keys() - source.opened.copies.keys())]
        paths = {Path(os.path.normpath(source.home / name)): name for name in names}
        self._stamps: dict[Path, tuple[str, Stamp]] = {path: (name, stamp_of(path)) for path, name in paths.items()}
        if copy := source.copy:
            self._stamps = {p: v for p, v in self._stamps.items() if v[0] not in source.inputs}
            self._stamps |= {path: (self._name_of(path), stamp_of(path)) for path in copy.files}
        check_uncopied(label, source)

    def _original(self, path: Path) -> Path:
        source, real = self.source, self.source.home.resolve()
        if source.copy and (original := source.copy.original_of(path)):
            return original
        return source.home / path.relative_to(real) if path.is_relative_to(real) else path

    def _name_of(self, path: Path) -> str:
        """Empty for a file that is no part of it. Hidden files may hold secrets, so they are never copied."""
        path = self._original(path)
        if path.is_relative_to(cache_folder()):
            return ""
        if self.source.main == PICKLE or path.anchor != self.source.home.anchor:
            return "" if any(part.startswith(".") for part in path.parts) else str(path)
        name = Path(os.path.relpath(path, self.source.home))
        if name.as_posix() in self.source.files or not any(p.startswith(".") and p != ".." for p in name.parts):
            return name.as_posix()
        return "" if ".." in name.parts else str(path)  # Libraries keep their caches in such folders.

    def _record(self, name: str, path: Path) -> str:
        """Returns the name under which it is kept."""
        room = limits.COPIES_MB * 2**20 - sum(map(len, self.opened.copies.values()))
        if os.path.isabs(name) or path.stat().st_size > min(room, limits.STRATEGY_FILE_MB * 2**20):
            name = str(self._original(path))
            self.opened |= Opened({name: checksum_of(path)})
        else:
            content = path.read_bytes()
            self.opened |= Opened({name: checksum_of_bytes(content)}, {name: content})
        return name

    def _is_as_known(self, name: str, path: Path) -> bool:
        if name in self.source.files:
            return holds(path, self.source.files[name])
        return checksum_of(path) == self.opened.checksums[name]

    def _take_read(self, path: Path, stamp: Stamp, loading: bool) -> bool:
        """False if the strategy has to be loaded again."""
        if not (name := self._name_of(path)) or not is_file(path):
            return True
        if str(self._original(path)) in self.opened.checksums:
            name = str(self._original(path))
        self._read.add(name)
        if name in self._own or name in self.opened.written or path in self._stamps:
            return True
        self._stamps[path] = name, stamp
        if name in self.source.files or name in self.opened.checksums:
            if self._is_as_known(name, path):
                return True
            if self.source.copy and name in self.source.inputs:
                # A watch on a folder sees every reader, so this need not have been the program.
                if not self.source.main and (name in self._read_in_copy or self.has_neighbours):
                    del self._stamps[path]
                    return True
                raise _refusal(self.label, path, "has changed, by a path that does not lead to the run's copy")
            return False
        if loading and self.opened.loaded:
            raise _refusal(self.label, path, "it did not read when the run began", "Move it away")
        try:
            self._stamps[path] = self._record(name, path), stamp
        except OSError:  # Then the strategy could not read it either.
            del self._stamps[path]
        return True

    def _disown(self, names: set[str]) -> None:
        self._own |= names
        self.opened |= Opened(written=frozenset(names))
        self._stamps = {path: entry for path, entry in self._stamps.items() if entry[0] not in names}

    def _altered(self) -> dict[Path, str]:
        return {path: name for path, (name, stamp) in self._stamps.items() if stamp_of(path) != stamp}

    def settle(self, *, loading: bool = False) -> bool:
        """Takes in what it has opened. False if a file has changed, so that what it did since is void."""
        reads, writes, copy = self.access.reads, self.access.take_writes(), self.source.copy
        self.access.reads = {}
        written = {self._name_of(path) for path in writes if is_file(path)} - {""}
        if not self.source.main:  # Whoever writes to a program's own script, it is not the program.
            written -= self.source.files.keys()
            # A watch on a folder cannot tell who writes. An editor will not do so again at the next start.
            if doubtful := written & set(map(self._name_of, reads)) - self.opened.written - self.written_once:
                self.written_once |= doubtful
                return False
        self._own |= written
        self._read_in_copy |= {self._name_of(path) for path in reads if copy and path in copy.files}
        self.has_written |= bool(written) and not loading
        sound = all([self._take_read(path, stamp, loading) for path, stamp in reads.items()])  # noqa: C419
        known = self._read | self.source.files.keys() | self.opened.checksums.keys()
        self._disown(written if loading and not self.opened.loaded else self._own & known)
        if not loading:
            self.rewrites = self.rewrites or min(
                self._read & (written if self.source.main else self.opened.written), default=""
            )
        for path, name in self._altered().items():
            if not copy or path not in copy.files:
                sound = False
            elif not holds(path, copy.files[path]):  # Nobody else writes to the copy.
                self._disown({name})
                sound = False
        return sound

    @contextmanager
    def own_changes(self) -> Iterator[None]:
        """What changes meanwhile is the strategy's doing, as when a program saves at its exit."""
        before = self._altered()
        yield
        self._disown({name for path, name in self._altered().items() if path not in before} - self.source.files.keys())
