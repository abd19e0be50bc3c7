"""This module notes the files that a strategy was refused while loading, in case it catches the error and plays on."""

import builtins
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_OF_THE_SYSTEM = re.compile(r"/(proc|sys|dev|etc|run)/")  # Libraries probe these folders, and cope with a refusal.


@contextmanager
def noting_refusals() -> Iterator[list[str]]:
    refused, plain = list[str](), builtins.open

    def noting(file: Any, mode: str = "r", *more: Any, **named: Any) -> Any:
        try:
            return plain(file, mode, *more, **named)
        except PermissionError:
            if "r" in mode and not isinstance(file, int) and not _OF_THE_SYSTEM.match(name := os.fsdecode(file)):
                refused.append(name)
            raise

    builtins.open = io.open = noting
    try:
        yield refused
    finally:
        builtins.open = io.open = plain
