"""A copy of a strategy's files to play from, once the originals have changed or are on another machine.

It repeats the whole path of the originals, so `../data` works there too. All else in those folders is linked to.
"""

import itertools
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rummysim.errors import RummysimError
from rummysim.files import write_atomically
from rummysim.native.cache_files import cache_folder, mark_as_used
from rummysim.native.object_cache import digest

_MOST_LINKS = 2000  # In a folder.


def holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(content) and path.read_bytes() == content
    return False


class WorkingCopy:
    def __init__(self, origin: Path, files: Mapping[str, bytes]) -> None:
        """`files` go by their path from `origin`."""
        parts = (part for name, content in sorted(files.items()) for part in (os.fsencode(name), content))
        self.root = cache_folder().resolve() / "sources" / digest([os.fsencode(origin), *parts])
        # A path from another system may have fewer levels than its files climb.
        levels = max((Path(name).parts.count("..") for name in files), default=0) - len(origin.parts[1:])
        self._top = self.root.joinpath(*["_"] * levels)
        self.files = {Path(os.path.normpath(self.place_of(origin) / name)): files[name] for name in files}
        self._origin = origin

    def place_of(self, original: Path) -> Path:
        return self._top.joinpath(*original.parts[1:])

    def original_of(self, path: Path) -> Path | None:
        return Path(self._origin.anchor, path.relative_to(self._top)) if path.is_relative_to(self._top) else None

    def write(self, folders: Iterable[Path] = ()) -> None:
        """`folders` are originals that it needs besides those of its files."""
        needed = {self.place_of(folder) for folder in (self._origin, *folders)} | {path.parent for path in self.files}
        needed = {level for path in needed for level in (path, *path.parents) if level.is_relative_to(self._top)}
        try:
            for folder in sorted(needed):
                if folder.is_symlink():  # Writing through it would change the originals.
                    folder.unlink(missing_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
            for path, content in self.files.items():
                if not holds(path, content):
                    write_atomically(path, content, mode=0o700)
        except OSError as error:
            raise RummysimError(
                f"Cannot copy a strategy's files to {self.root}: {error.strerror or error}. "
                "Free some space there, or set RUMMYSIM_CACHE to another folder."
            ) from None
        for folder in needed:
            self._link_the_rest(folder)
        mark_as_used(self.root)

    def _link_the_rest(self, folder: Path) -> None:
        with suppress(OSError), os.scandir(self.original_of(folder)) as entries:
            for entry in itertools.islice(entries, _MOST_LINKS):
                if entry.name != "__pycache__":
                    with suppress(OSError):
                        (folder / entry.name).symlink_to(entry.path, entry.is_dir())
