"""A `Figure` is what strategies are judged by: their wins or their points. A run's objective chooses one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from rummysim.runs.options import Objective
from rummysim.runs.results.totals import Totals
from rummysim.runs.tallies.count import span_ends
from rummysim.stats.intervals import Estimate, Floats, Rate, paired_difference, ratio
from rummysim.stats.margin_ratings import rate_margins
from rummysim.stats.means import Sample
from rummysim.stats.pairs import Pairs, compare_margins, compare_pairs
from rummysim.stats.ratings import Ints, Ratings, rate

_TIE_BREAK = 0.05


class Figure(ABC):
    """A `Figure` measures a run's entrants. Higher is better."""

    objective: ClassVar[Objective]
    name: ClassVar[str]  # Its column in a summary, and its key in JSON.
    limits: ClassVar[tuple[float | None, float | None]]

    def __init__(self, run: Totals) -> None:
        self.run = run

    @abstractmethod
    def par_at(self, players: int, seats: int = 1) -> float:
        """Returns the figure of an entrant with `seats` seats among equal players."""

    @abstractmethod
    def of(self, entrant: int) -> Estimate: ...

    @abstractmethod
    def sums(self, entrant: int) -> tuple[Floats, Floats]:
        """Returns the entrant's totals and games by group. Their ratio is the figure."""

    @abstractmethod
    def difference(self, after: Sequence[int], before: Sequence[int]) -> Estimate:
        """Returns the figure of some entrants together less that of others, paired by board."""

    @abstractmethod
    def pooled(self, entrants: Sequence[tuple[Totals, int]]) -> Estimate:
        """Returns the figure of one strategy over several runs with different boards, given its place in each."""

    @abstractmethod
    def running(self, table: int, slot: int) -> tuple[Floats, Floats, Floats, Floats]:
        """Returns the games so far, and the figure with its bounds, at each point of a place's trace."""

    @abstractmethod
    def ratings(self, tables: Sequence[int], rated: Sequence[int], anchor: int | None) -> Ratings:
        """Returns the ratings from `tables`. They and `anchor` go by place in `rated`, the tables' sorted entrants."""

    @abstractmethod
    def pairs(self, tables: Sequence[int], rated: Sequence[int], boards: Ints, ratings: Floats) -> Pairs:
        """Returns the head-to-head results at `tables`, by place in `rated`. `boards` counts each pair's boards."""

    def lead(self, entrant: int, other: int) -> Estimate:
        return self.difference([entrant], [other]).between(self.of(entrant), self.of(other))

    def merit(self, entrant: int) -> float:
        """Returns what a search maximises."""
        totals, games = self.sums(entrant)
        return float(totals.sum() / games.sum())

    def lineups(self, tables: Sequence[int], rated: Sequence[int]) -> Ints:
        """Returns each table's entrants as places in `rated`."""
        seated = [self.run.plan.tables[table].entrants for table in tables]
        return np.searchsorted(rated, seated).reshape(-1, self.run.plan.seats).astype(np.int64)


class Wins(Figure):
    objective, name, limits = "wins", "win_rate", (0, 1)

    def par_at(self, players: int, seats: int = 1) -> float:
        return seats / players

    def of(self, entrant: int) -> Estimate:
        return self.run.win_rate(entrant)

    def sums(self, entrant: int) -> tuple[Floats, Floats]:
        return self.run.wins_and_games(entrant)

    def difference(self, after: Sequence[int], before: Sequence[int]) -> Estimate:
        sides = (tuple(np.sum(list(map(self.sums, side)), axis=0)) for side in (after, before))
        return paired_difference(next(sides), next(sides)).within(-1, 1)

    def pooled(self, entrants: Sequence[tuple[Totals, int]]) -> Estimate:
        wins, games = np.concatenate([run.wins_and_games(entrant) for run, entrant in entrants], axis=1)
        return Rate.of_groups(wins, games).estimate(sum(run.boards_of(entrant) for run, entrant in entrants))

    def running(self, table: int, slot: int) -> tuple[Floats, Floats, Floats, Floats]:
        games, so_far = self.run.running_rate(table, slot)
        return games, so_far.mean, *so_far.bounds()

    def ratings(self, tables: Sequence[int], rated: Sequence[int], anchor: int | None) -> Ratings:
        boards = round(np.mean([self.run.boards_of(entrant) for entrant in rated]))
        return rate(self.lineups(tables, rated), self.run.wins[list(tables)], len(rated), boards, anchor)

    def pairs(self, tables: Sequence[int], rated: Sequence[int], boards: Ints, ratings: Floats) -> Pairs:
        return compare_pairs(self.lineups(tables, rated), self.run.wins[list(tables)], boards, ratings)

    def merit(self, entrant: int) -> float:
        """Where every candidate wins all its games or none, the share of the points still tells them apart."""
        won, conceded = (self.run.habits[name][entrant] for name in ("points_won", "points_conceded"))
        return super().merit(entrant) + _TIE_BREAK * float(ratio(won, won + conceded))


class Points(Figure):
    """`Points` are an entrant's mean score a game, less the mean of the others at its table."""

    objective, name, limits = "points", "points", (None, None)

    def par_at(self, players: int, seats: int = 1) -> float:
        return 0.0

    def of(self, entrant: int) -> Estimate:
        return self.run.mean_points(entrant)

    def sums(self, entrant: int) -> tuple[Floats, Floats]:
        sample = self.run.points_sample(entrant)
        return sample.totals, sample.games

    def _together(self, entrants: Sequence[int]) -> Sample:
        samples = list(map(self.run.points_sample, entrants))
        totals, games = np.sum([(one.totals, one.games) for one in samples], axis=0)
        return Sample(totals, games, min(one.boards for one in samples), max(one.swing for one in samples))

    def difference(self, after: Sequence[int], before: Sequence[int]) -> Estimate:
        return self._together(after).less(self._together(before)).estimate()

    def pooled(self, entrants: Sequence[tuple[Totals, int]]) -> Estimate:
        samples = [run.points_sample(entrant) for run, entrant in entrants]
        totals, games = np.concatenate([(one.totals, one.games) for one in samples], axis=1)
        boards, swing = sum(one.boards for one in samples), max(one.swing for one in samples)
        return Sample(totals, games, boards, swing).mean().estimate()

    def running(self, table: int, slot: int) -> tuple[Floats, Floats, Floats, Floats]:
        plan, tallies = self.run.plan, self.run.tallies
        shape = {"scope": len(plan.tables), "who": plan.seats, "key": len(span_ends())}
        rounds, points = (tallies.array(f"span_{name}", **shape)[table] for name in ("boards", "points"))
        rounds, points = rounds[0, rounds[0] > 0], points[slot, rounds[0] > 0] / (plan.seats - 1)
        so_far, games = np.tri(len(rounds)), rounds * plan.tables[table].games  # The spans so far serve as groups.
        boards = np.cumsum(rounds) * plan.boards_a_round(table)
        mean = Sample(so_far * points, so_far * games, boards, self.run.swing([table])).mean()
        low, high = (np.where(mean.units > 2, end, np.nan) for end in mean.bounds())
        return np.cumsum(games), mean.value, low, high

    @property
    def _games(self) -> Any:
        """Returns the games by table and group."""
        return self.run.boards * np.diff(self.run.plan.offsets)[:, None]

    def ratings(self, tables: Sequence[int], rated: Sequence[int], anchor: int | None) -> Ratings:
        boards = np.array([self.run.boards_of(entrant) for entrant in rated], float)
        margins, games = self.run.margins[list(tables)], self._games[list(tables)]
        return rate_margins(self.lineups(tables, rated), margins, games, boards, self.run.swing(tables), anchor)

    def pairs(self, tables: Sequence[int], rated: Sequence[int], boards: Ints, ratings: Floats) -> Pairs:
        margins, games = self.run.margins[list(tables)], self._games[list(tables)]
        return compare_margins(self.lineups(tables, rated), margins, games, boards, self.run.swing(tables), ratings)


FIGURES: dict[Objective, type[Figure]] = {"wins": Wins, "points": Points}
