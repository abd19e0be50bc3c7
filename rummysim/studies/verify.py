"""`verify`: checks the records in files, or those given in Python."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummysim import lazy_pandas as pd
from rummysim.engine.rules import Rules
from rummysim.errors import InputError, RecordError, RummysimError, quoted
from rummysim.records.read import read_records
from rummysim.records.verify import RecordChecker, checked
from rummysim.studies.options import PathName, RulesGiven, read_rules

RecordsGiven = PathName | Mapping[str, Any] | Iterable[PathName | Mapping[str, Any]]
_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class Checked:
    """A sound record has a `checker`, and any other an `error` that starts with its place."""

    file: str | None
    line: int  # For a record that is given in Python, its number from 1.
    place: str
    record: Any
    checker: RecordChecker | None = None
    error: RummysimError | None = None

    def in_full(self) -> str:
        return f"{self.file}: {self.error}" if self.file else str(self.error)

    def raise_error(self, cure: str = "") -> None:
        if self.error:
            raise type(self.error)(self.in_full() + cure)


def _files(name: PathName) -> list[Path]:
    path = Path(name).expanduser()
    if path.is_dir():
        found = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() in _SUFFIXES and file.is_file())
        if not found:
            raise InputError(f"{path} holds no file that ends in {', '.join(_SUFFIXES)}.")
        return found
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]


def _found(given: RecordsGiven, wary: bool) -> Iterator[tuple[str | None, int, str, Any]]:
    items = [given] if isinstance(given, str | os.PathLike | Mapping) else given
    if not isinstance(items, Iterable):
        raise InputError(f"{quoted(given)} holds no records. Give a file, a record, or a list of either.")
    read = set()
    for number, item in enumerate(items, 1):
        if not isinstance(item, str | os.PathLike):
            yield None, number, f"record {number}", item
            continue
        for path in _files(item):
            if path.resolve() in read:
                raise InputError(f"{path} is given twice, so its games would count twice.")
            read.add(path.resolve())
            count = before = 0
            for count, (line, record) in enumerate(read_records(path, wary=wary), 1):
                place = f"line {line}" + f", record {count}" * (wary and line == before)
                yield str(item if path == Path(item).expanduser() else path), line, place, record
                before = line
            if not count:
                empty = InputError("it holds no game record. `rummysim replay RUN --json` prints one.")
                if not wary:
                    raise InputError(f"{item} {str(empty).removeprefix('it ')}")
                yield str(path), 1, "", empty


def check_records(given: RecordsGiven, *, wary: bool, partial: bool, usual: Rules | None = None) -> Iterator[Checked]:
    """`wary` is that of `read_records`."""
    for file, line, place, record in _found(given, wary):
        try:
            if isinstance(record, InputError):
                raise record
            yield Checked(file, line, place, record, checked(record, place, partial=partial, usual=usual))
        except (RecordError, InputError) as error:
            yield Checked(file, line, place, None, error=error)


def verify(records: RecordsGiven, *, keep_going: bool = False, partial: bool = False, rules: RulesGiven = None) -> Any:
    """A DataFrame with each record's `file`, `line`, `scores` and `winner`. It raises at the first bad record.

    With `keep_going` such a record has its reason under `error`. With `partial` they may list only the cards seen.
    `rules` are for those that name none.

    >>> rummysim.verify(rummysim.Game(seed=1).record())["scores"].tolist()
    [[0, 0]]
    """
    rows = []
    for found in check_records(records, wary=keep_going or partial, partial=partial, usual=read_rules(rules)):
        if not keep_going:
            found.raise_error()
        result = found.checker.result() if found.checker else {"scores": None, "winner": None}
        rows.append({"file": found.file, "line": found.line, **result, "error": found.error and str(found.error)})
    return pd.DataFrame(rows, columns=["file", "line", "scores", "winner", "error"]).astype({"winner": "Int64"})
