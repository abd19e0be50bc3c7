"""This module adds up the chance of winning that one player's decisions lost in games that were played."""

import copy
import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rummysim.engine.moves import choice_at, starts_a_choice
from rummysim.learning.advice import Advice, Adviser
from rummysim.records.referee import Referee

MISTAKE = 0.02  # A decision that costs this much counts as a mistake.


@dataclass(frozen=True, order=True)
class CostlyMove:
    cost: float
    game: int
    index: int  # Among all the game's moves.
    decision: str = field(compare=False)  # The decision that cost most.
    played: list[int] = field(compare=False)
    start: Referee = field(compare=False)  # A referee that is about to deal the game's first hand.
    earlier: list[int] = field(compare=False)


@dataclass
class Costs:
    by_game: list[dict[str, float]] = field(default_factory=list)  # By kind of decision, the chance lost.
    boards: list[int] = field(default_factory=list)  # By game, a number that games with the same cards share.
    decisions: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    worst: list[CostlyMove] = field(default_factory=list)

    def add(self, other: "Costs", most: int) -> None:
        self.by_game += other.by_game
        self.boards += other.boards
        self.decisions += other.decisions
        self.mistakes += other.mistakes
        self.worst = heapq.nlargest(most, [*self.worst, *other.worst])


def costs_in(adviser: Adviser, game: int, start: Referee, seat: int, moves: list[int], scale: float = 1) -> Costs:
    referee, costs = copy.copy(start), Costs([defaultdict(float)], [start.key])
    for index, _ in enumerate(referee.replay(moves)):
        if referee.hand.seat == seat and starts_a_choice(moves, index, referee.hand.now.move_count):
            played = choice_at(moves, index)
            found = [(decision, scale * cost) for decision, cost in Advice(adviser, referee.hand).costs(played)]
            for decision, cost in found:
                costs.by_game[0][decision] += cost
                costs.decisions[decision] += 1
                costs.mistakes[decision] += cost >= MISTAKE
            if total := sum(cost for _, cost in found):
                dearest = max(found, key=lambda one: one[1])[0]
                costs.worst.append(CostlyMove(total, game, index, dearest, played, start, moves[:index]))
    return costs
