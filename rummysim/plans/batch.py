"""A batch of games for a worker to play, its outcome, and a strategy's failure in it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.game_loop import Row

Span = tuple[int, int]  # The first game, and the one after the last.
ROW = np.dtype(Row)
# `Failure.hand` of a failure that is at no move, such as one on loading.
BEFORE_PLAY = -1


@dataclass(frozen=True)
class Failure:
    strategy: str
    kind: str
    reason: str
    trace: str = ""
    position: str = ""
    game: int | None = None
    seat: int = 0
    hand: int = BEFORE_PLAY
    move: int = 0  # How many moves the hand had.

    def headline(self) -> str:
        return f"{self.strategy} {self.reason}" + ("" if self.game is None else f", in game {self.game}")

    def in_full(self) -> str:
        return "\n\n".join(part.rstrip() for part in (self.headline() + ".", self.trace, self.position) if part)


class BatchFailedError(Exception):
    """A batch was broken off by a strategy's failure."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


@dataclass(frozen=True)
class Batch:
    start: int
    stop: int
    seconds: float = math.inf  # After this long, it ends at the next chance.
    disqualified: dict[str, int] = field(default_factory=dict)  # From which game on each label forfeits them all.
    failure_counts: dict[str, int] = field(default_factory=dict)  # Hangs and crashes so far.
    known_failures: tuple[Failure, ...] = ()  # Hangs and crashes already seen: the seat forfeits there.
    replaying: bool = False  # Keep every move, and tally nothing.
    audit_seconds: float = 0.0  # Time for audits, beyond their usual share.


@dataclass
class Outcome:
    batch: Batch  # As it was played in the end.
    rows: NDArray[Any] = field(default_factory=lambda: np.zeros(0, ROW))
    tallies: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 5), np.int64))
    moves: dict[int, bytes] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)  # Why each game was forfeited.
    failures: list[Failure] = field(default_factory=list)  # The first few of each strategy, in full.
    seconds: float = 0.0
    recorded: bool = False  # Some table keeps its games' moves.
    audited: int = 0  # Decisions of machine code that Python has made again.
    fatal: Failure | None = None

    @property
    def start(self) -> int:
        return self.batch.start

    @property
    def stop(self) -> int:
        return self.batch.start + len(self.rows)
