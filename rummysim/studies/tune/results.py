"""The results of `tune` are the values found and their final check, on boards that the search never saw."""

import functools
import math
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.common.values import Setting
from rummysim.runs.results.figures import Figure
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
    root_finding: bool = False  # Whether root finding replaces CMA-ES.
    declared: dict[str, Any] | None = None  # A program's parameters, as its strategy file has them.
    stored: tuple[str, str] | None = None  # As in `StrategySpec`.


class Tuning(BeforeAndAfter):
    """A `Tuning` has the `parameters` to use. `summary` and `games` cover the final check, and `history` the search."""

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
        """Returns the opponents' labels. Each opponent takes all the other seats of its table."""
        return self.labels[2 :: self.plan.seats - self.copies]

    @property
    def start(self) -> dict[str, Setting]:
        return dict(self.plan.strategies[BEFORE].parameters)

    @property
    def kept_old(self) -> bool:
        """Returns whether the starting values are kept, because the final check showed the new ones to be worse."""
        if not self.complete or (target := self.settings.target_rate) is None:
            return self.complete and self.gain.below(0)
        return self.gain.differs_from(0) and abs(self.before.value - target) < abs(self.after.value - target)

    @property
    def parameters(self) -> dict[str, Setting]:
        """Returns the values to use: `found`, or `start` if the final check showed `found` to be worse."""
        return self.start if self.kept_old else self.found

    @property
    def found(self) -> dict[str, Setting]:
        """Returns the values that the search found or, until it ends, its best guess so far."""
        if self.plan.rounds or not self.search.generations:
            return dict(self.plan.strategies[AFTER].parameters)
        return self.start | self.search.generations[-1].centre

    def before_and_after(self, figure: Figure) -> tuple[Estimate, Estimate]:
        return figure.of(BEFORE), figure.of(AFTER)

    @property
    def gain(self) -> Estimate:
        return self.judged.lead(AFTER, BEFORE)

    @property
    def history(self) -> Any:
        """Returns a DataFrame by generation: the games so far, the candidates' figures and the new best guess."""
        generations, name = self.search.generations, self.judged.name.removeprefix("win_")
        figures = {
            "games": np.cumsum([generation.games for generation in generations]),
            f"mean_{name}": [np.mean(generation.rates) for generation in generations],
            f"lowest_{name}": [min(generation.rates) for generation in generations],
            f"highest_{name}": [max(generation.rates) for generation in generations],
        }
        paths = {name: [generation.centre[name] for generation in generations] for name in self.settings.space}
        return pd.DataFrame(figures | {f"{n}_value" if n in figures else n: path for n, path in paths.items()})

    @functools.cached_property
    def changes(self) -> dict[str, Estimate]:
        """Returns, by parameter, the change in the figure from moving only that parameter from its value found."""
        (bottom, top), changes = self.judged.limits, {}
        after = self.after.within(bottom, top)
        least = -math.inf if bottom is None or after.high is None else bottom - after.high
        most = math.inf if top is None or after.low is None else top - after.low
        for name, probe in self.search.probes.items():
            ends = (end if math.isfinite(end) else None for end in (min(least, probe.change), max(most, probe.change)))
            changes[name] = Estimate(probe.change, probe.low, probe.high).within(*ends)
        return changes

    @functools.cached_property
    def gains(self) -> dict[str, Estimate]:
        """Returns each changed parameter's part of the gain. A run of version 1.1 has it only if it tuned just one."""
        if len(self.settings.space) == 1 and self.complete:
            return dict.fromkeys(self.settings.space, self.gain)
        return {name: Estimate(*gain) for name, gain in self.search.gains.items()}

    @property
    def importance(self) -> Any:
        """Returns a DataFrame of each parameter's `gain` and largest `change` when moved by 1/4 of its range."""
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
