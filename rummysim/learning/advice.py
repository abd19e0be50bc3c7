"""What each option is worth, as a chance of winning the game, from what the mover can know."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rummysim.bundled._features import SITUATION
from rummysim.engine import seam
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DRAW_DISCARD, PILE, as_all_see, is_draw, is_knock, kind_of
from rummysim.engine.state import DRAWING, FORCED, Hand
from rummysim.learning.bounds import OPEN, bounds_after, may_end
from rummysim.learning.decisions import (
    answer_for,
    decision_at,
    decisions_in,
    is_still_choosing,
    moves_since,
    ready_copy,
    without_idle_rule,
    worlds_after,
)
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.gradients import chance_from
from rummysim.learning.networks import Pass
from rummysim.learning.opinions import Consultant, Opinion
from rummysim.learning.weights import EQUITY, OUTLOOK, Weights, public_inputs


@dataclass(frozen=True)
class Line:
    """A draw, or the rest of a turn."""

    moves: list[int]
    chance: float


@dataclass(frozen=True)
class _Best:
    """The judge's own line."""

    chance: float
    knocks: bool = False
    ends: bool = False  # The hand, in this turn.


def _within(bounds: tuple[float, float], chance: float) -> float:
    return min(max(chance, bounds[0]), bounds[1])


def _after_paying(chance: float, cost: float) -> float:
    """It bends, so as never to reach 0."""
    return chance - cost if cost <= chance / 2 else chance**2 / (4 * cost)


class Adviser:
    def __init__(self, weights: Weights, game: str, *, compiled: bool = False) -> None:
        self._weights, self._consultant = weights, Consultant(weights, game, compiled)
        self._standing: list[int] = []

    def _outlook(self, hand: Hand, opinion: Opinion) -> tuple[float, float]:
        """The mover's chance with the option that the opinion describes, and the stakes."""
        if (standing := standing_of(hand, hand.dealer, hand.number)) != self._standing:
            self._standing, self._equity = standing, equity_at(self._weights[EQUITY], [standing])
        inputs = public_inputs(np.array([opinion.kind]), *np.hsplit(opinion.inputs[None], [SITUATION]))
        chance = chance_from(self._equity.chances[0, hand.seat], Pass(self._weights[OUTLOOK], inputs).outputs[0])
        return float(chance), float(self._equity.stakes[0, hand.seat])

    def _estimate(self, hand: Hand) -> tuple[float, float]:
        return self._outlook(hand, self._consultant.opinion(hand, decision_at(hand)))

    def _after_knock(self, hand: Hand, moves: Sequence[int]) -> float | None:
        """The chance with the best showing, if the line has a knock."""
        if not any(map(is_knock, moves)):
            return None
        trial = ready_copy(hand)
        seam.apply(trial, next(filter(is_knock, moves)))
        return self._estimate(ready_copy(trial))[0]

    def _after_draw(self, hand: Hand, move: int) -> float:
        """The mean over the cards that it could bring."""
        return fmean(self._best(world).chance for world in worlds_after(hand, move))

    def _after_taking(self, hand: Hand) -> _Best | None:
        """The rest of the turn, if the mover may take the discard."""
        trial = ready_copy(hand)
        if hand.phase != DRAWING or seam.play_answer(trial, PILE._code):
            return None
        return self._best(ready_copy(trial))

    def _best(self, hand: Hand) -> _Best:
        if not may_end(hand):
            return _Best(self._estimate(hand)[0])
        moves, _ = next(self._branches(hand, hand))
        bounds, knock = bounds_after(self._weights[EQUITY], hand, moves), self._after_knock(hand, moves)
        if bounds == OPEN and is_draw(moves[0]) and (taken := self._after_taking(hand)) and taken.ends:
            takes = kind_of(moves[0]) == DRAW_DISCARD
            return _Best(taken.chance if takes else self._after_draw(hand, moves[0]), ends=True)
        chance = _within(bounds, self._estimate(hand)[0] if knock is None else knock)
        return _Best(chance, knocks=knock is not None, ends=bounds != OPEN)

    def _playing_on(self, hand: Hand, moves: Sequence[int]) -> float | None:
        """The chance with a line that leaves the hand open, from the cards that it leaves."""
        if is_draw(moves[0]):
            return self._after_draw(hand, moves[0])
        for position, decision, cards in decisions_in(hand, moves):
            if decision == "discard":
                position = without_idle_rule(position, cards)
                return self._outlook(position, self._consultant.opinion(position, decision, cards))[0]
        return None

    def _worth(self, hand: Hand, best: _Best, moves: Sequence[int], cost: float, shown: float = 0) -> float:
        """The chance with a line of this cost, of which `shown` is that of a poor showing.

        Training never passes up the end of a hand, so beside that the ratings say little. Lines are then compared by
        where they lead, and so is one knock with another.
        """
        low, high = bounds = bounds_after(self._weights[EQUITY], hand, moves)
        if low == high:
            return low
        if best.knocks and (knock := self._after_knock(hand, moves)) is not None:
            return _within(bounds, _after_paying(min(knock, best.chance), shown))
        if best.ends and bounds == OPEN and (chance := self._playing_on(hand, moves)) is not None:
            return chance if is_draw(moves[0]) else min(chance, best.chance)
        return _within(bounds, _after_paying(best.chance, cost))

    def chance(self, hand: Hand) -> float:
        """That of the mover, with the judge's play."""
        return self._best(ready_copy(hand)).chance

    def own_moves(self, hand: Hand) -> list[int]:
        """The line that the judge plays, from which costs are counted."""
        moves, _ = next(self._branches(hand := ready_copy(hand), hand))
        return as_all_see(moves)

    def _branches(self, start: Hand, hand: Hand) -> Iterator[tuple[list[int], float]]:
        decision = decision_at(hand)
        costs = {0: 0.0} if hand.phase == FORCED else self._consultant.opinion(hand, decision).costs
        for cards, cost in costs.items():
            trial = ready_copy(hand)
            if hand.phase == FORCED:
                seam.apply(trial, legal_moves(trial)[0])
            elif seam.play_answer(trial, answer_for(hand, decision, cards)):
                continue
            if is_still_choosing(start, trial):
                yield from ((moves, cost + more) for moves, more in self._branches(start, ready_copy(trial)))
            else:
                yield moves_since(start, trial), cost

    def lines(self, hand: Hand) -> list[Line]:
        """Best first. The first is what the judge plays, unless the end of the hand shows another to be better."""
        hand, costs = ready_copy(hand), dict[tuple[int, ...], float]()
        best, stakes = self._best(hand), self._estimate(hand)[1]
        for moves, cost in sorted(self._branches(hand, hand), key=lambda line: line[1]):
            costs.setdefault(tuple(as_all_see(moves)), cost)
        lines = [Line(list(moves), self._worth(hand, best, moves, stakes * cost)) for moves, cost in costs.items()]
        return sorted(lines, key=lambda line: -line.chance)

    def _shortfalls(self, start: Hand, moves: Sequence[int]) -> Iterator[tuple[str, float]]:
        """For each decision in these moves, the chance that the networks say it gives away."""
        for hand, decision, cards in decisions_in(start, moves):
            opinion = self._consultant.opinion(hand, decision, cards)
            if decision == "show":
                yield decision, max(self._estimate(hand)[0] - self._outlook(hand, opinion)[0], 0.0)
            else:
                yield decision, opinion.costs[cards] and opinion.costs[cards] * self._outlook(hand, opinion)[1]

    def costs(self, start: Hand, moves: Sequence[int]) -> list[tuple[str, float]]:
        """What each decision of a draw, or of the rest of a turn, took from the chance of winning."""
        found = list(self._shortfalls(start, moves))
        total = sum(cost for _, cost in found)
        if not (total or (found and may_end(start) and as_all_see(moves) != self.own_moves(start))):
            return found
        best = self._best(hand := ready_copy(start))
        lost = max(best.chance - self._worth(hand, best, moves, total, dict(found).get("show", 0.0)), 0.0)
        shares = [cost / total for _, cost in found] if total else [1 / len(found)] * len(found)
        return [(decision, share * lost) for (decision, _), share in zip(found, shares, strict=True)]
