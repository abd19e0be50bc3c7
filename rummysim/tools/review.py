"""`review` says what a player's decisions cost, or where another strategy would have played otherwise."""

import dataclasses
import functools
import heapq
from typing import Any

from rummysim.common.errors import InputError, StrategyError
from rummysim.engine.game_type import game_for
from rummysim.learning.advice import Adviser
from rummysim.learning.move_costs import CostlyMove, Costs
from rummysim.learning.worth import Worth
from rummysim.records.referee import Referee
from rummysim.runs.naming import StrategySpec
from rummysim.runs.plans.batch import BatchFailedError
from rummysim.runs.plans.plan import Job, Plan
from rummysim.runs.progress import showing_progress
from rummysim.runs.replay import Replayer
from rummysim.runs.results.run import Run
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.retry import Call
from rummysim.runs.workers.review_game import Review, review_game
from rummysim.tools.advise import WorstMove, adviser_for


@dataclasses.dataclass(frozen=True)
class Reviewed:
    costs: Costs
    worst: list[WorstMove]
    examples: dict[str, WorstMove]  # By pattern.
    worth: Worth


class Reviewer:
    """A `Reviewer` goes through a sample of one player's games in a run."""

    def __init__(self, pool: WorkerPool, run: Run, name: str, games: int) -> None:
        self._pool, self._run, self.label = pool, run, run.labels[run.find_entrants(name)[0]]
        self._replayer: Replayer = run.study.replayer(pool, run)
        self._played = self._replayer.own_games(name, games)
        self._rules = tuple(dict.fromkeys(start.rules for _, start, _, _ in self._played)) or run.plan.variants

    @property
    def has_games(self) -> bool:
        return bool(self._played)

    @functools.cached_property
    def worth(self) -> Worth:
        """Returns the unit of the costs. That is the widest, where stakes or table sizes differ."""
        units = {Worth.of(start.rules, start.players) for _, start, _, _ in self._played} or {Worth(0)}
        if max(units).span and not min(units).span:
            raise InputError(
                "Some of these games are points rummy and some go by wins, so their costs do not add up. "
                "Import each kind into a run of its own."
            )
        return max(units)

    def _scale(self, start: Referee) -> float:
        return Worth.of(start.rules, start.players).span / self.worth.span if self.worth.span else 1

    def costs(self, judge: StrategySpec, worst: int, *, progress: bool = True) -> Reviewed:
        if not self.has_games:
            raise InputError(
                f"This run has no game that {self.label} played to its end, so there is nothing to review."
            )
        total, adviser = Costs(), adviser_for(judge, game_for(*self._rules))
        with showing_progress(progress and self._pool.options.progress, 0, len(self._played)) as show:
            for done, (game, start, seat, moves) in enumerate(self._played, 1):
                total.add_game(adviser, game, start, seat, moves, self._scale(start))
                total.worst = heapq.nlargest(worst, total.worst)
                show(done, "")
        examples = {name: self._worst_move(adviser, pattern.example) for name, pattern in total.patterns.items()}
        return Reviewed(total, [self._worst_move(adviser, move) for move in total.worst], examples, self.worth)

    def _worst_move(self, adviser: Adviser, move: CostlyMove) -> WorstMove:
        found = WorstMove.of(adviser, move, self._replayer.seated(move.game))
        figure = Worth.of(move.start.rules, move.start.players).figure(found.chance)
        return dataclasses.replace(found, chance=self.worth.value_of(figure))

    def differences(self, critic: StrategySpec, examples: int) -> Review:
        pool = self._pool
        pool.adopt(self._run.folder)
        pool.on_error, pool.game = "stop", self._run.plan.game.name  # An import's manifest names no game.
        job, total = pool.job(Plan(0, 0, tuple(pool.load([critic])), self._rules, ())), Review()
        for arguments in self._played:
            try:
                total.add(pool.local.run(job, _review, *arguments).result(), examples)
            except BatchFailedError as broken:
                raise StrategyError(broken.failure.in_full()) from None
        return total


def _review(call: Call, job: Job, *arguments: Any) -> Review:
    review: Review = call(job, review_game, *arguments)
    return review
