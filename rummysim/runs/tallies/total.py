"""`Tallies` adds up the tallies of many batches in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.runs.store.arrow_columns import column, whole_numbers
from rummysim.runs.tallies.count import METRICS, WORST_KEPT, Ints

_KEYS = ["metric", "scope", "who", "key"]
_WORST = METRICS.index("worst_loss")
_FOLD_AT_ROWS = 50_000


class Tallies:
    def __init__(self) -> None:
        self._total = np.zeros((0, 5), np.int64)
        self._waiting: list[Ints] = []
        self._waiting_rows = 0
        self._unknown: set[str] = set()  # The metrics that the version of some stored batch did not count.

    def add(self, rows: Ints) -> None:
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        if self._waiting_rows > _FOLD_AT_ROWS + len(self._total) // 2:
            self._fold()

    def add_stored(self, table: Any) -> None:
        """Adds a Parquet table of tallies, in which metrics go by name."""
        if not len(table):  # Parquet keeps no dictionary for an empty table.
            return
        names = table["metric"].combine_chunks()
        counted = names.dictionary.to_pylist()  # Every metric that the file's version counted, even if it was 0.
        self._unknown |= set(METRICS).difference(counted)
        codes = np.array([METRICS.index(name) if name in METRICS else -1 for name in counted], np.int64)
        rest = [column(table, name) for name in (*_KEYS[1:], "value")]
        self.add(np.column_stack([codes[whole_numbers(names.indices)], *rest]))

    def _fold(self) -> None:
        if self._waiting:
            rows = np.concatenate([self._total, *self._waiting])
            rows = rows[np.lexsort(rows[:, 3::-1].T)]
            firsts = np.flatnonzero(np.diff(rows[:, :4], axis=0, prepend=-2).any(axis=1))
            rows = np.column_stack([rows[firsts, :4], np.add.reduceat(rows[:, 4], firsts)])
            losses = np.flatnonzero(rows[:, 0] == _WORST)
            losses = losses[np.lexsort([-rows[losses, 4], rows[losses, 2]])]
            ranks = np.arange(len(losses)) - np.searchsorted(rows[losses, 2], rows[losses, 2])
            self._total, self._waiting, self._waiting_rows = np.delete(rows, losses[ranks >= WORST_KEPT], 0), [], 0

    def rows(self, metric: str) -> Ints:
        """Returns the (scope, who, key, value) rows of a metric. An unknown metric has no rows."""
        self._fold()
        code = METRICS.index(metric)
        first, last = np.searchsorted(self._total[:, 0], [code, code + (metric not in self._unknown)])
        return self._total[first:last, 1:]

    def total(self, metric: str) -> int:
        return int(self.rows(metric)[:, 3].sum())

    def array(self, metric: str, **axes: int) -> NDArray[Any]:
        """Returns a metric as an array over the given axes and lengths, summed over the rest, or NaN if unknown."""
        rows, total = self.rows(metric), np.zeros(tuple(axes.values()), np.int64)
        np.add.at(total, tuple(rows[:, _KEYS.index(axis) - 1] for axis in axes), rows[:, 3])
        return total * np.nan if metric in self._unknown else total

    def histogram(self, metric: str, **where: int) -> Ints:
        rows = self.rows(metric)
        for axis, value in where.items():
            rows = rows[rows[:, _KEYS.index(axis) - 1] == value]
        return np.bincount(rows[:, 2], rows[:, 3]).astype(np.int64)
