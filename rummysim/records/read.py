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
from rummysim.files import AS_WINDOWS_TEXT, encoding_of, explaining
from rummysim.values import unique_keys

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_LONGEST = limits.RECORD_MB * 2**20
# More than the longest game has. Each costs far more memory parsed than written.
_MOST_BRACKETS = 2_000_000
_CHUNK = 2**20
_INDENTED, _LIST, _BETWEEN_ITEMS = map(re.compile, (r"\{\s*\n[ \t]", r"\s*\[\s*\{", r"[\s\ufeff,\[\]]*"))
_NEXT_RECORD = re.compile(r'\n[ \t,]*(?=\{[^\n]*"players"|\{\s*"(?:format|players|rules|id)")')
_DECODER, _ITEM_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys), json.JSONDecoder()
Found = tuple[int, Any]


def _depth_after(line: str, depth: int, number: int) -> int:
    outside = _STRING.sub("", line) if "\\" in line or len(line) > _CHUNK else "".join(line.split('"')[::2])
    signs = re.sub(r"[^\[\]{}]+", "", outside)
    steps = np.frombuffer(
        signs[:_MOST_BRACKETS].encode().translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")), np.int8
    )
    if len(steps) and depth + np.cumsum(steps).max() > limits.NESTING:
        raise InputError(f"line {number} is nested deeper than the limit of {limits.NESTING} levels.")
    if len(signs) > _MOST_BRACKETS:
        raise InputError(f"line {number} has more than the limit of {_MOST_BRACKETS:,} brackets.")
    return depth + int(steps.sum())


def _not_json(line: int, error: json.JSONDecodeError, column: bool = True) -> InputError:
    return InputError(
        f"line {line} is not JSON: {error.msg.removesuffix(' at')}{f' at column {error.colno}' * column}. "
        "Was the file cut short? `rummysim replay RUN --game 0 --json` prints a sound record."
    )


def _parsed(text: str, first_line: int) -> list[Any]:
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        return [_not_json(first_line + min(error.lineno, text.count("\n") or 1) - 1, error)]
    except ValueError as error:
        return [InputError(f"line {first_line}: {error}")]
    return value if isinstance(value, list) else [value]


def _lines(text: io.TextIOBase) -> Iterator[str]:
    """The rest of a line that is past the limit is dropped."""
    while line := text.readline(_LONGEST + 2):
        yield line.lstrip("\ufeff")  # Files that were joined keep their marks.
        while len(line) > _LONGEST and not line.endswith("\n"):
            line = text.readline(_LONGEST + 2)


def _starts_afresh(line: str, pending: io.StringIO, depth: int, wary: bool) -> bool:
    """A record at the margin shows that the one before was cut short."""
    if not (pending.tell() and line.startswith("{")) or not pending.getvalue().startswith("{"):
        return False
    indented = line.strip() == "{" and _INDENTED.match(pending.getvalue())
    return depth == 1 or (wary and bool(indented or '"players"' in line.lower()))


def _records(text: io.TextIOBase, wary: bool) -> Iterator[Found]:
    pending = io.StringIO()
    first = depth = 0
    for number, line in enumerate(_lines(text), 1):
        if _starts_afresh(line, pending, depth, wary):
            yield from ((first, record) for record in _parsed(pending.getvalue(), first))
            pending, depth = io.StringIO(), 0
        if not pending.tell() and not line.strip():
            continue
        first = first if pending.tell() else number
        try:
            if pending.tell() + len(line.rstrip("\n")) > _LONGEST:
                raise InputError(f"the record on line {first} is larger than the limit of {limits.RECORD_MB} MB.")
            pending.write(line)
            if (depth := _depth_after(line, depth, number)) > 0:
                continue
            found = _parsed(pending.getvalue(), first)
        except InputError as error:
            found = [error]
        yield from ((first, record) for record in found)
        pending, depth = io.StringIO(), 0
    if pending.tell():
        yield from ((first, record) for record in _parsed(pending.getvalue(), first))


def _listed_records(text: io.TextIOBase) -> Iterator[Found]:
    """The items of JSON lists of any length. After broken JSON it goes on at the next line that starts a record."""
    buffer, place, line = "", 0, 1
    while True:
        start = _BETWEEN_ITEMS.match(buffer, place).end()  # type: ignore[union-attr]
        line, place = line + buffer.count("\n", place, start), start
        try:
            record, end = _ITEM_DECODER.raw_decode(buffer, place)
        except json.JSONDecodeError as error:
            if len(buffer) - place <= _LONGEST and (more := text.read(max(_CHUNK, len(buffer) - place))):
                buffer, place = buffer[place:] + more, 0
                continue
            if place == len(buffer):
                return
            broken = _not_json(line + buffer.count("\n", place, error.pos), error, column=False)
            if not (following := _NEXT_RECORD.search(buffer, place)):
                yield line, InputError(f"{broken} The rest of the file is not read.")
                return
            yield line, broken
            line, place = line + buffer.count("\n", place, following.end()), following.end()
            continue
        except (RecursionError, ValueError):
            yield line, InputError(f"line {line} is nested too deeply, or has too long a number. The rest is not read.")
            return
        yield line, _parsed(buffer[place:end], line)[0] if isinstance(record, dict) else record
        line, place = line + buffer.count("\n", place, end), end


def read_records(path: Path, *, wary: bool = False) -> Iterator[Found]:
    """Each record with the line that it starts on, or an InputError in its place. The path `-` is standard input.

    With `wary`, it finds its way back after a record that is cut short, and a list's items have lines of their own.
    """
    with explaining("read", path), nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
        encoding = encoding_of((start := buffered.peek(1024))[:4])
        text = io.TextIOWrapper(buffered, encoding, errors=AS_WINDOWS_TEXT if encoding == "utf-8-sig" else "replace")
        is_list = _LIST.match(start.decode(encoding, errors="replace"))
        yield from _listed_records(text) if wary and is_list else _records(text, wary)
