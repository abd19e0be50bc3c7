"""Reads game records from a file: one a line, indented, or in a JSON list. Memory stays bounded."""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from rummysim import limits
from rummysim.errors import InputError
from rummysim.files import encoding_of, explaining
from rummysim.values import unique_keys

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_LONGEST = limits.RECORD_MB * 2**20
# More than the longest game has. Each costs far more memory parsed than written.
_MOST_BRACKETS = 2_000_000


def _depth_after(line: str, depth: int, number: int) -> int:
    signs = re.sub(r"[^\[\]{}]+", "", _STRING.sub("", line))
    steps = np.frombuffer(
        signs[:_MOST_BRACKETS].encode().translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")), np.int8
    )
    if len(steps) and depth + np.cumsum(steps).max() > limits.NESTING:
        raise InputError(f"line {number} is nested deeper than the limit of {limits.NESTING} levels.")
    if len(signs) > _MOST_BRACKETS:
        raise InputError(f"line {number} has more than the limit of {_MOST_BRACKETS:,} brackets.")
    return depth + int(steps.sum())


def _parsed(text: str, first_line: int) -> list[Any]:
    try:
        value = json.loads(text, object_pairs_hook=unique_keys)
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno, text.count("\n") or 1) - 1
        raise InputError(
            f"line {line} is not JSON: {error.msg} at column {error.colno}. "
            "Was the file cut short? `rummysim replay RUN --game 0 --json` prints a sound record."
        ) from None
    except ValueError as error:
        raise InputError(f"line {first_line}: {error}") from None
    return value if isinstance(value, list) else [value]


def _records(lines: io.TextIOBase) -> Iterator[tuple[int, Any]]:
    pending = io.StringIO()
    number = first = depth = 0
    while line := lines.readline(_LONGEST + 2):
        number += 1
        line = line.lstrip("\ufeff")  # Files that were joined keep their marks.
        if not pending.tell() and not line.strip():
            continue
        first = first if pending.tell() else number
        if pending.tell() + len(line.rstrip("\n")) > _LONGEST:
            raise InputError(f"the record on line {first} is larger than the limit of {limits.RECORD_MB} MB.")
        # A record at the margin starts afresh, so the one before was cut short.
        cut_short = pending.tell() and depth == 1 and line.startswith("{") and pending.getvalue().startswith("{")
        pending.write("" if cut_short else line)
        if cut_short or (depth := _depth_after(line, depth, number)) <= 0:
            yield from ((first, record) for record in _parsed(pending.getvalue(), first))
            pending, depth = io.StringIO(), 0
    if pending.tell():
        _parsed(pending.getvalue(), first)


def read_records(path: Path) -> Iterator[tuple[int, Any]]:
    """Each record with the line that it starts on. The path `-` is standard input."""
    with explaining("read", path), nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
        text = io.TextIOWrapper(buffered, encoding_of(buffered.peek(4)[:4]), errors="replace")
        try:
            yield from _records(text)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
