"""Weighted evaluators chosen by the phase of the hand."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import Optional

from rummysim.bot import BEST, Card, outs, param


class Phase(Enum):
    OPENING = 1
    ENDGAME = 2


class AbstractEvaluator(ABC):
    def __init__(self, weight: float) -> None:
        self._weight = weight

    @abstractmethod
    def evaluate(self, view, card: Card) -> float: ...

    def getScore(self, view, card: Card) -> float:
        return self._weight * self.evaluate(view, card)


class PointsEvaluator(AbstractEvaluator):
    def evaluate(self, view, card):
        return float(card.points)


class OutsEvaluator(AbstractEvaluator):
    def __init__(self, weight):
        super().__init__(-weight)

    def evaluate(self, view, card):
        before = outs(view, view.hand) & view.unseen
        after = outs(view, view.hand - card) & view.unseen
        return len(before) - len(after)


class RummyPlayer:
    outsWeight: float = param(5, 0, 20, "Value of one out")

    def __init__(self):
        self.__evaluators = {
            Phase.OPENING: [PointsEvaluator(0.5), OutsEvaluator(self.outsWeight)],
            Phase.ENDGAME: [PointsEvaluator(1.5), OutsEvaluator(self.outsWeight)],
        }

    @staticmethod
    def getPhase(view) -> Phase:
        return Phase.ENDGAME if view.hand_sizes[view.next_seat] <= 3 else Phase.OPENING

    def lay(self, view):
        return BEST

    def discard(self, view) -> Card:
        bestCard: Optional[Card] = None
        bestScore: float = float("-inf")
        for card in view.allowed:
            total = 0.0
            for evaluator in self.__evaluators[self.getPhase(view)]:
                total += evaluator.getScore(view, card)
            if total > bestScore:
                bestCard, bestScore = card, total
        if bestCard is None:
            raise RuntimeError("No card to discard")
        return bestCard
