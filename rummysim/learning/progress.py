"""`Progress` is the state of training. It converts to and from plain arrays for a checkpoint."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rummysim.learning.gradients import Lesson
from rummysim.learning.optimizer import Optimizer
from rummysim.learning.weights import Weights, pack_weights, unpack_weights

_WARM_UP_STEPS = 40
_COUNTS = ("steps", "games", "decisions", "earlier_games")


@dataclass
class Progress:
    weights: Weights
    earlier_weights: Weights  # The weights before the latest step. The next step's games use these.
    steps: int = 0
    games: int = 0
    decisions: int = 0
    earlier_games: int = 0
    history: list[list[float]] = field(default_factory=list)  # [games so far, recent games against others, wins]
    optimizers: list[list[Optimizer]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.optimizers = [list(map(Optimizer, layers)) for layers in self.weights]

    def take_step(self, lessons: list[Lesson], learning_rate: float) -> None:
        self.earlier_weights, self.earlier_games = self.weights, self.games
        self.steps += 1
        self.games += sum(lesson.games for lesson in lessons)
        self.decisions += sum(lesson.decisions for lesson in lessons)
        rate = np.float32(learning_rate * min(self.steps / _WARM_UP_STEPS, 1))
        self.weights = [
            [
                layer
                + rate * optimizer.direction(np.sum([one.gradients[net][depth] for one in lessons], 0), self.steps)
                for depth, (layer, optimizer) in enumerate(zip(layers, self.optimizers[net], strict=True))
            ]
            for net, layers in enumerate(self.weights)
        ]

    def note_results(self, lessons: list[Lesson], least_games: float) -> None:
        """Adds results to the history. A point is closed once it holds `least_games` games against others."""
        if not self.history or self.history[-1][1] >= least_games:
            self.history.append([0, 0, 0])
        point, results = self.history[-1], [won for lesson in lessons for won in lesson.results]
        point[:] = self.games, point[1] + len(results), point[2] + sum(results)

    def _optimizers_by_name(self) -> dict[str, Optimizer]:
        return {f"{net}.{depth}": one for net, own in enumerate(self.optimizers) for depth, one in enumerate(own)}

    def arrays(self) -> dict[str, Any]:
        packed = {
            name: np.frombuffer(pack_weights(getattr(self, name)), np.uint8) for name in ("weights", "earlier_weights")
        }
        state = {
            f"{n}.{key}": array for n, one in self._optimizers_by_name().items() for key, array in vars(one).items()
        }
        return {name: getattr(self, name) for name in (*_COUNTS, "history")} | packed | state

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "Progress":
        weights, earlier = (unpack_weights(arrays[name].tobytes()) for name in ("weights", "earlier_weights"))
        steps, games, decisions, earlier_games = (int(arrays[name]) for name in _COUNTS)
        progress = cls(weights, earlier, steps, games, decisions, earlier_games, arrays["history"].tolist())
        for name, optimizer in progress._optimizers_by_name().items():
            vars(optimizer).update({key: arrays[f"{name}.{key}"] for key in vars(optimizer)})
        return progress
