"""The results of `sweep` go by point, one combination of the varied values. Each is compared with the first."""

import functools
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from rummysim.common import lazy_pandas as pd
from rummysim.runs.results.figures import FIGURES, Figure
from rummysim.runs.results.run import Run, estimate_dict
from rummysim.stats.intervals import Estimate, paired_difference

WITH_PAR = ("win_rate", "first_mover_hand_rate", "first_mover_game_rate")


@dataclass(frozen=True)
class SweepSettings:
    points: list[dict[str, Any]]
    about: dict[str, str] = field(default_factory=dict)  # Of each varied parameter, as a report cannot ask its code.


class Sweep(Run):
    """A `Sweep` has a row for each point in `points`, and a row for each point and strategy in `summary`."""

    @functools.cached_property
    def settings(self) -> SweepSettings:
        return SweepSettings(**self.manifest.settings)

    @functools.cached_property
    def values(self) -> list[dict[str, Any]]:
        """Returns the varied settings at each point. A point has the same number as its variant in the plan."""
        return self.settings.points

    @functools.cached_property
    def lineups(self) -> list[tuple[int, ...]]:
        return list({table.variant: table.entrants for table in self.plan.tables}.values())

    @property
    def own_figures(self) -> dict[str, Figure]:
        """Returns the figures that are the first strategy's, and not the game's, by name."""
        return {figure.name: figure(self) for figure in FIGURES.values()}

    @property
    def figure_names(self) -> tuple[str, ...]:
        return (*self.own_figures, *self.measures)

    @functools.cached_property
    def _figures(self) -> dict[tuple[str, int], Estimate]:
        return {}

    def figure(self, name: str, point: int) -> Estimate:
        """Returns the figure `name`, one of `figure_names`, at a point."""
        if (name, point) not in self._figures:  # A report asks for each many times.
            own = self.own_figures.get(name)
            self._figures[name, point] = own.of(self.lineups[point][0]) if own else self.measure(name, point)
        return self._figures[name, point]

    def par(self, name: str, point: int) -> float:
        """Returns a figure's value among equal players at a point, or 0 for a figure that has no par."""
        return 1 / len(self.lineups[point]) if name in WITH_PAR else 0.0

    def over_par(self, name: str, point: int) -> Estimate:
        return self.figure(name, point).shifted(-self.par(name, point))

    def change(self, name: str, point: int) -> Estimate:
        """Returns a figure's change from the first point. If par differs, it is the change in the lead over par."""
        if not point:
            return Estimate(0.0, 0.0, 0.0)
        if name in self.measures:
            boards = min(self.boards_under(point), self.boards_under(0)) * (not self.measures[name].is_share)
            change = paired_difference(self.sums_of(name, point), self.sums_of(name, 0), boards)
            change = change.between(self.figure(name, point), self.figure(name, 0))
        else:
            change = self.own_figures[name].lead(self.lineups[point][0], self.lineups[0][0])
        return change.shifted(self.par(name, 0) - self.par(name, point))

    def differs(self, name: str) -> bool:
        """Returns whether a figure differs at any point from the first point, allowing for multiple comparisons."""
        others = range(1, len(self.values))
        return any(self.change(name, point).widened(len(others)).differs_from(0) for point in others)

    @functools.cached_property
    def points(self) -> Any:
        rows = []
        for point, values in enumerate(self.values):
            row = values | {"games": round(self.game_sums["games"][point].sum()), "par": self.par("win_rate", point)}
            for name in self.figure_names:
                for column, estimate in (
                    (name, self.figure(name, point)),
                    (f"{name}_change", self.change(name, point)),
                ):
                    row |= {column: estimate.value, f"{column}_low": estimate.low, f"{column}_high": estimate.high}
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def summary(self) -> Any:
        values = [values for values, lineup in zip(self.values, self.lineups, strict=True) for _ in lineup]
        keys = pd.DataFrame(values).assign(strategy=self.labels)
        return self.by_entrant.set_index(pd.MultiIndex.from_frame(keys))

    def _described(self, table: Any) -> Any:
        points, table = self.values, super()._described(table)
        for key in points[0]:
            by_table = pa.array([points[planned.variant][key] for planned in self.plan.tables])
            table = table.append_column(
                f"{key}_value" if key in table.column_names else key, by_table.take(table["table"])
            )
        return table

    def to_dict(self) -> dict[str, Any]:
        points = []
        for point, values in enumerate(self.values):
            differences = {name: estimate_dict(self.change(name, point)) for name in self.figure_names}
            points.append(
                {"values": values, **self._match_dict(point, self.lineups[point]), "differences": differences}
            )
        whole = {key: points[0][key] for key in ("run", "seed", "seconds", "complete")}
        return whole | {"games": self.contents.games, "points": points}
