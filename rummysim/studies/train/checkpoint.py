"""The file checkpoint.npz holds how far training has come, and all that resuming needs. It holds only numbers."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rummysim.common.errors import InputError
from rummysim.common.files import write_atomically

CHECKPOINT = "checkpoint.npz"
_FORMAT = 1


def write_checkpoint(folder: Path, arrays: dict[str, Any]) -> None:
    np.savez(file := io.BytesIO(), format=_FORMAT, **arrays)
    write_atomically(folder / CHECKPOINT, file.getvalue(), durable=True)


def read_checkpoint(folder: Path, *names: str) -> dict[str, Any]:
    """Returns the named arrays of the checkpoint, or all if none is named, or {} if there is no checkpoint yet."""
    if not (path := folder / CHECKPOINT).exists():
        return {}
    try:
        with np.load(path) as stored:
            if stored["format"] != _FORMAT:
                raise InputError(f"{path} has format {stored['format']}. Upgrade rummysim to read it.")
            return {name: stored[name] for name in names or stored}
    except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(f"{path} is damaged. Restore it from a copy, or delete it to train from the start.") from None
