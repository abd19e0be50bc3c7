"""`verify` checks game records, from files or from Python, against the rules."""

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
    """`Checked` is one record's verdict: a `checker` if it is valid, or else an `error` that starts with its place."""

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
    """Checks game records, and returns a DataFrame with the `file`, `line`, `scores` and `winner` of each.

    The first bad record raises, unless `keep_going` is set: its reason then goes in the column `error`. With `partial`,
    a record may list only the cards that were seen. `rules` supplies the rules that a record leaves out.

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
