"""`Totals` works out each entrant's wins, points and habits from a plan and its tallies."""

import copy
import functools
from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from rummysim.engine.counters import SHARED_HABITS
from rummysim.runs.plans.plan import Plan
from rummysim.runs.tallies.count import span_ends
from rummysim.runs.tallies.points import board_swing, usual_spread
from rummysim.runs.tallies.total import Tallies
from rummysim.stats.intervals import Estimate, Floats, Rate
from rummysim.stats.means import Sample


class Totals:
    def __init__(self, plan: Plan, tallies: Tallies) -> None:
        self.plan, self.tallies, self.labels = plan, tallies, [entrant.label for entrant in plan.strategies]

    @functools.cached_property
    def boards(self) -> Floats:
        """Returns the rounds played, by table and group. A round has `Plan.boards_a_round` boards."""
        return self.tallies.array("boards", scope=len(self.plan.tables), key=self.plan.groups).astype(float)

    def _by_slot(self, metric: str, unit: Any) -> Floats:
        shape = {"scope": len(self.plan.tables), "who": self.plan.seats, "key": self.plan.groups}
        return np.asarray(self.tallies.array(metric, **shape) / unit, np.float64)

    @functools.cached_property
    def wins(self) -> Floats:
        """Returns the wins by table, place in the line-up, and group."""
        return self._by_slot("wins", self.plan.whole_win)

    @functools.cached_property
    def margins(self) -> Floats:
        """Returns the sums of a score less the mean of the other seats', indexed as `wins`. They are NaN if unknown."""
        return self._by_slot("points", np.array([len(t.entrants) - 1 for t in self.plan.tables])[:, None, None])

    @functools.cached_property
    def _squares(self) -> Floats:
        squares = self.tallies.array("squares", scope=len(self.plan.tables), who=self.plan.seats)
        return squares.astype(np.float64) / self.plan.whole_win**2

    @property
    def left_out(self) -> set[int]:
        """Returns the entrants whose tables do not count for the other entrants."""
        return set()

    @functools.cached_property
    def _places(self) -> list[tuple[list[int], list[int]]]:
        """Returns, for each entrant, the tables that count for it and its place in each line-up."""
        places: list[tuple[list[int], list[int]]] = [([], []) for _ in self.labels]
        left_out = self.left_out
        for number, table in enumerate(self.plan.tables):
            for slot, entrant in enumerate(table.entrants):
                if entrant in left_out or left_out.isdisjoint(table.entrants):
                    places[entrant][0].append(number)
                    places[entrant][1].append(slot)
        return places

    def at(self, tables: Container[int]) -> "Totals":
        """Returns the totals with only these tables counted in each entrant's wins and points."""
        part = copy.copy(self)
        kept = ([place for place in zip(*own, strict=True) if place[0] in tables] for own in self._places)
        part._places = [([table for table, _ in own], [slot for _, slot in own]) for own in kept]
        return part

    def tables_of(self, entrant: int) -> list[int]:
        """Returns the tables that count towards the entrant's results."""
        return self._places[entrant][0]

    def players_with(self, entrant: int) -> int:
        tables = self._places[entrant][0]
        return len(self.plan.tables[tables[0]].entrants) if tables else self.plan.seats

    def seats_of(self, entrant: int) -> int:
        tables = self._places[entrant][0]
        return self.plan.tables[tables[0]].entrants.count(entrant) if tables else 1

    def wins_and_games(self, entrant: int) -> tuple[Floats, Floats]:
        """Returns an entrant's wins and games by group. A game in which it has several seats counts once."""
        tables, slots = self._places[entrant]
        games = self.plan.tables[tables[0]].games if tables else 0
        return self.wins[tables, slots].sum(axis=0), games * self.boards[np.unique(tables).astype(int)].sum(axis=0)

    def distinct_boards(self, tables: Sequence[int]) -> int:
        """Counts the distinct boards. Tables with one first board count once, at their fewest boards a round."""
        tables = list(dict.fromkeys(tables))
        shared: dict[int, tuple[float, int]] = {}
        for table, played in zip(tables, self.boards[tables].sum(axis=1), strict=True):
            first, each = self.plan.tables[table].first_board, self.plan.boards_a_round(table)
            rounds, fewest = shared.get(first, (played, each))
            shared[first] = max(rounds, played), min(fewest, each)
        return int(sum(rounds * each for rounds, each in shared.values()))

    def boards_of(self, entrant: int) -> int:
        return self.distinct_boards(self._places[entrant][0])

    def win_rate(self, entrant: int) -> Estimate:
        tables, slots = self._places[entrant]
        (wins, games), boards = self.wins_and_games(entrant), self.distinct_boards(tables)
        if self.plan.independent:
            return Rate.of_games(wins.sum(), games.sum()).estimate()
        # The squares are of use only where the boards are of one size, and each is counted once.
        each = {self.plan.boards_a_round(table) for table in tables}
        if not boards or len(each) > 1 or boards < self.boards[tables].sum() * max(each):
            return Rate.of_groups(wins, games).estimate(boards)
        size = games.sum() / boards
        return Rate.of_boards(boards, size, wins.sum() / size, self._squares[tables, slots].sum() / size**2).estimate()

    def running_rate(self, table: int, slot: int) -> tuple[Floats, Rate]:
        """Returns the games played and the win rate so far, for one place at a table, at each point of the trace."""
        shape = {"scope": len(self.plan.tables), "who": self.plan.seats, "key": len(span_ends())}
        boards, wins, squares = (self.tallies.array(f"span_{n}", **shape)[table] for n in ("boards", "wins", "squares"))
        played, size = boards[0] > 0, self.plan.tables[table].games
        boards, wins, squares = (np.cumsum(sums[played]) for sums in (boards[0], wins[slot], squares[slot]))
        if self.plan.independent:
            return boards * size, Rate.of_games(wins / self.plan.whole_win, boards * size)
        each = self.plan.boards_a_round(table)
        unit = size // each * self.plan.whole_win
        return boards * size, Rate.of_boards(boards * each, size // each, wins / unit, squares / unit**2)

    @functools.cached_property
    def _heaviest_losses(self) -> Floats:
        """Returns the furthest that each entrant has ended behind a winner."""
        heaviest, rows = np.zeros(len(self.labels)), self.tallies.rows("worst_loss")
        np.maximum.at(heaviest, rows[:, 1], rows[:, 3])
        return heaviest

    @functools.cached_property
    def _swings(self) -> Floats:
        swings, heaviest = [], self._heaviest_losses.tolist()
        for table in self.plan.tables:
            players = len(table.entrants)
            spread = max(
                usual_spread(self.plan.variants[table.variant], players), *(heaviest[e] for e in table.entrants)
            )
            swings.append(board_swing(spread, players, self.plan.independent))
        return np.array(swings, float)

    def swing(self, tables: Sequence[int]) -> float:
        """Returns how far one board at these tables may move an entrant's points, by the rules or by the games seen."""
        return float(self._swings[list(tables)].max(initial=0))

    def points_sample(self, entrant: int) -> Sample:
        """Returns the entrant's score less the others' mean, by group. If it has several seats, it has their mean."""
        (tables, slots), players, own = self._places[entrant], self.players_with(entrant), self.seats_of(entrant)
        totals = self.margins[tables, slots].sum(axis=0) * (players - 1) / (own * (players - own))
        return Sample(totals, self.wins_and_games(entrant)[1], self.boards_of(entrant), self.swing(tables))

    def mean_points(self, entrant: int) -> Estimate:
        return self.points_sample(entrant).mean().estimate()

    @functools.cached_property
    def habits(self) -> dict[str, Any]:
        """Returns the sums of each habit, and the forfeits, as arrays by entrant."""
        count = len(self.labels)
        sums = {name: self.tallies.array(f"own_{name}", who=count) for name in (*SHARED_HABITS, *self.plan.game.habits)}
        return sums | {"forfeits": self.tallies.array("forfeits", who=count)}
