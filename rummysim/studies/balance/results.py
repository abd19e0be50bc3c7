"""The results of `balance` are figures about the game: skill and luck, seats, comebacks and the worth of moves."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.runs.plans.game_index import seats_by_slot
from rummysim.runs.results.figures import FIGURES, Points, Wins
from rummysim.runs.results.run import Run, bounds_of, estimate_dict, known
from rummysim.runs.store.arrow_columns import column
from rummysim.runs.tallies.count import Ints, shares_of
from rummysim.runs.tallies.points import counted_scores, margins, usual_spread
from rummysim.stats.intervals import UNKNOWN, BinomialRate, Estimate, Floats, Rate
from rummysim.stats.means import Sample
from rummysim.stats.ratings import Ratings
from rummysim.stats.skill import by_group, games_to_tell, shared_variance

GOOD, MIDDLING = "heuristic", "greedy"
# Each bot of the ladder, with the one in the other seats of its table. `random` would often have no finite rating.
LADDER = {"easy": MIDDLING, MIDDLING: "hard", "hard": GOOD, GOOD: MIDDLING, "champion": GOOD}
# A restriction's effect is measured in pars or, on points, in half stakes.
_NEGLIGIBLE, _ESSENTIAL = 0.05, 0.5
_LENGTHS = {"hands_per_game": "game_hands", "turns_per_hand": "hand_turns"}


@dataclass(frozen=True)
class BalanceSettings:
    moves: dict[str, str]  # By label: what that restricted bot may never do.


@dataclass(frozen=True)
class _Games:
    """`_Games` are one table's games. A result is a seat's share of the win less par, or its points."""

    boards: Ints
    first_movers: Ints
    lone_seats: Ints  # The seat of the table's first entrant.
    results: dict[str, Floats]  # By objective, and then by game and seat.


def _with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: known(estimate.value), "ci95" if name == Wins.name else f"{name}_ci95": bounds_of(estimate)}


def _frame(rows: list[dict[str, Any]], index: str) -> Any:
    """Returns JSON's rows as a DataFrame, with an interval's ends named as in a run's summary."""
    for row in rows:
        for key in [key for key in row if key.endswith("ci95")]:
            stem = key.removesuffix("ci95") or "ci_"
            row[f"{stem}low"], row[f"{stem}high"] = row.pop(key)
    return pd.DataFrame(rows, columns=None if rows else [index]).set_index(index)


class Balance(Run):
    """A `Balance` has `skill`, and the DataFrames `by_seat`, `comebacks` and `restricted`."""

    fixed_in_advance = False  # Its figures about the game are not pooled.

    @functools.cached_property
    def moves_barred(self) -> dict[str, str]:
        return BalanceSettings(**self.manifest.settings).moves

    @functools.cached_property
    def _places(self) -> list[tuple[list[int], list[int]]]:
        """A bot's result is that at its own table, where it has one seat."""
        return [([entrant], [0]) for entrant in range(len(self.labels))]

    def opponent_of(self, entrant: int) -> str:
        return self.labels[self.plan.tables[entrant].entrants[1]]

    @property
    def ladder(self) -> range:
        return range(len(self.labels) - len(self.moves_barred))

    @functools.cached_property
    def ratings(self) -> dict[str, Ratings]:
        """Returns the ladder's ratings, by each objective that is shown."""
        ladder, anchor = list(self.ladder), self.labels.index(MIDDLING)
        if not self.boards[ladder].any(axis=1).all():
            unknown = Ratings.unknown(len(ladder))
            return {figure.objective: unknown for figure in self.shown}
        return {figure.objective: figure.ratings(ladder, ladder, anchor) for figure in self.shown}

    @functools.cached_property
    def _tables(self) -> dict[int, _Games]:
        """Returns the games of the good player's own table, and of the last two, at which all are alike."""
        plan, wanted = self.plan, [self.labels.index(GOOD), len(self.labels), len(self.labels) + 1]
        names = ["table", "board", "seating", "dealer", "winning_seats", *(f"score_{s}" for s in range(plan.seats))]
        parts = [np.zeros((0, len(names)), np.int64)]
        for games in map(self.folder.games, self.contents.batches):
            rows = np.column_stack([column(games, name) for name in names])
            parts.append(rows[np.isin(rows[:, 0], wanted)])
        rows, found = np.concatenate(parts), {}
        for table in wanted:
            own = rows[rows[:, 0] == table]
            (_, boards, seating, dealers, winners), zeros = own[:, :5].T, np.zeros(len(own), np.int64)
            scores = counted_scores(own[:, 5:], zeros, zeros + plan.seats, plan.variants, zeros)
            results = {
                "wins": shares_of(plan.whole_win)[winners, : plan.seats] / plan.whole_win - 1 / plan.seats,
                "points": margins(scores, zeros + plan.seats) / (plan.seats - 1),
            }
            found[table] = _Games(boards, (dealers + 1) % plan.seats, seats_by_slot()[plan.seats, seating, 0], results)
        return found

    @functools.cached_property
    def games_to_tell(self) -> Estimate:
        entrant, seats = self.labels.index(GOOD), self.seats
        games = self._tables[entrant]
        results = games.results[self.objective]
        # A margin in points is already a lead over the others' mean, and so its gaps are wider than those of scores.
        by_points = 1, (seats - 1) / seats, usual_spread(self.plan.variants[0], seats)
        to_lead, to_gap, widest = (seats / (seats - 1), 1, 1) if self.objective == Wins.objective else by_points
        gaps = to_gap * (results[np.arange(len(results)), games.lone_seats, None] - results)
        lead = self.judged.of(entrant).shifted(-self.judged.par_at(seats)).scaled(to_lead)
        return games_to_tell(lead, gaps[np.arange(seats) != games.lone_seats[:, None]], widest)

    @functools.cached_property
    def deal_share(self) -> Estimate:
        middling, good = (self._tables[len(self.labels) + place] for place in (0, 1))
        _, first, second = np.intersect1d(middling.boards, good.boards, return_indices=True)
        return shared_variance(middling.results[self.objective][first], good.results[self.objective][second])

    @property
    def skill(self) -> dict[str, Estimate]:
        """Returns `elo_spread`, `games_to_tell` and `deal_share`, and on points also `points_spread`."""
        names = {Wins.objective: "elo_spread", Points.objective: "points_spread"}
        spreads = {names[figure.objective]: self.ratings[figure.objective].spread for figure in self.shown}
        return spreads | {"games_to_tell": self.games_to_tell, "deal_share": self.deal_share}

    @functools.cached_property
    def seat_figures(self) -> list[dict[str, Estimate]]:
        """Returns each figure by its name, for each seat from the first mover on. All the players are good."""
        games, found = self._tables[len(self.labels) + 1], []
        count, swing = len(games.boards), usual_spread(self.plan.variants[0], self.seats)
        for place in range(self.seats):
            own = np.arange(count), (games.first_movers + place) % self.seats
            wins = np.clip(games.results["wins"][own].sum() + count / self.seats, 0, count)
            points = Sample(by_group(games.results["points"][own]), by_group(np.ones(count)), count, swing)
            rate = BinomialRate.of_games(round(wins, 6), count)
            found.append({Wins.name: rate.estimate(), Points.name: points.mean().estimate()})
        return found

    @functools.cached_property
    def comeback_rates(self) -> dict[int, tuple[int, Estimate]]:
        """Returns, by deficit, how many players fell at least so far behind between two hands, and their win rate."""
        shape = {"scope": len(self.plan.variants), "who": len(self.plan.deficits), "key": self.plan.groups}
        trailed, won = (self.tallies.array(name, **shape)[0].astype(float) for name in ("trailed", "came_back"))
        games = self.boards_under(0)
        return {
            deficit: (count, Rate.of_groups(wins / self.plan.whole_win, cases).estimate(min(count, games)))
            for deficit, cases, wins in zip(self.plan.deficits, trailed, won, strict=True)
            if (count := int(cases.sum()))
        }

    def finding(self, label: str) -> str:
        """Returns what a kind of move is to a good player: essential, useful, negligible, harmful or unsettled."""
        par = self.judged.par_at(self.seats)
        effect = self.judged.of(self.labels.index(label)).shifted(-par)
        effect = effect.scaled(1 / (par or self.plan.variants[0].stake / 2))
        surely = effect.widened(len(self.moves_barred))
        findings = {
            "negligible": effect.above(-_NEGLIGIBLE) and effect.below(_NEGLIGIBLE),
            "essential": effect.below(-_ESSENTIAL),
            "useful": surely.below(0),
            "harmful": surely.above(0),
        }
        return next((name for name, holds in findings.items() if holds), "unsettled")

    def _figures(self, estimates: dict[str, Estimate]) -> dict[str, Any]:
        return {key: value for item in estimates.items() for key, value in _with_interval(*item).items()}

    def _seat_rows(self) -> list[dict[str, Any]]:
        return [{"seat": place} | self._figures(figures) for place, figures in enumerate(self.seat_figures)]

    def _comeback_rows(self) -> list[dict[str, Any]]:
        rates = self.comeback_rates.items()
        return [
            {"behind": deficit, "cases": count} | _with_interval(Wins.name, rate) for deficit, (count, rate) in rates
        ]

    def _restricted_rows(self) -> list[dict[str, Any]]:
        return [
            {"name": label, "never": move, "finding": self.finding(label)}
            | self._figures({kind.name: kind(self).of(self.labels.index(label)) for kind in FIGURES.values()})
            for label, move in self.moves_barred.items()
        ]

    @property
    def by_seat(self) -> Any:
        return _frame(self._seat_rows(), "seat")

    @property
    def comebacks(self) -> Any:
        return _frame(self._comeback_rows(), "behind")

    @property
    def restricted(self) -> Any:
        return _frame(self._restricted_rows(), "name")

    def _entrant_dict(self, entrant: int) -> dict[str, Any]:
        ratings = self.ratings[Wins.objective].estimates
        rating = _with_interval("elo", ratings[entrant] if entrant in self.ladder else UNKNOWN)
        return super()._entrant_dict(entrant) | {"against": self.opponent_of(entrant)} | rating

    def to_dict(self) -> dict[str, Any]:
        lengths = {name: estimate_dict(self.measure(name)) for name in (*_LENGTHS, "stalemate_rate")}
        for name, histogram in _LENGTHS.items():
            lengths[name] |= dict(zip(("median", "percentile_90"), self.lengths(histogram), strict=True))
        totals = {name: self.tallies.total(name) for name in ("games", "hands", "turns", "stalemates")}
        return (
            super().to_dict()
            | totals
            | {
                "players": self.seats,
                "skill": self._figures(self.skill),
                "seats": self._seat_rows(),
                "comebacks": self._comeback_rows(),
                "lengths": lengths,
                "restricted": self._restricted_rows(),
            }
        )
