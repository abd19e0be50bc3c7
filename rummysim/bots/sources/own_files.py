"""This module decides which files are a strategy's own, and reads them. The strategy is refused all others."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rummysim.bots.sources.mentioned_files import CODE_SUFFIXES, mentioned
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import read_bytes

_NOT_A_BOTS = ("pyvenv.cfg", "conda-meta", ".lock", "tallies")  # What marks an environment or a run folder.


def is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file()
    return False


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _claim(main: Path, path: Path) -> int:
    """Returns the length of `main`'s stem if `path` is named after it, as alice_weights.npy is after alice.py, or 0."""
    if not path.is_relative_to(main.parent) or path == main.parent:
        return 0
    name = path.relative_to(main.parent).parts[0].lower()
    is_named = name.startswith(main.stem.lower()) and not name[len(main.stem) :][:1].isalnum()
    return len(main.stem) * is_named


@dataclass(frozen=True)
class Bounds:
    """`Bounds` limit which of its neighbours a strategy may own. All paths have their links resolved."""

    submission: Path | None = None  # The folder that was submitted. The strategy's files must lie within it.
    whole: bool = False  # The strategy owns everything in `submission`.
    rivals: frozenset[Path] = frozenset()  # The rivals' main files, and the folders that they have to themselves.

    def check(self, path: Path) -> None:
        if self.submission and not real(path).is_relative_to(self.submission):
            raise InputError(f"{path} leads out of the submission's folder, {self.submission}. Copy it there.")

    def is_a_rivals(self, path: Path, main: Path) -> bool:
        return path != main and any(
            path.is_relative_to(rival) or _claim(rival, path) > _claim(main, path) for rival in self.rivals - {main}
        )


class OwnFiles:
    """`OwnFiles` collects a strategy's files, by their paths from `main`'s folder. It also searches `working`."""

    def __init__(self, main: Path, bounds: Bounds, working: Path | None = None) -> None:
        self.folder, self._main, self._bounds = main.parent, real(main), bounds
        self._places = list(dict.fromkeys([self.folder, working or self.folder]))
        self._roots = [bounds.submission] if bounds.submission else list(map(real, self._places))
        self.files: dict[str, bytes] = {}
        self._seen: set[Path] = set()
        self._room = limits.OWN_FILES_MB * 2**20

    def _is_own(self, path: Path) -> bool:
        """Returns whether the strategy may own the path. A link is judged by its target."""
        target = real(path)
        root = next((root for root in self._roots if target.is_relative_to(root)), None)
        levels = [level for level in (target, *target.parents) if root in level.parents]
        is_foreign = any(os.path.lexists(level / mark) for level in levels for mark in _NOT_A_BOTS)
        return bool(levels) and not is_foreign and not self._bounds.is_a_rivals(target, self._main)

    def _matches(self, place: Path, text: str) -> Iterator[Path]:
        parts = Path(text).parts
        # A hidden file may hold a secret. And among rivals, a pattern would take their data.
        if not parts or Path(text).anchor or any(part.startswith(".") and part != ".." for part in parts):
            return
        if "*" not in text:
            yield Path(os.path.normpath(place / text))
        elif not self._bounds.rivals:
            yield from (Path(os.path.normpath(place / name)) for name in sorted(glob.glob(text, root_dir=place)))

    def add(self, path: Path, *, is_code: bool = False) -> Iterable[Path]:
        """Adds a file without checking who owns it, and returns the paths that the file names."""
        content = read_bytes(path, limits.STRATEGY_FILE_MB if path.suffix == ".py" else limits.OWN_FILES_MB)
        name = Path(os.path.relpath(path, self.folder)).as_posix()
        self.files[name], self._room = content, self._room - len(content)
        if self._room < 0 or len(self.files) > limits.OWN_FILES:
            raise InputError(
                f"With {path}, the files of {self._main.name} are past the limit of {limits.OWN_FILES_MB} MB or "
                f"{limits.OWN_FILES:,} files. Keep large data in another folder, and give that with --allow."
            )
        if self._bounds.whole or "node_modules" in path.parts or len(content) > limits.STRATEGY_FILE_MB * 2**20:
            return ()
        texts = set(mentioned(name, content, self.folder, is_code or path.suffix.lower() in CODE_SUFFIXES))
        return [path for text in sorted(texts) for place in self._places for path in self._matches(place, text)]

    def follow(self, paths: Iterable[Path]) -> None:
        """Adds the paths that the strategy may own, and in turn the folders' contents and all that the files name."""
        waiting = list(paths)
        while waiting:
            if (path := waiting.pop()) in self._seen or not os.path.exists(path) or not self._is_own(path):
                continue
            self._seen.add(path)
            if is_file(path):
                waiting += self.add(path)
            elif not any(real(path) == real(above) for above in path.parents):
                waiting += _entries(path)

    def follow_names(self, texts: Iterable[str]) -> None:
        self.follow(path for text in texts for place in self._places for path in self._matches(place, text))

    def take_surroundings(self) -> None:
        """Adds the files of a submission that the strategy owns even if it never names them."""
        if self._bounds.submission and self._bounds.whole:
            self.follow(_entries(self._bounds.submission))
        elif self._bounds.submission:
            self.follow(path for path in _entries(self.folder) if _claim(self._main, real(path)))


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__pycache__")))
    return []
