"""`Run` holds the results that every kind of run has."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rummysim.bots.failures import CRASH, HANG, LOAD
from rummysim.common import lazy_pandas as pd
from rummysim.engine.game_type import Ratio
from rummysim.runs.labels import entrants_called
from rummysim.runs.results.figures import FIGURES, Figure, Points, Wins
from rummysim.runs.results.tables import Tables
from rummysim.runs.store.folder import Contents, RunFolder
from rummysim.runs.store.manifest import Manifest, was_confined
from rummysim.runs.tallies.count import GAME_SUMS
from rummysim.stats.intervals import Estimate, Floats, Rate, average, mean_of, quantile_of

_LENGTHS = {
    "hands_per_game": Ratio("hands", "games", "hands a game"),
    "turns_per_hand": Ratio("turns", "hands", "turns a hand"),
}
_FIRST_MOVER = {
    "first_mover_hand_rate": Ratio("leader_hands", "scored_hands", "hands won by the first mover", True),
    "first_mover_game_rate": Ratio("leader_wins", "games", "games won by the first mover", True),
}


def bounds_of(estimate: Estimate) -> list[float | None]:
    return [estimate.low, estimate.high]


def known(value: float) -> float | None:
    """Returns the value, or None for NaN: in JSON an average of nothing and an unknown tally are null."""
    return None if value != value else value


def estimate_dict(estimate: Estimate) -> dict[str, Any]:
    return {"value": known(estimate.value), "ci95": bounds_of(estimate)}


class Kind(Protocol):
    """A `Kind` is what a run needs of its study, which belongs to a later layer."""

    @property
    def report(self) -> Any: ...
    @property
    def replayer(self) -> Any: ...


class Run(Tables):
    """A `Run` holds a study's results. `summary` has a row for each strategy, and `games` one for each game."""

    study: Kind
    fixed_in_advance = True  # The run's games did not depend on its results, so it may be pooled with others.

    def __init__(self, folder: RunFolder, contents: Contents, *, temporary: bool = False) -> None:
        super().__init__(folder, contents)
        self.seed: int | None = self.plan.seed
        self.path: Path | None = None if temporary else folder.path

    def __repr__(self) -> str:
        shown = self.summary[["games", "wins", "win_rate", "ci_low", "ci_high", "points"]]
        seed = "" if self.seed is None else f", seed {self.seed}"
        return f"<{self.manifest.kind} run{seed}, {self.contents.games:,} games>\n{shown}"

    def _repr_html_(self) -> str:
        """Returns what the command would print, as HTML for a notebook."""
        page: str = self.study.report(self).notebook_cell()
        return page

    @property
    def manifest(self) -> Manifest:
        return self.folder.manifest

    @property
    def objective(self) -> str:
        return self.manifest.objective

    @property
    def judged(self) -> Figure:
        """Returns the figure that the run's verdicts go by."""
        return FIGURES[self.manifest.objective](self)

    @property
    def shown(self) -> list[Figure]:
        """Returns the judged figure, and then the win rate if that is another."""
        return [FIGURES[objective](self) for objective in dict.fromkeys([self.manifest.objective, Wins.objective])]

    @property
    def seconds(self) -> float:
        return max(self.manifest.seconds, sum(batch.seconds for batch in self.contents.batches))

    @functools.cached_property
    def disqualified(self) -> dict[str, str]:
        """Returns the reason for each strategy's disqualification, by label."""
        reasons = {f.strategy: f.reason for f in reversed(self.contents.failures) if f.kind in (HANG, CRASH, LOAD)}
        labels = sorted(self.contents.disqualified)
        disqualified = {label: f"kept failing: it {reasons.get(label, 'hung or crashed')}" for label in labels}
        return disqualified | self.manifest.excluded

    def find_entrants(self, name: str) -> list[int]:
        return entrants_called(self.labels, name)

    def anchored(self, name: str) -> "Run | None":
        """Returns the same results with the named entrant's rating as 0, or None if the run has no ratings."""
        return None

    @property
    def seats(self) -> int:
        """Returns the number of seats at the largest table."""
        return self.plan.seats

    def players_under(self, variant: int) -> int:
        return len(self.plan.tables[self._tables_under[variant][0]].entrants)

    def _win_columns(self) -> dict[str, Any]:
        entrants = range(len(self.labels))
        rates, records = list(map(self.win_rate, entrants)), list(map(self.wins_and_games, entrants))
        return {
            "games": [round(games.sum()) for _, games in records],
            "wins": [round(wins.sum() * self.plan.whole_win) / self.plan.whole_win for wins, _ in records],
            "win_rate": [rate.value for rate in rates],
            "ci_low": [rate.low for rate in rates],
            "ci_high": [rate.high for rate in rates],
            "par": [self.seats_of(entrant) / self.players_with(entrant) for entrant in entrants],
        }

    def _point_columns(self) -> dict[str, Any]:
        points = map(Points(self).of, range(len(self.labels)))
        table = np.array([(one.value, one.low, one.high) for one in points], float).reshape(-1, 3)
        return dict(zip(("points", "points_low", "points_high"), table.T, strict=True))

    @functools.cached_property
    def averages(self) -> dict[str, Ratio]:
        """Returns the definitions of the averages that describe each entrant's habits, by name."""
        return {name: ratio for table in self.plan.game.averages for name, ratio in table.items()}

    @functools.cached_property
    def measures(self) -> dict[str, Ratio]:
        """Returns the definitions of the figures about the game itself, such as hands a game, by name."""
        return {**_LENGTHS, **self.plan.game.measures, **_FIRST_MOVER}

    @functools.cached_property
    def columns(self) -> dict[str, Any]:
        """Returns the columns of `by_entrant` as arrays, which need no pandas."""
        own = self.habits
        counts = (
            "forfeits",
            "hands",
            "hands_won",
            "points_won",
            "points_conceded",
            *self.plan.game.listed_habits,
            "discards_taken",
        )
        return {
            **{name: np.array(column) for name, column in self._win_columns().items()},
            **self._point_columns(),
            **{name: own[name] for name in counts},
            **{name: average(own[of.top], own[of.bottom]) for name, of in self.averages.items()},
        }

    @functools.cached_property
    def by_entrant(self) -> Any:
        return pd.DataFrame(self.columns, pd.Index(self.labels, name="strategy"))

    @property
    def summary(self) -> Any:
        """Returns a DataFrame with a row for each strategy: games, win rate, points, intervals and habits."""
        return self.by_entrant.copy()

    @functools.cached_property
    def game_sums(self) -> dict[str, Floats]:
        """Returns the sums of the games' counts, such as hands and turns, each as an array by variant and group."""
        shape = {"scope": len(self.plan.variants), "key": self.plan.groups}
        sums = {
            name: self.tallies.array(name, **shape).astype(float) for name in (*GAME_SUMS, *self.plan.game.game_counts)
        }
        return sums | {"leader_wins": sums["leader_wins"] / self.plan.whole_win}

    def sums_of(self, measure: str, variant: int) -> tuple[Floats, Floats]:
        ratio = self.measures[measure]
        return self.game_sums[ratio.top][variant], self.game_sums[ratio.bottom][variant]

    def boards_under(self, variant: int) -> int:
        return self.distinct_boards(self._tables_under[variant])

    def measure(self, name: str, variant: int = 0) -> Estimate:
        sums = self.sums_of(name, variant)
        if not self.measures[name].is_share:
            most = getattr(self.plan.variants[variant], "most_hands" if name == "hands_per_game" else "max_turns")
            return mean_of(*sums, self.boards_under(variant)).within(1, most)
        return Rate.of_groups(*sums).estimate(self.boards_under(variant))

    @functools.cached_property
    def _tables_under(self) -> list[list[int]]:
        tables: list[list[int]] = [[] for _ in self.plan.variants]
        for number, table in enumerate(self.plan.tables):
            tables[table.variant].append(number)
        return tables

    def lengths(self, histogram: str, variant: int = 0) -> tuple[int, int]:
        """Returns the median and the 90th percentile of a histogram of lengths, such as `hand_turns`."""
        counts = self.tallies.histogram(histogram, scope=variant)
        return quantile_of(counts, 0.5), quantile_of(counts, 0.9)

    def worst_losses(self, entrant: int) -> list[tuple[int, int]]:
        """Returns the entrant's heaviest losses as (game, points behind the winner), heaviest first."""
        rows = self.tallies.rows("worst_loss")
        return sorted(((int(g), int(m)) for _, _, g, m in rows[rows[:, 1] == entrant]), key=lambda loss: -loss[1])

    def row_of(self, entrant: int) -> dict[str, Any]:
        return {name: column[entrant].item() for name, column in self.columns.items()}

    def _entrant_dict(self, entrant: int) -> dict[str, Any]:
        row: dict[str, Any] = {name: known(value) for name, value in self.row_of(entrant).items()}
        row["compiled"] = self.is_compiled(entrant)
        if not row["compiled"]:
            moves, seconds, _ = self.contents.move_times.get(entrant, (0, 0.0, 0.0))
            row["seconds_a_move"] = seconds / moves if moves else None
        row["points_ci95"] = [row.pop("points_low"), row.pop("points_high")]
        return {"name": self.labels[entrant], "ci95": [row.pop("ci_low"), row.pop("ci_high")], **row}

    def is_compiled(self, entrant: int) -> bool | None:
        """Returns whether the entrant ran as machine code, or None for a program or if the run does not say."""
        strategy = self.plan.strategies[entrant]
        if strategy.command:
            return None
        if entrant in self.contents.move_times or strategy.label in self.manifest.excluded:
            return False
        return True if self._knows_modes or self.manifest.sources[strategy.source].bundled else None

    @functools.cached_property
    def _knows_modes(self) -> bool:
        return any(batch.move_times is not None for batch in self.contents.batches)

    def _match_dict(self, variant: int, entrants: Sequence[int]) -> dict[str, Any]:
        totals = {
            name: round(self.game_sums[name][variant].sum()) for name in ("games", "hands", "turns", "stalemates")
        }
        return {
            "run": None if self.path is None else str(self.path),
            "seed": self.seed,
            **totals,
            "seconds": round(self.seconds, 6),
            "complete": self.complete,
            "rules": self.plan.variants[variant].for_players(self.players_under(variant)),
            "objective": self.objective,
            "strategies": [self._entrant_dict(entrant) for entrant in entrants],
            "game": {name: estimate_dict(self.measure(name, variant)) for name in self.measures},
            "deals": "independent" if self.plan.independent else "boards",
            "deals_reason": self.manifest.deals_reason or None,
            "confined": was_confined(self.manifest),
            "disqualified": self.disqualified,
            "not_repeatable": self.contents.unrepeatable,
        }

    def to_dict(self) -> dict[str, Any]:
        """Returns the results as the dictionary that `--json` prints."""
        return self._match_dict(0, range(len(self.labels)))
