"""In each step of training, workers play games and compute gradients, and this process updates the weights."""

from collections.abc import Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from rummysim.learning.curriculum import Curriculum
from rummysim.learning.experience import gather
from rummysim.learning.gradients import Lesson, learn_from
from rummysim.learning.progress import Progress
from rummysim.learning.weights import Weights
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.local_executor import LocalExecutor
from rummysim.runs.workers.retry import Call
from rummysim.runs.workers.worker import Worker

_DECISIONS_A_SHARD = 5000
_LEARNING_RATE = 0.006
_USUAL_GAMES = 40_000  # Longer training takes smaller steps.
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.8, 0.2
_TRAINED_PACE = 0.25  # Weights that are good already need smaller steps, and less exploring.
_POINTS, _FEWEST_GAMES_A_POINT = 40, 100  # Of the history.


@dataclass(frozen=True)
class TrainingSchedule:
    """A `TrainingSchedule` lowers the learning rate and the temperature linearly over `games`."""

    games: int
    shards: int  # The parts of each step. One worker plays each.
    from_scratch: bool

    def _left(self, games: int) -> float:
        return max(1 - games / self.games, 0) * (1 if self.from_scratch else _TRAINED_PACE)

    def learning_rate(self, games: int) -> float:
        return float(_LEARNING_RATE * min(_USUAL_GAMES / self.games, 1) ** 0.25 * self._left(games))

    def temperature(self, games: int) -> float:
        return _LAST_TEMPERATURE + (_FIRST_TEMPERATURE - _LAST_TEMPERATURE) * self._left(games)


def _learn(worker: Worker, curriculum: Curriculum, weights: Weights, temperature: float, seed: list[int]) -> Lesson:
    played = gather(worker, curriculum, weights, temperature, _DECISIONS_A_SHARD, seed)
    return learn_from(weights, played, curriculum.self_play)


def _shard(call: Call, job: Job, *arguments: Any) -> Lesson:
    lesson: Lesson = call(job, _learn, *arguments)
    return lesson


def train_steps(
    executor: LocalExecutor, job: Job, curriculum: Curriculum, schedule: TrainingSchedule, progress: Progress
) -> Iterator[None]:
    """Trains, and yields after each step. Workers play the next step while one is applied, so that none waits."""

    def begin(step: int, weights: Weights, games: int) -> list[Future[Lesson]]:
        arguments = curriculum, weights, schedule.temperature(games)
        return [executor.run(job, _shard, *arguments, [job.plan.seed, step, n]) for n in range(schedule.shards)]

    point = max(schedule.games * curriculum.share_against_others / _POINTS, _FEWEST_GAMES_A_POINT)
    playing = begin(progress.steps, progress.earlier_weights, progress.earlier_games)
    while progress.games < schedule.games:
        played, playing = playing, begin(progress.steps + 1, progress.weights, progress.games)
        lessons = [shard.result() for shard in played]
        progress.take_step(lessons, schedule.learning_rate(progress.games))
        progress.note_results(lessons, point)
        yield
    wait(playing)
