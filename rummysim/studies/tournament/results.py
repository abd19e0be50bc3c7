"""The results of `tournament` are ratings, ranks and head-to-head results."""

import dataclasses
import functools
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.common.errors import InputError
from rummysim.runs.results.figures import Figure, Wins
from rummysim.runs.results.run import Run, bounds_of
from rummysim.stats import graphs
from rummysim.stats.intervals import Floats
from rummysim.stats.pairs import Pairs
from rummysim.stats.ratings import Ratings
from rummysim.studies.tournament.twins import Twins, read_twins

_EQUAL = 1e-4  # Closer ratings count as equal. The fit's error is smaller than this.
_UNRATED: dict[str, Any] = {
    "elo": None,
    "elo_ci95": [None, None],
    "rating": None,
    "rating_ci95": [None, None],
    "rank": None,
    "rank_range": None,
}
# The columns of `pairs` for each figure: the result, its bounds, and what the ratings predict.
_PAIR_COLUMNS = {
    "wins": ("share", "ci_low", "ci_high", "predicted"),
    "points": ("points", "points_low", "points_high", "points_predicted"),
}


@dataclass(frozen=True)
class TournamentSettings:
    entrants: list[str]  # All labels, including those of entrants that could not load.
    budgeted: bool  # Whether the games were given for all tables together, not for each.
    gauntlet: str | None = None  # The label of the entrant who sits at every table.
    anchor: str | None = None  # The label that was asked for.
    entered_as: dict[str, str] = dataclasses.field(default_factory=dict)  # By label: its file, or its name.


class Tournament(Run):
    """A `Tournament` has a `summary` with ratings and ranks, best first. See also `pairs`, `nash` and `twins`."""

    @functools.cached_property
    def settings(self) -> TournamentSettings:
        return TournamentSettings(**self.manifest.settings)

    @property
    def standings_path(self) -> Path:
        return self.folder.path / "standings.csv"

    @property
    def left_out(self) -> set[int]:
        return {entrant for entrant, label in enumerate(self.labels) if label in self.disqualified}

    def _by_slot(self, metric: str, unit: Any) -> Floats:
        """Copies at a table differ only by luck, so they share their wins and their points."""
        sums, identities = super()._by_slot(metric, unit), [strategy.identity for strategy in self.plan.strategies]
        has_copies = self.plan.copies_apart and len(set(identities)) < len(identities)
        for number, table in enumerate(self.plan.tables if has_copies else ()):
            seated = np.array([identities[entrant] for entrant in table.entrants])
            alike = seated[:, None] == seated
            sums[number] = alike @ sums[number] / alike.sum(axis=1, keepdims=True)
        return sums

    @functools.cached_property
    def _counted(self) -> list[int]:
        """Returns the tables that have been played and that seat no disqualified entrant."""
        out, played = self.left_out, np.flatnonzero(self.boards.any(axis=1))
        return [int(table) for table in played if out.isdisjoint(self.plan.tables[table].entrants)]

    @functools.cached_property
    def rated(self) -> list[int]:
        """Returns the entrants that have a rating. Ratings and pairs are indexed by place in this list."""
        return sorted({entrant for table in self._counted for entrant in self.plan.tables[table].entrants})

    @functools.cached_property
    def anchor(self) -> int | None:
        """Returns the place in `rated` of the requested anchor, or else of the bundled greedy, or else None."""
        if self.settings.anchor in (labels := [self.labels[entrant] for entrant in self.rated]):
            return labels.index(self.settings.anchor)
        entries = (self.manifest.sources[self.plan.strategies[entrant].source] for entrant in self.rated)
        greedy = f"{self.plan.game.bundled_prefix}greedy.py"
        return next((i for i, entry in enumerate(entries) if entry.bundled and entry.main == greedy), None)

    def anchored(self, name: str) -> "Tournament":
        label = self.labels[self.find_entrants(name)[0]]
        if label in self.disqualified:
            raise InputError(f"{label} is disqualified, and has no rating. Choose another --anchor.")
        other = Tournament(self.folder, self.contents, temporary=self.path is None)
        other.study, other.settings = self.study, dataclasses.replace(self.settings, anchor=label)
        return other

    @functools.cached_property
    def _ratings(self) -> dict[str, Ratings]:
        """Returns the ratings by objective, for each figure that is shown."""
        nobody = Ratings.unknown(0)
        return {
            figure.objective: figure.ratings(self._counted, self.rated, self.anchor) if self.rated else nobody
            for figure in self.shown
        }

    @property
    def ratings(self) -> Ratings:
        """Returns the ratings that the ranks go by: in Elo, or in points a game."""
        return self._ratings[self.objective]

    @functools.cached_property
    def ranking(self) -> list[int]:
        """Returns the places in `rated`, best first."""
        return sorted(range(len(self.rated)), key=self.ranks.__getitem__)

    @functools.cached_property
    def ranks(self) -> list[int]:
        """Returns the rank of each entrant in `rated`, from 1. Equal ratings share a rank."""
        ratings = self.ratings.values
        return [1 + int(np.sum(ratings > own + _EQUAL)) for own in ratings]

    def label_at(self, place: int) -> str:
        return self.labels[self.rated[place]]

    def _pairs_by(self, figure: Figure) -> Pairs:
        met = np.zeros((len(self.rated),) * 2, np.int64)
        played = self.boards[self._counted].sum(axis=1).astype(np.int64)
        played *= self.plan.deals_a_board
        shared = (
            not self.plan.independent and len({self.plan.tables[table].first_board for table in self._counted}) == 1
        )
        tables = figure.lineups(self._counted, self.rated)
        for slot, other in itertools.permutations(range(self.plan.seats), 2):
            (np.maximum if shared else np.add).at(met, (tables[:, slot], tables[:, other]), played)
        return figure.pairs(self._counted, self.rated, met, self._ratings[figure.objective].values)

    @functools.cached_property
    def head_to_head(self) -> Pairs:
        return self._pairs_by(self.judged)

    @functools.cached_property
    def met(self) -> list[tuple[int, int]]:
        """Returns the pairs that have a result, as places in `rated`, with the higher rated first."""
        return [pair for pair in itertools.combinations(self.ranking, 2) if self.head_to_head.games[pair]]

    @functools.cached_property
    def pairs(self) -> Any:
        """Returns a DataFrame with a row for each pair that met. `strategy` is the higher rated of the two."""
        first, second = ([pair[side] for pair in self.met] for side in (0, 1))
        matrices: dict[str, Any] = {}
        for figure in reversed(self.shown):  # The judged figure comes last, so the tests are its own.
            own = self.head_to_head if figure.objective == self.objective else self._pairs_by(figure)
            result, low, high, predicted = _PAIR_COLUMNS[figure.objective]
            matrices = {"games": own.games} | matrices | {result: own.result, low: own.low, high: own.high}
            matrices |= {"p_holm": own.p_value, "significant": own.beats | own.beats.T}
            matrices |= {predicted: own.predicted, "mispredicted": own.mispredicted}
        names = {"strategy": list(map(self.label_at, first)), "opponent": list(map(self.label_at, second))}
        return pd.DataFrame(names | {name: matrix[first, second] for name, matrix in matrices.items()})

    @functools.cached_property
    def cycles(self) -> list[list[str]]:
        """Returns lists of labels in which each strategy significantly beats the next, and the last the first."""
        return [list(map(self.label_at, cycle)) for cycle in graphs.cycles(self.head_to_head.beats)]

    @functools.cached_property
    def nash(self) -> dict[str, float] | None:
        """Returns the mixture that no entrant beats, or None unless tables seat two. Ratings predict unmet pairs."""
        if self.plan.seats != 2 or not self.rated:
            return None
        known = self.head_to_head
        weights = graphs.nash_mixture(np.where(known.games > 0, known.result, known.predicted))
        heaviest = sorted(self.ranking, key=lambda place: -weights[place])
        return {self.label_at(place): float(weights[place]) for place in heaviest if weights[place] > 1e-6}

    @functools.cached_property
    def alike(self) -> list[Twins] | None:
        """Returns who made the same moves as another entrant or a known bot, or None if the run has not looked."""
        return read_twins(self)

    @property
    def twins(self) -> list[list[str]] | None:
        """Returns the groups of entrants that made the same moves in the same positions."""
        return None if (alike := self.alike) is None else [group.labels for group in alike if len(group.labels) > 1]

    def _standing(self, entrant: int) -> dict[str, Any]:
        standing: dict[str, Any] = dict(_UNRATED)
        if entrant in self.rated:
            place = self.rated.index(entrant)
            standing["rank"] = self.ranks[place]
            standing["rank_range"] = [int(self.ratings.best_rank[place]), int(self.ratings.worst_rank[place])]
            for name, ratings in (("elo", self._ratings[Wins.objective]), ("rating", self.ratings)):
                standing |= {name: ratings.estimates[place].value, f"{name}_ci95": bounds_of(ratings.estimates[place])}
        return standing

    @property
    def summary(self) -> Any:
        rows = [
            [s["rank"], *(s["rank_range"] or (None, None)), s["elo"], *s["elo_ci95"], s["rating"], *s["rating_ci95"]]
            for s in map(self._standing, range(len(self.labels)))
        ]
        kinds = dict.fromkeys(["rank", "rank_best", "rank_worst"], "Int64")
        kinds |= dict.fromkeys(["elo", "elo_low", "elo_high", "rating", "rating_low", "rating_high"], "Float64")
        standing = pd.DataFrame(rows, self.by_entrant.index, list(kinds)).astype(kinds)
        return pd.concat([standing, self.by_entrant], axis=1).sort_values("rank", kind="stable")

    def _entrant_dict(self, entrant: int) -> dict[str, Any]:
        out = self.labels[entrant] in self.disqualified
        return super()._entrant_dict(entrant) | self._standing(entrant) | {"disqualified": out}

    def to_dict(self) -> dict[str, Any]:
        result = super().to_dict()
        absent = dict.fromkeys(result["strategies"][0], 0) | {"ci95": [0.0, 1.0], "points_ci95": [None, None]}
        absent |= dict.fromkeys(["win_rate", "points", *self.averages, "seconds_a_move"]) | _UNRATED
        absent |= {"disqualified": True, "compiled": False}
        played = {strategy["name"]: strategy for strategy in result["strategies"]}
        result["strategies"] = [played.get(name) or absent | {"name": name} for name in self.settings.entrants]
        open_ends = (-np.inf, np.inf)
        pairs = [
            {key: None if v in open_ends else v for key, v in row.items()} for row in self.pairs.to_dict("records")
        ]
        extras: dict[str, Any] = {"tables": len(self.plan.tables), "pairs": pairs}
        extras["anchor"] = None if self.anchor is None else self.label_at(self.anchor)
        known = {label: group.plays_as for group in self.alike or () for label in group.labels}
        for strategy in result["strategies"]:
            strategy["plays_as"] = known.get(strategy["name"])
        return result | extras | {"twins": self.twins, "cycles": self.cycles, "nash": self.nash}
