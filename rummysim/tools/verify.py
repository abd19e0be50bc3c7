"""`verify`: checks the records in files, or those given in Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rummysim.common import lazy_pandas as pd
from rummysim.common.errors import InputError, RecordError, RummysimError
from rummysim.engine.rules import Rules
from rummysim.records.sources import RecordsGiven, records_in
from rummysim.records.verify import RecordChecker, checked
from rummysim.runs.options import RulesGiven, read_rules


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


def check_records(given: RecordsGiven, *, partial: bool, usual: Rules | None = None) -> Iterator[Checked]:
    for file, line, place, record in records_in(given):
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
    for found in check_records(records, partial=partial, usual=read_rules(rules)):
        if not keep_going:
            found.raise_error()
        result = found.checker.result() if found.checker else {"scores": None, "winner": None}
        rows.append({"file": found.file, "line": found.line, **result, "error": found.error and str(found.error)})
    return pd.DataFrame(rows, columns=["file", "line", "scores", "winner", "error"]).astype({"winner": "Int64"})
