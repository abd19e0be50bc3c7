"""This module tests imported deals for bias: the luck of each player and seat, and the cards in each place."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.multisets import cards_listed
from rummysim.engine.state import MOST_SEATS, house_rules
from rummysim.runs.results.run import Run
from rummysim.stats import bias
from rummysim.stats.intervals import Floats, average, ratio
from rummysim.studies.imported.luck_loop import ONE
from rummysim.studies.imported.luck_tallies import HANDS, HIDDEN, PLACES, TESTS

LEVEL, CARDS = 0.05, "cards by position"
_STEPS = np.array([[0.5], [0.5], [1], [0.5]])  # By test: the most luck in one event.
_MOST_DOUBT = 0.25  # A test is left out if the hidden cards could move its rate by more than this, either way.
_FEWEST_EXPECTED, _BUSIEST = 5, 10


@dataclass(frozen=True)
class Check:
    """A `Check` is one test. Rates are shares of hands beaten or of helpful draws, or how often `card` came."""

    who: str
    test: str
    p: float  # It allows for all the tests.
    count: int
    observed: float
    expected: float
    findable: float | None  # The rate that would be found four times in five, if there is one.
    card: str | None = None


class _Luck:
    """`_Luck` holds the sums of all players or of all seats, by test and by one of `names`."""

    def __init__(self, run: Run, names: list[str], scopes: slice, plays: float) -> None:
        """`plays` is how often the average deal was played. So many repeats of one deal are one piece of evidence."""
        shape = {"scope": 2 * len(TESTS), "who": max(len(run.labels), MOST_SEATS)}
        self._names = names
        self._events, self._least, self._most, self._variance, self._usual = (
            run.tallies.array(f"luck_{name}", **shape)[scopes, : len(names)] / (1 if name == "events" else ONE)
            for name in ("events", "least", "most", "variance", "usual")
        )
        together = np.array([[1], [1], [1], [plays]])
        self._variance, self._steps = self._variance * together, _STEPS * together
        # Each gets a part of the level by its deals, so that many players of one game do not hide a house's luck.
        self.weights: Floats = self._events[[0, 0, 0, 3]] * (self._most - self._least < 2 * _MOST_DOUBT * self._events)

    def checks(self, share: float) -> list[Check]:
        """Returns the tests of the busiest, and all that fail. Together all tests have this share of the level."""
        parts, sums = (
            share * ratio(self.weights, self.weights.sum()),
            (self._least, self._most, self._variance, self._steps),
        )
        p_values = np.fmin(average(bias.luck_p_values(*sums), parts), 1)
        observed, findable = (
            average(self._usual + luck, self._events)
            for luck in ((self._least + self._most) / 2, bias.findable_luck(*sums, np.maximum(LEVEL * parts, 1e-99)))
        )
        shown = p_values <= LEVEL
        shown[:, np.argsort(-self.weights.max(axis=0), kind="stable")[:_BUSIEST]] = True
        return [
            Check(
                self._names[who], TESTS[test], float(p_values[at := (test, who)]), int(self._events[at]),
                float(observed[at]), float(self._usual[at] / self._events[at]),
                float(findable[at]) if findable[at] < 1 else None,
            )
            for who, test in np.argwhere((shown & (parts > 0)).T).tolist()
        ]  # fmt: skip


@dataclass(frozen=True)
class _Place:
    name: str
    cards: list[str]
    counts: Floats
    expected: Floats
    hidden: float
    deals: int
    dispersion: float  # Below 1, as the cards of one hand are drawn without replacement.

    def check(self, share: float) -> Check:
        p_value = min(bias.counts_p_value(self.counts, self.expected, self.hidden, self.dispersion) / share, 1)
        most = int(np.argmax((self.counts - self.expected) / np.sqrt(self.expected)))
        observed, expected = (float(counts[most] / self.deals) for counts in (self.counts, self.expected))
        findable = expected * bias.findable_count(self.expected, self.hidden, self.dispersion, LEVEL * share)
        return Check(self.name, CARDS, float(p_value), self.deals, observed, expected, findable, self.cards[most])


def _places(run: Run) -> list[_Place]:
    found, variants = [], run.plan.variants
    tallied = run.tallies.array("place_cards", scope=len(variants), who=len(PLACES), key=HIDDEN + 1).astype(float)
    for variant, by_place in enumerate(tallied):
        rules = house_rules(variants[variant], run.players_under(variant))
        masks, copies = np.unique(cards_listed(rules.deck_once, rules.deck_more), return_counts=True)
        bits, cards = np.bitwise_count(masks - 1), [CARD_NAMES[mask] for mask in masks.tolist()]
        for place, counts in enumerate(by_place):
            size, expected = rules.hand_size if place < len(HANDS) else 1, counts.sum() * copies / rules.deck_size
            if expected.min() >= _FEWEST_EXPECTED and counts[HIDDEN] <= _MOST_DOUBT * counts.sum():
                name, deals = (
                    PLACES[place] + f", under rules {variant}" * (len(variants) > 1),
                    int(counts.sum()) // size,
                )
                dispersion = (rules.deck_size - size) / (rules.deck_size - 1)
                found.append(_Place(name, cards, counts[bits], expected, counts[HIDDEN], deals, dispersion))
    return found


class Fairness:
    """`Fairness` holds an import's tests. Players, seats and places each get an equal part of the level."""

    def __init__(self, run: Run) -> None:
        seats = [f"seat {seat}" for seat in range(MOST_SEATS)]
        self.repeats, self.deals = run.tallies.array("deals", key=2).tolist()
        places, plays = _places(run), 1 + self.repeats / self.deals
        lucks = [_Luck(run, run.labels, slice(len(TESTS)), plays), _Luck(run, seats, slice(len(TESTS), None), plays)]
        share = 1 / max(sum(bool(luck.weights.any()) for luck in lucks) + bool(places), 1)
        self.count = sum(int(np.count_nonzero(luck.weights)) for luck in lucks) + len(places)
        self.of_players, self.of_seats = (luck.checks(share) for luck in lucks)
        self.of_places = [place.check(share / len(places)) for place in places]

    @functools.cached_property
    def findings(self) -> list[Check]:
        """Returns the tests that failed. The lucky come first, as one player's good luck is another's bad."""
        failed = [check for check in (*self.of_players, *self.of_seats, *self.of_places) if check.p <= LEVEL]
        return sorted(
            failed, key=lambda check: (check not in self.of_players, check.observed < check.expected, check.p)
        )

    def to_dict(self) -> dict[str, Any]:
        checks = [*self.of_players, *self.of_seats, *self.of_places]
        lists = {"findings": list(map(vars, self.findings)), "checks": list(map(vars, checks))}
        return {
            "suspect": bool(self.findings),
            "tests": self.count,
            "deals": self.deals,
            "repeated_deals": self.repeats,
        } | lists
