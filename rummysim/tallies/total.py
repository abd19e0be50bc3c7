"""The tallies of many batches, added up by pandas in bounded memory."""

from typing import Any

import numpy as np
import pandas as pd

from rummysim.tallies.count import METRICS, WORST_KEPT, Ints

_KEYS = ["metric", "scope", "who", "key"]
_WORST = METRICS.index("worst_loss")
_FOLD_AT_ROWS = 50_000


class Tallies:
    def __init__(self) -> None:
        self._total = np.zeros((0, 5), np.int64)
        self._waiting: list[Ints] = []
        self._waiting_rows = 0

    def add(self, rows: Ints) -> None:
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        if self._waiting_rows > _FOLD_AT_ROWS + len(self._total) // 2:
            self._fold()

    def add_stored(self, table: Any) -> None:
        """Adds a Parquet table of tallies, in which metrics go by name."""
        names = table["metric"].combine_chunks()
        codes = np.array([METRICS.index(name) for name in names.dictionary.to_pylist()], np.int64)
        rest = [table[column].to_numpy() for column in (*_KEYS[1:], "value")]
        self.add(np.column_stack([codes[names.indices.to_numpy()], *rest]))

    def _fold(self) -> None:
        if self._waiting:
            frame = pd.DataFrame(np.concatenate([self._total, *self._waiting]), columns=[*_KEYS, "value"])
            frame = frame.groupby(_KEYS, as_index=False).sum()
            losses = frame[frame["metric"] == _WORST].sort_values("value", ascending=False, kind="stable")
            lighter = losses.index[losses.groupby("who").cumcount() >= WORST_KEPT]
            self._total, self._waiting, self._waiting_rows = frame.drop(lighter).to_numpy(), [], 0

    def rows(self, metric: str) -> Ints:
        """The (scope, who, key, value) rows of a metric."""
        self._fold()
        code = METRICS.index(metric)
        first, last = np.searchsorted(self._total[:, 0], [code, code + 1])
        return self._total[first:last, 1:]

    def array(self, metric: str, **axes: int) -> Ints:
        """A metric by some of scope, who and key, each with its length. It is summed over the others."""
        rows, total = self.rows(metric), np.zeros(tuple(axes.values()), np.int64)
        np.add.at(total, tuple(rows[:, _KEYS.index(axis) - 1] for axis in axes), rows[:, 3])
        return total

    def total(self, metric: str) -> int:
        return int(self.rows(metric)[:, 3].sum())

    def histogram(self, metric: str, **where: int) -> Ints:
        rows = self.rows(metric)
        for axis, value in where.items():
            rows = rows[rows[:, _KEYS.index(axis) - 1] == value]
        return np.bincount(rows[:, 2], rows[:, 3]).astype(np.int64)
