"""The results of `compare` are a series of looks, each a test of the boards so far, and the last look's verdict."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.runs.plans.plan import Plan
from rummysim.runs.results.figures import Points
from rummysim.runs.results.run import Run, bounds_of, estimate_dict
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.tallies.count import Ints, span_ends
from rummysim.runs.tallies.points import usual_spread
from rummysim.runs.tallies.total import Tallies
from rummysim.stats.intervals import Estimate
from rummysim.stats.sequential import Test, Verdict, elo_of, mean_score

# With fewer boards than this on either side, the normal interval is too narrow.
_BOARDS_FOR_NORMAL = 20
# A sequential test tends to stop at a lucky moment, so its interval is widened as for this many independent looks.
_LOOKS = 4


@dataclass(frozen=True)
class Look:
    rounds: int
    llr: float
    verdict: Verdict


@dataclass(frozen=True)
class CompareSettings:
    test: dict[str, float]  # The fields of a `Test`.


def test_of(manifest: Manifest) -> Test:
    return Test(**CompareSettings(**manifest.settings).test)


def _cells(manifest: Manifest, tallies: Tallies) -> Ints:
    """Returns the cumulative count of boards, by span of rounds and by cell (a board's score)."""
    plan = manifest.plan
    count = _sides(plan) * plan.seats * plan.cells_a_win + 1
    return np.cumsum(tallies.array("span_cells", key=len(span_ends()), who=count), axis=0)


def _sides(plan: Plan) -> int:
    """Returns 1 if A and B meet, or 2 if each has tables of its own."""
    return min(len(plan.tables), 2)


def _boards(plan: Plan, rounds: int) -> int:
    return rounds * plan.round_games // (_sides(plan) * plan.seats)


Judge = Callable[[int, int], tuple[float, Verdict]]  # It takes a look's number and the rounds played by then.


def _by_wins(manifest: Manifest, tallies: Tallies) -> Judge:
    plan, cells = manifest.plan, _cells(manifest, tallies)
    wins = np.cumsum(tallies.array("span_wins", who=plan.seats, key=len(cells))[0])

    def look(span: int, rounds: int) -> tuple[float, Verdict]:
        common_rate = wins[span] / (plan.whole_win * rounds * plan.round_games) if _sides(plan) == 2 else None
        return test_of(manifest).look(cells[span], common_rate, plan.seats)

    return look


def _by_points(manifest: Manifest, tallies: Tallies) -> Judge:
    plan, test = manifest.plan, test_of(manifest)
    points = tallies.array("span_points", scope=len(plan.tables), who=plan.seats, key=len(span_ends()))[:, 0]
    leads = np.cumsum(points[::2].sum(axis=0) - points[1::2].sum(axis=0), dtype=float)
    squares = np.cumsum(tallies.array("span_lead_squares", key=len(leads)), dtype=float)
    # Only the rules may set this: the heaviest loss so far depends on where the batches end.
    swing = 2 * (plan.seats - 1) * usual_spread(plan.variants[0], plan.seats)
    return lambda span, rounds: test.look_at_amounts(
        _boards(plan, rounds), leads[span], squares[span], swing, plan.seats
    )


@dataclass(frozen=True)
class Scale:
    """A `Scale` is how the test measures a gain under one objective."""

    judge: Callable[[Manifest, Tallies], Judge]
    gain: Callable[["Comparison"], Estimate | None]
    hypothesis_unit: str
    gain_unit: str


_SCALES = {
    "wins": Scale(_by_wins, lambda run: run.elo_gain, "Elo", "Elo"),
    "points": Scale(_by_points, lambda run: run.points_gain, "normalised Elo", "points a game"),
}


def looks(manifest: Manifest, tallies: Tallies, first: int = 0) -> list[Look]:
    """Returns the looks from number `first` on whose boards are all played, up to the look that decides."""
    plan, cells, made = manifest.plan, _cells(manifest, tallies), []
    judge = _SCALES[manifest.objective].judge(manifest, tallies)
    for span in range(first, len(cells)):
        rounds = min(int(span_ends()[span]), plan.rounds)
        if cells[span].sum() != _boards(plan, rounds):
            break
        made.append(Look(rounds, *judge(span, rounds)))
        if made[-1].verdict != "undecided" or rounds == plan.rounds:
            break
    return made


def gain_of(cells: Ints, first: Estimate, second: Estimate | None, players: int = 2) -> Estimate | None:
    """Returns the gain in Elo. `first` is A's win rate, and `second` is B's if both played other strategies."""
    middle, score = len(cells) // (2 if second else players), mean_score(cells).widened(_LOOKS)
    enough = min(cells[:middle].sum(), cells[middle + 1 :].sum()) >= _BOARDS_FOR_NORMAL
    if not second:
        chosen = score if enough else first
        ends = [elo_of(end, players - 1) for end in (chosen.value, chosen.low, chosen.high)]
    else:
        common = (first.value + second.value) / 2
        rates = [(first.value, second.value), (first.low, second.high), (first.high, second.low)]
        if enough:
            rates[1:] = [(common + end - 0.5, common - end + 0.5) for end in (score.low or 0, score.high or 1)]
        pairs = [(elo_of(a), elo_of(b)) for a, b in rates]
        ends = [None if a is None or b is None else a - b for a, b in pairs]
    # The exact intervals of few boards are conservative already, so they are widened less.
    return None if ends[0] is None else Estimate(ends[0], ends[1], ends[2]).widened(1 if enough or second else 3)


class Comparison(Run):
    """A `Comparison` has the test's `verdict`, the `gain`, and in `trace` each look's log-likelihood ratio."""

    fixed_in_advance = False

    @functools.cached_property
    def _looks(self) -> list[Look]:
        return looks(self.manifest, self.tallies)

    @property
    def test(self) -> Test:
        return test_of(self.manifest)

    @property
    def llr(self) -> float:
        return self._looks[-1].llr if self._looks else 0.0

    @property
    def verdict(self) -> Verdict:
        """Returns "H1" if the test favours a gain of `elo1`, "H0" if `elo0`, "no difference" or "undecided"."""
        return self._looks[-1].verdict if self._looks else "undecided"

    @property
    def trace(self) -> Any:
        rows = [(look.rounds * self.plan.round_games, look.llr) for look in self._looks]
        return pd.DataFrame(rows, columns=["games", "llr"])

    @property
    def complete(self) -> bool:
        return self.verdict != "undecided" or super().complete

    @property
    def scale(self) -> Scale:
        return _SCALES[self.objective]

    @property
    def gain(self) -> Estimate | None:
        """Returns `elo_gain` or `points_gain`, whichever the test goes by."""
        return self.scale.gain(self)

    @functools.cached_property
    def points_gain(self) -> Estimate:
        """Returns the first strategy's points against the second, or its lead in points against the opponents."""
        points = Points(self)
        return (points.lead(0, 1) if self.opponents else points.of(0)).widened(_LOOKS)

    @functools.cached_property
    def elo_gain(self) -> Estimate | None:
        """Returns the first strategy's lead over the second in Elo, or None if a side won every game."""
        second = self.win_rate(1) if self.opponents else None
        return gain_of(_cells(self.manifest, self.tallies)[-1], self.win_rate(0), second, self.plan.seats)

    @property
    def opponents(self) -> list[str]:
        return self.labels[2:]

    def against(self, opponent: int) -> tuple[Estimate, Estimate, Estimate]:
        """Returns A's and B's judged figures against one of `opponents`, and A's lead."""
        figure = type(self.judged)(self.at((2 * opponent, 2 * opponent + 1)))
        return figure.of(0), figure.of(1), figure.lead(0, 1).widened(_LOOKS)

    def to_dict(self) -> dict[str, Any]:
        elo = self.elo_gain
        gain: dict[str, Any] = {"elo": elo and elo.value, "elo_ci95": bounds_of(elo) if elo else [None, None]}
        gain["points_gain"] = estimate_dict(self.points_gain)
        gain["players"] = self.plan.seats
        gain["opponents"] = [
            {"name": name} | dict(zip(("a", "b", "lead"), map(estimate_dict, self.against(place)), strict=True))
            for place, name in enumerate(self.opponents)
        ]
        test = vars(self.test) | {"llr_bounds": [self.test.lower, self.test.upper]}
        early = self.verdict != "undecided"
        return super().to_dict() | {"llr": self.llr, "verdict": self.verdict, "stopped_early": early} | test | gain
