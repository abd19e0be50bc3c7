"""The tallies of many batches, added up by pandas in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.common import lazy_pandas as pd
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
        self._unknown: set[str] = set()  # Some batch was stored before these were counted.

    def add(self, rows: Ints) -> None:
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        if self._waiting_rows > _FOLD_AT_ROWS + len(self._total) // 2:
            self._fold()

    def add_stored(self, table: Any) -> None:
        """Adds a Parquet table of tallies, in which metrics go by name."""
        if not len(table):  # Parquet keeps no dictionary for it.
            return
        names = table["metric"].combine_chunks()
        counted = names.dictionary.to_pylist()  # All that its version counted, with those that were 0.
        self._unknown |= set(METRICS).difference(counted)
        codes = np.array([METRICS.index(name) if name in METRICS else -1 for name in counted], np.int64)
        rest = [column(table, name) for name in (*_KEYS[1:], "value")]
        self.add(np.column_stack([codes[whole_numbers(names.indices)], *rest]))

    def _fold(self) -> None:
        if self._waiting:
            frame = pd.DataFrame(np.concatenate([self._total, *self._waiting]), columns=[*_KEYS, "value"])
            frame = frame.groupby(_KEYS, as_index=False).sum()
            losses = frame[frame["metric"] == _WORST].sort_values("value", ascending=False, kind="stable")
            lighter = losses.index[losses.groupby("who").cumcount() >= WORST_KEPT]
            self._total, self._waiting, self._waiting_rows = frame.drop(lighter).to_numpy(), [], 0

    def rows(self, metric: str) -> Ints:
        """The (scope, who, key, value) rows of a metric. An unknown one has none."""
        self._fold()
        code = METRICS.index(metric)
        first, last = np.searchsorted(self._total[:, 0], [code, code + (metric not in self._unknown)])
        return self._total[first:last, 1:]

    def total(self, metric: str) -> int:
        """Not for `worst_loss`. It needs no pandas, which takes long to import."""
        code = METRICS.index(metric)
        return sum(int(rows[rows[:, 0] == code, 4].sum()) for rows in (self._total, *self._waiting))

    def array(self, metric: str, **axes: int) -> NDArray[Any]:
        """A metric by some of scope, who and key, each with its length, summed over the others. NaN if unknown."""
        rows, total = self.rows(metric), np.zeros(tuple(axes.values()), np.int64)
        np.add.at(total, tuple(rows[:, _KEYS.index(axis) - 1] for axis in axes), rows[:, 3])
        return total * np.nan if metric in self._unknown else total

    def histogram(self, metric: str, **where: int) -> Ints:
        rows = self.rows(metric)
        for axis, value in where.items():
            rows = rows[rows[:, _KEYS.index(axis) - 1] == value]
        return np.bincount(rows[:, 2], rows[:, 3]).astype(np.int64)
