"""This module reads game records from a JSON file in bounded memory. They may follow each other or be in lists."""

import bz2
import functools
import gzip
import io
import itertools
import json
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import NOT_UNICODE, explaining
from rummysim.common.values import unique_keys

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_LONGEST, _CHUNK, _PIECE = limits.RECORD_MB * 2**20, 2**20, 512
# The longest game has fewer brackets than this. A list or an object takes far more memory parsed than as text.
_MOST_BRACKETS = 2_000_000
_BETWEEN_RECORDS = re.compile(r"[\s\ufeff,\[\]]*")  # Files that were joined keep their byte-order marks.
_NEXT_RECORD = re.compile(
    r'\n[ \t,\ufeff]*(?=\{[^\n]*"players"|\{\s*"(?:format|players|rules)")|\n(?=\{)', re.IGNORECASE
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODER = json.JSONDecoder()
Found = tuple[int, Any]


def _has_room(text: str) -> bool:
    return len(text) <= _LONGEST and text.count("[") + text.count("{") <= _MOST_BRACKETS


def _parsed(text: str, line: int) -> Any:
    """Returns the record in a text that is known to be JSON, or an InputError in its place."""
    try:
        if not text.isascii() and _UNDECODED.search(text):
            raise InputError(f"the record {NOT_UNICODE}")
        return json.loads(text, object_pairs_hook=unique_keys)
    except InputError as error:
        return InputError(f"line {line}: {error}")


def _pieces(file: Any, troubles: list[str]) -> Iterator[str]:
    """Yields the file's text in small pieces, since a failed read loses its whole piece. Errors go to `troubles`."""
    try:
        buffered = file if hasattr(file, "peek") else io.BufferedReader(file)
        text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]), errors="surrogateescape")
        yield from iter(functools.partial(text.read, _PIECE), "")
    except UnicodeError:
        troubles.append(f"the file {NOT_UNICODE}")
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        troubles.append(f"the rest of the file cannot be unpacked: {error}.")


def _records(pieces: Iterator[str]) -> Iterator[Found]:
    """Yields each record or error with its line. After broken JSON, reading resumes at the next record's line."""
    buffer, place, line = "", 0, 1
    while True:
        start = _BETWEEN_RECORDS.match(buffer, place).end()  # type: ignore[union-attr]
        line, place = line + buffer.count("\n", place, start), start
        try:
            end = _DECODER.raw_decode(buffer, place)[1]
            found = _parsed(buffer[place:end], line)
        except (RecursionError, ValueError) as error:
            reached = error.pos if isinstance(error, json.JSONDecodeError) else place
            is_whole = bool(_NEXT_RECORD.search(buffer, reached))
            fits = is_whole or _has_room(buffer[place:])
            wanted = max(_CHUNK, len(buffer) - place)
            if fits and not is_whole and (more := "".join(itertools.islice(pieces, wanted // _PIECE + 1))):
                buffer, place = buffer[place:] + more, 0
                continue
            if place == len(buffer):
                return
            following = _NEXT_RECORD.search(buffer, place)
            end = following.end() if following else len(buffer)
            at = line + buffer[place : min(reached, end)].rstrip().count("\n")
            if isinstance(error, json.JSONDecodeError) and fits:
                problem = (
                    f"line {at} is not JSON: {error.msg.removesuffix(' at')}. Was the file cut short? "
                    "`rummysim replay RUN --game 0 --json` prints a sound record."
                )
            else:
                problem = f"the record on line {line} is nested too deeply, or past the limit of {limits.RECORD_MB} MB."
            if not following:
                yield (
                    line,
                    InputError(problem + " The rest of the file is not read." * (reached < len(buffer.rstrip()))),
                )
                return
            found = InputError(problem)
        yield line, found
        line, place = line + buffer.count("\n", place, end), end


def read_records(path: Path) -> Iterator[Found]:
    """Yields each record's first line number, and the record or an InputError. The path `-` is standard input."""
    opener, line, troubles = OPENERS.get(path.suffix.lower(), open), 1, list[str]()
    with explaining("read", path), nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
        for line, record in _records(_pieces(file, troubles)):
            yield line, record
    yield from ((line, InputError(f"after line {line}, {trouble}")) for trouble in troubles)
