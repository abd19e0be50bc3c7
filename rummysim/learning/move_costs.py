"""This module adds up the chance of winning that one player's decisions lost in games that were played."""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rummysim.engine.moves import choice_at, starts_a_choice
from rummysim.learning.advice import Advice, Adviser
from rummysim.records.referee import Referee

MISTAKE = 0.02  # A decision that costs this much counts as a mistake.
_NOTHING = 1e-6  # A decision with a smaller share of its turn's cost was the judge's own.


@dataclass(frozen=True, order=True)
class CostlyMove:
    cost: float
    game: int
    index: int  # Among all the game's moves.
    decision: str = field(compare=False)  # The decision that cost most.
    played: list[int] = field(compare=False)
    start: Referee = field(compare=False)  # A referee that is about to deal the game's first hand.
    moves: list[int] = field(compare=False)  # All the game's.


@dataclass
class Pattern:
    """A `Pattern` holds the decisions that went wrong in one way."""

    example: CostlyMove  # The costliest turn in which nothing else went wrong, if there is one.
    merit: tuple[bool, float] = (False, 0.0)  # Of that example.
    times: int = 0
    by_game: dict[int, float] = field(
        default_factory=lambda: defaultdict(float)
    )  # The chance lost, by place in `Costs.by_game`.


@dataclass
class Costs:
    by_game: list[dict[str, float]] = field(default_factory=list)  # By kind of decision, the chance lost.
    boards: list[int] = field(default_factory=list)  # By game, a number that games with the same cards share.
    decisions: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    worst: list[CostlyMove] = field(default_factory=list)
    patterns: dict[str, Pattern] = field(default_factory=dict)

    def _add_pattern(self, name: str, cost: float, move: CostlyMove) -> None:
        pattern = self.patterns.setdefault(name, Pattern(move))
        pattern.times += 1
        pattern.by_game[len(self.by_game) - 1] += cost
        if (merit := (cost > (1 - _NOTHING) * move.cost, cost)) > pattern.merit:
            pattern.example, pattern.merit = move, merit

    def add_game(self, adviser: Adviser, game: int, start: Referee, seat: int, moves: list[int], scale: float) -> None:
        referee = copy.copy(start)
        self.by_game.append(defaultdict(float))
        self.boards.append(start.key)
        for index, _ in enumerate(referee.replay(moves)):
            if referee.hand.seat == seat and starts_a_choice(moves, index, referee.hand.now.move_count):
                played, advice = choice_at(moves, index), Advice(adviser, referee.hand)
                found = [(decision, scale * cost) for decision, cost in advice.costs(played)]
                for decision, cost in found:
                    self.by_game[-1][decision] += cost
                    self.decisions[decision] += 1
                    self.mistakes[decision] += cost >= MISTAKE
                if total := sum(cost for _, cost in found):
                    dearest = max(found, key=lambda one: one[1])[0]
                    self.worst.append(move := CostlyMove(total, game, index, dearest, played, start, moves))
                    for name, (_, cost) in zip(advice.patterns(played), found, strict=True):
                        if cost > _NOTHING * total:
                            self._add_pattern(name, cost, move)
