"""This module writes files atomically, and reads text in the encodings in which people save it."""

import errno
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rummysim.common.errors import InputError

PARTIAL_SUFFIX = ".partial"
NOT_UNICODE = "has text that is not Unicode. Save the file as UTF-8."


def _hidden_name(folder: Path) -> Path:
    return folder / f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden path to write to, and renames that file to `path` if the block succeeds."""
    partial = _hidden_name(path.parent)
    try:
        yield partial
        os.replace(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: Path, content: bytes, *, durable: bool = False, mode: int | None = None) -> None:
    """Writes a file whole or not at all. With `durable`, the content is synced first, and so survives a power cut."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        if mode is not None:
            partial.chmod(mode)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def try_writing(folder: Path) -> None:
    """Raises OSError if no file can be made in the folder. On Windows, `tempfile` would try two billion names first."""
    probe = _hidden_name(folder)
    probe.touch()
    with suppress(OSError):
        probe.unlink()


def cure_for_no_room(error: OSError) -> str:
    """Returns the cure for a full disk or a limit on file size, or "" for any other error."""
    if error.errno == errno.EFBIG:
        return "Raise the limit on the size of files (ulimit -f)."
    return "Free some space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""


@contextmanager
def explaining(action: str, path: Path) -> Iterator[None]:
    """Turns a failure to read or write a file that the user named into an InputError."""
    try:
        yield
    except OSError as error:
        cure = cure_for_no_room(error) or "Check the path."
        raise InputError(f"Cannot {action} {path}: {error.strerror or error}. {cure}") from None


def _has_locks(path: Path) -> bool:
    """Returns whether the file can be locked. It always can on Windows, but not on some network file systems."""
    if sys.platform == "win32":
        return True
    import fcntl

    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return True


def lock_for(path: Path, timeout: float = -1) -> Any:
    """Returns a `filelock.FileLock` for the path, or None where files cannot be locked."""
    import filelock

    return filelock.FileLock(path, timeout) if _has_locks(path) else None


def read_bytes(path: Path, limit_mb: int) -> bytes:
    with explaining("read", path), path.open("rb") as file:
        content = file.read(limit_mb * 2**20 + 1)
    if len(content) > limit_mb * 2**20:
        raise InputError(f"{path} is larger than the limit of {limit_mb} MB. Is it the right file?")
    return content


def decode(content: bytes, errors: str = "strict") -> str:
    """Decodes UTF-8, UTF-16 or UTF-32, and turns every line end into a line feed."""
    return content.decode(json.detect_encoding(content), errors).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit_mb: int) -> str:
    try:
        return decode(read_bytes(path, limit_mb))
    except UnicodeError:
        raise InputError(f"{path} {NOT_UNICODE}") from None


def check_writable(out: str | os.PathLike[str], suffixes: tuple[str, ...], *, replace: bool = True) -> Path:
    """Refuses a bad name for an output file before any work is done, and makes its folder."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell what to write to {path}. End its name in {' or '.join(suffixes)}.")
    with explaining("write", path):
        if path.is_dir() or (path.exists() and not replace):
            raise InputError(f"{path} already exists. Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try_writing(path.parent)
    return path
