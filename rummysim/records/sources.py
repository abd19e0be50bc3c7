"""This module finds the records in files, folders and lists."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from rummysim.common.errors import InputError, quoted
from rummysim.common.text import printable
from rummysim.records.read import OPENERS, read_records

log = logging.getLogger("rummysim")
PathName = str | os.PathLike[str]
RecordsGiven = PathName | Mapping[str, Any] | Iterable[PathName | Mapping[str, Any]]
# This matches games.json, and rotated logs such as app.jsonl.1 and app.jsonl-20260131.gz.
_NAMED_AS_JSON = re.compile(
    rf".*\.(json|jsonl|ndjson)([._-][\d._-]+)?({'|'.join(map(re.escape, OPENERS))})?", re.IGNORECASE
)


def _holds_records(path: Path) -> bool:
    """Returns whether a file begins with a record, or is named like a JSON file and is not empty."""
    _, first = next(read_records(path), (0, None))
    is_record = isinstance(first, Mapping) and "hands" in first
    return is_record or (first is not None and bool(_NAMED_AS_JSON.fullmatch(path.name)))


def _files(name: PathName) -> list[Path]:
    path = Path(name).expanduser()
    if not path.is_dir():
        return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]
    found = []
    for file in sorted(filter(Path.is_file, (path / name for name in glob.glob("**", root_dir=path, recursive=True)))):
        if _holds_records(file):
            found.append(file)
        else:
            log.warning("Passed over %s, which does not begin with a game record.", printable(str(file)))
    if not found:
        raise InputError(f"{path} holds no file of game records. They may be plain, or packed as {', '.join(OPENERS)}.")
    return found


def records_in(given: RecordsGiven) -> Iterator[tuple[str | None, int, str, Any]]:
    """Yields for each record its file, its line, its place in words, and the record itself or an InputError."""
    items = [given] if isinstance(given, str | os.PathLike | Mapping) else given
    if not isinstance(items, Iterable):
        raise InputError(f"{quoted(given)} holds no records. Give a file, a record, or a list of either.")
    for number, item in enumerate(items, 1):
        if not isinstance(item, str | os.PathLike):
            yield None, number, f"record {number}", item
            continue
        for path in _files(item):
            count = before = 0
            for count, (line, record) in enumerate(read_records(path), 1):
                place = f"line {line}" + f", record {count}" * (line == before)
                yield str(item if path == Path(item).expanduser() else path), line, place, record
                before = line
            if not count:
                yield str(path), 1, "", InputError("it holds no game record. `rummysim replay RUN --json` prints one.")
