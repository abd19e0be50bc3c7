"""What a search for parameters found, and how that did on boards that it never saw."""

import functools
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.common.values import Setting
from rummysim.stats.intervals import Estimate
from rummysim.studies.before_and_after import BeforeAndAfter
from rummysim.studies.tune.search_log import SearchLog, read_search

TUNED = "tuned.toml"
BEFORE, AFTER = 0, 1  # The entrants of the final check.


@dataclass(frozen=True)
class TuneSettings:
    label: str
    budget: int
    space: dict[str, dict[str, Any]]  # The axis of each parameter in the search.
    target_rate: float | None
    out: str | None  # The strategy file that was asked for.
    root_finding: bool = False  # The method, in place of CMA-ES.
    declared: dict[str, Any] | None = None  # A program's parameters, as its strategy file has them.


class Tuning(BeforeAndAfter):
    """`parameters` are those to use. `summary` and `games` cover the final check; `history` the search."""

    @functools.cached_property
    def settings(self) -> TuneSettings:
        return TuneSettings(**self.manifest.settings)

    @functools.cached_property
    def search(self) -> SearchLog:
        return read_search(self.folder.path)

    @property
    def copies(self) -> int:
        return self.seats_of(BEFORE)

    @property
    def opponents(self) -> list[str]:
        """Each takes all the other seats of its table."""
        return self.labels[2 :: self.plan.seats - self.copies]

    @property
    def start(self) -> dict[str, Setting]:
        return dict(self.plan.strategies[BEFORE].parameters)

    @property
    def kept_old(self) -> bool:
        """The check has shown the values found to be worse than those that the search began with."""
        if not self.complete or (target := self.settings.target_rate) is None:
            return self.complete and self.gain.below(0)
        return self.gain.differs_from(0) and abs(self.before.value - target) < abs(self.after.value - target)

    @property
    def parameters(self) -> dict[str, Setting]:
        return self.start if self.kept_old else self.found

    @property
    def found(self) -> dict[str, Setting]:
        """The best guess so far, while the search goes on."""
        if self.plan.rounds or not self.search.generations:
            return dict(self.plan.strategies[AFTER].parameters)
        return self.start | self.search.generations[-1].centre

    @property
    def before(self) -> Estimate:
        return self.win_rate(BEFORE)

    @property
    def after(self) -> Estimate:
        return self.win_rate(AFTER)

    @property
    def gain(self) -> Estimate:
        return self.lead(AFTER, BEFORE)

    @property
    def history(self) -> Any:
        """A row for each generation: the games so far, its candidates' win rates, and the centre it led to."""
        generations = self.search.generations
        figures = {
            "games": np.cumsum([generation.games for generation in generations]),
            "mean_rate": [np.mean(generation.rates) for generation in generations],
            "lowest_rate": [min(generation.rates) for generation in generations],
            "highest_rate": [max(generation.rates) for generation in generations],
        }
        paths = {name: [generation.centre[name] for generation in generations] for name in self.settings.space}
        return pd.DataFrame(figures | {f"{n}_value" if n in figures else n: path for n, path in paths.items()})

    @functools.cached_property
    def changes(self) -> dict[str, Estimate]:
        """By parameter: the change in win rate from moving it alone."""
        least, most = -(self.after.high or 1), 1 - (self.after.low or 0)
        probes = self.search.probes.items()
        return {
            name: Estimate(p.change, p.low, p.high).within(min(least, p.change), max(most, p.change))
            for name, p in probes
        }

    @functools.cached_property
    def gains(self) -> dict[str, Estimate]:
        """By parameter that was changed: its part of the gain. The runs of version 1.1 have them only for one."""
        if len(self.settings.space) == 1 and self.complete:
            return dict.fromkeys(self.settings.space, self.gain)
        return {name: Estimate(*gain) for name, gain in self.search.gains.items()}

    @property
    def importance(self) -> Any:
        """By parameter: its part of the `gain`, and the larger `change` from moving it a quarter of its range."""
        rows, gains = {}, self.gains
        for name, change in self.changes.items():
            gain = astuple(gains[name]) if name in gains else [0.0 if gains else np.nan] * 3
            rows[name] = [self.search.probes[name].value, *astuple(change), *gain]
        columns = ["moved_to", "change", "ci_low", "ci_high", "gain", "gain_low", "gain_high"]
        frame = pd.DataFrame.from_dict(rows, "index", columns=columns).sort_values("change", key=abs, ascending=False)
        return frame.sort_values("gain", ascending=False, kind="stable").rename_axis("parameter")

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "parameters": self.parameters,
            "target_rate": self.settings.target_rate,
            "copies": self.copies,
            "search_games": self.search.games,
            "out": self.settings.out,
        }
