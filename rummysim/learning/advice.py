"""What each option is worth, as a chance of winning the game, from what the mover can know."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rummysim.bundled._features import SITUATION
from rummysim.engine import seam
from rummysim.engine.game_type import game_of
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.masks import DECK
from rummysim.engine.moves import (
    BEST,
    DRAW_DISCARD,
    GO_OUT,
    KNOCK,
    LAY_BEST,
    NOTHING,
    PASS,
    PILE,
    STOCK,
    as_seen_by,
    encode,
    goes_on_pile,
    is_knock,
    is_lay,
    is_pass,
    kind_of,
)
from rummysim.engine.state import DRAWING, FORCED, NOBODY, OVER, Hand
from rummysim.engine.steps import top_card
from rummysim.engine.view import as_view
from rummysim.engine.worlds import copy_hand, small_hand
from rummysim.learning.bounds import bounds_after, may_end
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


def _after_paying(chance: float, cost: float) -> float:
    """It bends, so as never to reach 0."""
    return chance - cost if cost <= chance / 2 else chance**2 / (4 * cost)


def _copy(hand: Hand) -> Hand:
    copy_hand(trial := small_hand(hand.rules), hand)
    game_of(trial).skip_idle_phase(trial)
    return trial


def _decision_at(hand: Hand) -> str:
    if hand.phase == FORCED:
        return "show" if as_view(hand).knocker >= 0 else "draw"
    return game_of(hand).asked_in[hand.phase]


def _answer(hand: Hand, decision: str, cards: int) -> int:
    """What a bot returns for the option of these cards."""
    lay = GO_OUT._code if cards == hand.now.hands[hand.seat] else encode(LAY_BEST, cards)
    answers = {"draw": (PILE if cards else STOCK)._code, "lay": lay, "knock": KNOCK if cards else PASS}
    return BEST._code if decision == "show" else answers.get(decision, cards)


def _option_of(hand: Hand, decision: str, moves: Sequence[int]) -> int:
    """The cards of the option that these moves begin with."""
    held, laid = hand.now.hands[hand.seat], sum(move & DECK for move in moves if is_lay(move))
    if decision == "draw":
        return top_card(hand) if kind_of(moves[0]) == DRAW_DISCARD else 0
    if decision == "knock":
        could_be_big = held.bit_count() > hand.rules.hand_size
        return held if is_knock(moves[0]) and not (could_be_big and goes_on_pile(moves[0])) else 0
    if decision == "discard":
        return moves[0] & DECK
    return held & ~laid if decision == "show" else held if (held & ~laid).bit_count() <= 1 else laid


def _moves_since(start: Hand, hand: Hand) -> list[int]:
    return hand.history[start.now.move_count : hand.now.move_count]


def _is_still_choosing(start: Hand, hand: Hand) -> bool:
    """A draw shows a new card, so what follows it is another matter."""
    draws = start.phase in (DRAWING, FORCED) and _decision_at(start) == "draw"
    return hand.phase != OVER and hand.seat == start.seat and not (draws and _moves_since(start, hand))


class Adviser:
    def __init__(self, weights: Weights, game: str, *, compiled: bool = False) -> None:
        self._weights, self._consultant = weights, Consultant(weights, game, compiled)
        self._standing: list[int] = []

    def _outlook(self, hand: Hand, opinion: Opinion) -> tuple[float, float]:
        """The mover's chance with the best option, and the stakes."""
        if (standing := standing_of(hand, hand.dealer, hand.number)) != self._standing:
            self._standing, self._equity = standing, equity_at(self._weights[EQUITY], [standing])
        inputs = public_inputs(np.array([opinion.kind]), *np.hsplit(opinion.inputs[None], [SITUATION]))
        chance = chance_from(self._equity.chances[0, hand.seat], Pass(self._weights[OUTLOOK], inputs).outputs[0])
        return float(chance), float(self._equity.stakes[0, hand.seat])

    def _estimate(self, hand: Hand) -> tuple[float, float]:
        return self._outlook(hand, self._consultant.opinion(hand, _decision_at(hand)))

    def _within_bounds(self, hand: Hand, moves: Sequence[int], chance: float) -> float:
        low, high = bounds_after(self._weights[EQUITY], hand, moves)
        return min(max(chance, low), high)

    def _after_knock(self, hand: Hand, moves: Sequence[int]) -> float | None:
        """The chance with the best showing, if the line has a knock."""
        if not any(map(is_knock, moves)):
            return None
        trial = _copy(hand)
        seam.apply(trial, next(filter(is_knock, moves)))
        return self._estimate(_copy(trial))[0]

    def _best(self, hand: Hand) -> tuple[float, bool]:
        """The chance with the judge's own line, and whether that knocks."""
        if not may_end(hand):
            return self._estimate(hand)[0], False
        moves, _ = next(self._branches(hand, hand))
        knock = self._after_knock(hand, moves)
        return self._within_bounds(hand, moves, self._estimate(hand)[0] if knock is None else knock), knock is not None

    def _worth(
        self, hand: Hand, best: tuple[float, bool], moves: Sequence[int], cost: float, shown: float = 0
    ) -> float:
        """The chance with a line of this cost, of which `shown` is that of a poor showing.

        One knock is compared with another by where they lead. The ratings cannot do that beside gin, which training
        never passes up.
        """
        knock = self._after_knock(hand, moves) if best[1] else None
        chance = _after_paying(best[0], cost) if knock is None else _after_paying(min(knock, best[0]), shown)
        return self._within_bounds(hand, moves, chance)

    def chance(self, hand: Hand) -> float:
        """That of the mover, with the judge's play."""
        return self._best(_copy(hand))[0]

    def _branches(self, start: Hand, hand: Hand) -> Iterator[tuple[list[int], float]]:
        decision = _decision_at(hand)
        costs = {0: 0.0} if hand.phase == FORCED else self._consultant.opinion(hand, decision).costs
        for cards, cost in costs.items():
            trial = _copy(hand)
            if hand.phase == FORCED:
                seam.apply(trial, legal_moves(trial)[0])
            elif seam.play_answer(trial, _answer(hand, decision, cards)):
                continue
            if _is_still_choosing(start, trial):
                yield from ((moves, cost + more) for moves, more in self._branches(start, _copy(trial)))
            else:
                yield _moves_since(start, trial), cost

    def lines(self, hand: Hand) -> list[Line]:
        """Best first. The first is what the judge plays, unless another is certainly better."""
        hand, costs = _copy(hand), dict[tuple[int, ...], float]()
        best, stakes = self._best(hand), self._estimate(hand)[1]
        for moves, cost in sorted(self._branches(hand, hand), key=lambda line: line[1]):
            costs.setdefault(tuple(as_seen_by(move, NOBODY) for move in moves), cost)
        lines = [Line(list(moves), self._worth(hand, best, moves, stakes * cost)) for moves, cost in costs.items()]
        return sorted(lines, key=lambda line: -line.chance)

    def _shortfalls(self, start: Hand, moves: Sequence[int]) -> Iterator[tuple[str, float]]:
        """For each decision in these moves, the chance that it gives away."""
        hand = _copy(start)
        while hand.phase != FORCED and _is_still_choosing(start, hand):
            if not (left := moves[len(_moves_since(start, hand)) :]):
                return
            decision = _decision_at(hand)
            cards = _option_of(hand, decision, left)
            if decision == "lay" and not (goes_on_pile(left[-1]) or cards == hand.now.hands[hand.seat]):
                return  # The record stops in the middle of the turn.
            opinion = self._consultant.opinion(hand, decision, cards)
            if decision == "show":
                if is_pass(left[-1]):
                    yield decision, max(self._estimate(hand)[0] - self._outlook(hand, opinion)[0], 0.0)
                return
            yield decision, opinion.costs[cards] and opinion.costs[cards] * self._outlook(hand, opinion)[1]
            if decision != "lay":
                seam.play_answer(hand, _answer(hand, decision, cards))
            elif cards == hand.now.hands[hand.seat]:
                return
            else:
                for move in filter(is_lay, left):
                    seam.apply(hand, move)
                seam.play_answer(hand, NOTHING._code)

    def costs(self, start: Hand, moves: Sequence[int]) -> list[tuple[str, float]]:
        """What each decision of a draw, or of the rest of a turn, took from the chance of winning."""
        found = list(self._shortfalls(start, moves))
        if not (total := sum(cost for _, cost in found)):
            return found
        best = self._best(hand := _copy(start))
        lost = max(best[0] - self._worth(hand, best, moves, total, dict(found).get("show", 0.0)), 0.0)
        return [(decision, cost / total * lost) for decision, cost in found]
