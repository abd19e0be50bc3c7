"""Advice values each option as a chance of winning the game, using only what the mover can know.

The networks estimate the chance, within bounds from playing out the hand. If it is sure to end, the bounds decide.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.bundled._features import SITUATION
from rummysim.engine import seam
from rummysim.engine.game_type import GameType
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DROP, as_all_see
from rummysim.engine.multisets import Multiset
from rummysim.engine.state import Hand
from rummysim.learning.decisions import (
    NO_CARDS,
    answer_for,
    decision_at,
    decisions_in,
    held_by_mover,
    is_forced,
    is_still_choosing,
    moves_since,
    ready_copy,
)
from rummysim.learning.endings import Bounds, bounds_of
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.gradients import chance_from
from rummysim.learning.networks import Pass
from rummysim.learning.opinions import Consultant, Opinion
from rummysim.learning.patterns import pattern_of
from rummysim.learning.weights import EQUITY, OUTLOOK, Weights, public_inputs

# Two ways of estimating one chance can differ by this much, so a smaller lead does not overrule the judge.
_DOUBT_OF_NETWORKS, _DOUBT_OF_WORLDS = 0.1, 0.03
_MOSTLY_SETTLED = 0.25  # Bounds no wider than this mean that the hand is likely to end.


@dataclass(frozen=True)
class Line:
    """A `Line` is a draw or the rest of a turn, with the mover's chance of winning the game after it."""

    moves: list[int]
    chance: float


def _after_paying(chance: float, cost: float) -> float:
    """Returns `chance` less `cost`. A large cost is damped, so that the result never reaches 0."""
    return chance - cost if cost <= chance / 2 else chance**2 / (4 * cost)


def _within(bounds: Bounds, chance: float) -> float:
    return float(min(max(chance, bounds[0]), bounds[1]))


def _unless_near(own: float, doubt: float, chance: float) -> float:
    return own if own < chance < min(own + doubt, 1) else chance


class Adviser:
    """An `Adviser` holds a judge's weights and machine code. It serves one thread at a time."""

    def __init__(self, weights: Weights, game: GameType) -> None:
        self.weights, self.consultant = weights, Consultant(weights, game)
        self._standing: list[int] = []

    def outlooks(self, hand: Hand, opinions: Sequence[Opinion]) -> tuple[list[float], float]:
        """Returns the mover's chance with the option that each opinion describes, and the hand's stakes."""
        if (standing := standing_of(hand, hand.dealer, hand.number)) != self._standing:
            self._standing, self._equity = standing, equity_at(self.weights[EQUITY], [standing])
        rows, kinds = np.array([one.inputs for one in opinions]), np.array([one.kind for one in opinions])
        outlooks = Pass(self.weights[OUTLOOK], public_inputs(kinds, rows[:, :SITUATION], rows[:, SITUATION:])).outputs
        return chance_from(self._equity.chances[0, hand.seat], outlooks).tolist(), self._equity.stakes[0, hand.seat]


class Advice:
    """An `Advice` is the judge's assessment of one position."""

    def __init__(self, adviser: Adviser, hand: Hand) -> None:
        self._adviser, self._hand = adviser, ready_copy(hand)
        seat_greedy(self._hand)
        self._opinions: dict[tuple[object, ...], Opinion] = {}

    def _opinion(self, hand: Hand, cards: Multiset | None = None) -> Opinion:
        key = hand.phase, held_by_mover(hand), cards, *moves_since(self._hand, hand)
        if key not in self._opinions:
            self._opinions[key] = self._adviser.consultant.opinion(hand, decision_at(hand), cards)
        return self._opinions[key]

    def _branches(self, hand: Hand) -> Iterator[list[int]]:
        """Yields the lines that the judge considers, starting with the line that it plays."""
        for cards in [NO_CARDS] if is_forced(hand) else self._opinion(hand).costs:
            trial = ready_copy(hand)
            if is_forced(hand):
                seam.apply(trial, legal_moves(trial)[0])
            elif seam.play_answer(trial, answer_for(hand, decision_at(hand), cards)):
                continue
            if is_still_choosing(self._hand, trial):
                yield from self._branches(ready_copy(trial))
            else:
                yield as_all_see(moves_since(self._hand, trial))

    def _shortfalls(self, moves: Sequence[int]) -> list[tuple[str, float]]:
        """Returns each decision of a line with the cost that the networks give it, in the unit of the stakes."""
        found = []
        for hand, decision, cards in decisions_in(self._hand, moves):
            usual = self._opinion(hand).costs
            found.append((decision, (usual if cards in usual else self._opinion(hand, cards).costs)[cards]))
        return found

    def _last_opinion(self, moves: Sequence[int]) -> Opinion:
        opinions = [self._opinion(hand, cards) for hand, _, cards in decisions_in(self._hand, moves)]
        return opinions[-1] if opinions else self._opinion(self._hand, NO_CARDS)

    @functools.cached_property
    def own(self) -> list[int]:
        """Returns the line that the judge plays, from which costs are counted."""
        return next(self._branches(self._hand))

    def chances(self, *lines: Sequence[int]) -> list[float]:
        """Returns the mover's chance of winning with the judge's line, followed by the chance with each of `lines`."""
        adviser, lines = self._adviser, (self.own, *lines)
        bounds = bounds_of(adviser.weights[EQUITY], adviser.consultant.seat, self._hand, lines)
        # Ratings tell lines apart better than outlooks do, but they say little near the end of a hand.
        # A drop ends the mover's own hand at any stage.
        if (drops := lines[0] == [DROP]) or bounds[0][1] - bounds[0][0] > _MOSTLY_SETTLED:
            (outlook,), stakes = adviser.outlooks(self._hand, [self._last_opinion(self.own)])
            outlook = _within(bounds[0], outlook) if drops else outlook
            costs = (sum(cost for _, cost in self._shortfalls(moves)) for moves in lines)
            estimates = [_after_paying(outlook, stakes * cost) for cost in costs]
        else:
            estimates = adviser.outlooks(self._hand, list(map(self._last_opinion, lines)))[0]
        own = _within(bounds[0], estimates[0])
        estimates = [_unless_near(own, _DOUBT_OF_NETWORKS, chance) for chance in estimates]
        return [_unless_near(own, _DOUBT_OF_WORLDS, chance) for chance in map(_within, bounds, estimates)]

    def lines(self) -> list[Line]:
        """Returns the lines, best first. The judge's line leads, unless playing out the hand shows a better one."""
        listed = list(dict.fromkeys(map(tuple, self._branches(self._hand))))
        lines = [Line(list(moves), p) for moves, p in zip(listed, self.chances(*listed[1:]), strict=True)]
        return sorted(lines, key=lambda line: -line.chance)

    def patterns(self, moves: Sequence[int]) -> list[str]:
        """Returns what is wrong with each decision that `costs` lists, if it has a cost."""
        return [
            pattern_of(hand, decision, cards, next(iter(self._opinion(hand).costs)))
            for hand, decision, cards in decisions_in(self._hand, moves)
        ]

    def costs(self, moves: Sequence[int]) -> list[tuple[str, float]]:
        """Returns each decision in a draw or the rest of a turn, with the chance of winning that it lost."""
        found = self._shortfalls(moves)
        if not found or as_all_see(moves) == self.own:
            return [(decision, 0.0) for decision, _ in found]
        own, played = self.chances(moves)
        shares = np.array([cost for _, cost in found]) + 1e-12
        return [
            (name, float(share * max(own - played, 0)))
            for (name, _), share in zip(found, shares / shares.sum(), strict=True)
        ]
