"""The cache folder keeps compiled code between runs. This module chooses the folder and prunes it."""

import functools
import getpass
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rummysim.common.files import try_writing

MOST_BYTES, MOST_DAYS_UNUSED = 256 * 2**20, 60
_DAY = 86_400
# The folder may be one that the user chose, so only names of this shape are ever deleted.
_OURS = re.compile(r"([a-z_-]+[-_][0-9a-f]{32}_?\.(bin|lock))|[0-9a-f]{32}")


def _candidates() -> Iterator[Path]:
    import platformdirs

    if chosen := os.environ.get("RUMMYSIM_CACHE"):
        yield Path(chosen)
    with suppress(RuntimeError, KeyError, OSError):
        yield platformdirs.user_cache_path("rummysim")
    with suppress(KeyError, OSError):
        yield Path(tempfile.gettempdir()) / f"rummysim-cache-{getpass.getuser()}"


def _usable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        try_writing(folder)
        # Code in the cache gets run, so a folder that someone else owns will not do.
        return not hasattr(os, "geteuid") or folder.stat().st_uid == os.geteuid()
    except OSError:
        return False


@functools.cache
def cache_folder() -> Path:
    """Returns the first folder that can be written: $RUMMYSIM_CACHE, the user's cache, or a temporary folder."""
    with suppress(OSError):
        return next(filter(_usable, _candidates()), None) or Path(tempfile.mkdtemp(prefix="rummysim-cache-"))
    return Path(os.devnull, "rummysim")  # Nothing can be written anywhere, so nothing is cached.


def mark_as_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def _size(path: Path) -> int:
    return sum(part.lstat().st_size for part in (path.rglob("*") if path.is_dir() else [path]))


def prune(folder: Path) -> None:
    """Deletes entries long unused, and the least recently used if the cache is too large, at most once an hour."""
    marker, now, entries = folder / "pruned", time.time(), []
    with suppress(OSError):
        if 0 <= now - marker.stat().st_mtime < 3600:
            return
    with suppress(OSError):
        marker.touch()
    for path in (*folder.glob("*.*"), *folder.glob("sources/*")):
        with suppress(OSError):
            if _OURS.fullmatch(path.name):
                entries.append((now - path.stat().st_mtime, _size(path), path))
    total = 0
    for age, size, path in sorted(entries):
        total += size
        # A run may be playing from a copy of a bot's sources, so such a copy is deleted only for its age.
        if age > MOST_DAYS_UNUSED * _DAY or (
            path.is_file() and (total > MOST_BYTES or path.suffix == ".lock") and age > 3600
        ):
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
