"""Where compiled code is kept between runs."""

import functools
import getpass
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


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
        tempfile.TemporaryFile(dir=folder).close()
        # Code in the cache gets run, so a folder that someone else owns will not do.
        return not hasattr(os, "geteuid") or folder.stat().st_uid == os.geteuid()
    except OSError:
        return False


@functools.cache
def cache_folder() -> Path:
    """The first folder that can be written: $RUMMYSIM_CACHE, the user's cache, or a temporary one."""
    return next(filter(_usable, _candidates()), None) or Path(tempfile.mkdtemp(prefix="rummysim-cache-"))
