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
from rummysim.runs.results.run import Run, bounds_of
from rummysim.stats import graphs
from rummysim.stats.intervals import Estimate, Floats
from rummysim.stats.pairs import Pairs, compare_pairs
from rummysim.stats.ratings import Ints, Ratings, rate

_EQUAL_ELO = 1e-4  # Closer ratings count as equal. The fit's error is smaller than this.


@dataclass(frozen=True)
class TournamentSettings:
    entrants: list[str]  # All labels, including those of entrants that could not load.
    budgeted: bool  # Whether the games were given for all tables together, not for each.
    gauntlet: str | None = None  # The label of the entrant who sits at every table.
    anchor: str | None = None  # The label that was asked for.
    entered_as: dict[str, str] = dataclasses.field(default_factory=dict)  # By label: its file, or its name.


class Tournament(Run):
    """A `Tournament` has a `summary` with ratings and ranks, best first. See also `pairs`, `cycles` and `nash`."""

    @functools.cached_property
    def settings(self) -> TournamentSettings:
        return TournamentSettings(**self.manifest.settings)

    @property
    def standings_path(self) -> Path:
        return self.folder.path / "standings.csv"

    @property
    def left_out(self) -> set[int]:
        return {entrant for entrant, label in enumerate(self.labels) if label in self.disqualified}

    @functools.cached_property
    def wins(self) -> Floats:
        """Returns wins by table, slot and group. Copies at a table differ only by luck, so they share their wins."""
        wins, identities = super().wins, [strategy.identity for strategy in self.plan.strategies]
        has_copies = self.plan.copies_apart and len(set(identities)) < len(identities)
        for number, table in enumerate(self.plan.tables if has_copies else ()):
            seated = np.array([identities[entrant] for entrant in table.entrants])
            alike = seated[:, None] == seated
            wins[number] = alike @ wins[number] / alike.sum(axis=1, keepdims=True)
        return wins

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
    def _tables(self) -> Ints:
        return np.searchsorted(self.rated, [self.plan.tables[table].entrants for table in self._counted])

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
    def ratings(self) -> Ratings:
        if not self.rated:
            return Ratings([], np.zeros(0, np.int64), np.zeros(0, np.int64))
        boards = round(np.mean([self.boards_of(entrant) for entrant in self.rated]))
        return rate(self._tables, self.wins[self._counted], len(self.rated), boards, self.anchor)

    @functools.cached_property
    def ranking(self) -> list[int]:
        """Returns the places in `rated`, best first."""
        return sorted(range(len(self.rated)), key=self.ranks.__getitem__)

    @functools.cached_property
    def ranks(self) -> list[int]:
        """Returns the rank of each entrant in `rated`, from 1. Equal ratings share a rank."""
        elo = np.array([rating.value for rating in self.ratings.elo])
        return [1 + int(np.sum(elo > own + _EQUAL_ELO)) for own in elo]

    def label_at(self, place: int) -> str:
        return self.labels[self.rated[place]]

    @functools.cached_property
    def head_to_head(self) -> Pairs:
        met = np.zeros((len(self.rated),) * 2, np.int64)
        played = self.boards[self._counted].sum(axis=1).astype(np.int64)
        played *= self.plan.deals_a_board
        shared = (
            not self.plan.independent and len({self.plan.tables[table].first_board for table in self._counted}) == 1
        )
        tables = self._tables.reshape(-1, self.plan.seats).astype(np.int64)
        for slot, other in itertools.permutations(range(self.plan.seats), 2):
            (np.maximum if shared else np.add).at(met, (tables[:, slot], tables[:, other]), played)
        return compare_pairs(tables, self.wins[self._counted], met, np.array([e.value for e in self.ratings.elo]))

    @functools.cached_property
    def pairs(self) -> Any:
        """Returns a DataFrame with a row for each pair that met. `strategy` is the higher rated of the two."""
        known = self.head_to_head
        met = [pair for pair in itertools.combinations(self.ranking, 2) if known.games[pair]]
        first, second = ([pair[side] for pair in met] for side in (0, 1))
        matrices: dict[str, Any] = {
            "games": known.games,
            "share": known.share,
            "ci_low": known.low,
            "ci_high": known.high,
            "p_holm": known.p_value,
            "significant": known.beats | known.beats.T,
            "predicted": known.predicted,
            "mispredicted": known.mispredicted,
        }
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
        weights = graphs.nash_mixture(np.where(known.games > 0, known.share, known.predicted))
        heaviest = sorted(self.ranking, key=lambda place: -weights[place])
        return {self.label_at(place): float(weights[place]) for place in heaviest if weights[place] > 1e-6}

    def _standing(self, entrant: int) -> tuple[Estimate | None, int | None, list[int] | None]:
        if entrant not in self.rated:
            return None, None, None
        place = self.rated.index(entrant)
        span = [int(self.ratings.best_rank[place]), int(self.ratings.worst_rank[place])]
        return self.ratings.elo[place], self.ranks[place], span

    @property
    def summary(self) -> Any:
        rows = []
        for entrant in range(len(self.labels)):
            elo, rank, span = self._standing(entrant)
            rows.append([rank, *(span or (None, None)), *([elo.value, *bounds_of(elo)] if elo else [None] * 3)])
        kinds = dict.fromkeys(["rank", "rank_best", "rank_worst"], "Int64")
        kinds |= dict.fromkeys(["elo", "elo_low", "elo_high"], "Float64")
        standing = pd.DataFrame(rows, self.by_entrant.index, list(kinds)).astype(kinds)
        return pd.concat([standing, self.by_entrant], axis=1).sort_values("rank", kind="stable")

    def _entrant_dict(self, entrant: int) -> dict[str, Any]:
        elo, rank, span = self._standing(entrant)
        standing = {"elo": elo and elo.value, "elo_ci95": bounds_of(elo) if elo else [None, None]}
        out = self.labels[entrant] in self.disqualified
        return super()._entrant_dict(entrant) | standing | {"rank": rank, "rank_range": span, "disqualified": out}

    def to_dict(self) -> dict[str, Any]:
        result = super().to_dict()
        absent = dict.fromkeys(result["strategies"][0], 0) | {"ci95": [0.0, 1.0], "elo_ci95": [None, None]}
        absent |= dict.fromkeys(["win_rate", *self.averages, "elo", "rank", "rank_range", "seconds_a_move"])
        absent |= {"disqualified": True, "compiled": False}
        played = {strategy["name"]: strategy for strategy in result["strategies"]}
        result["strategies"] = [played.get(name) or absent | {"name": name} for name in self.settings.entrants]
        extras = {"tables": len(self.plan.tables), "pairs": self.pairs.to_dict("records")}
        extras["anchor"] = None if self.anchor is None else self.label_at(self.anchor)
        return result | extras | {"cycles": self.cycles, "nash": self.nash}
