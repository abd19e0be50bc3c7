"""A `Batch` is a range of games for one worker. Its `Outcome` holds their results and any strategy's `Failure`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.counters import Row

Span = tuple[int, int]  # The first game, and the one after the last.
ROW = np.dtype(Row)
# `Failure.hand` has this value for a failure that is at no move, such as one on loading.
BEFORE_PLAY = -1
MoveTimes = tuple[int, float, float]  # The number of timed moves, their total seconds, and the longest one's seconds.


def add_times(total: dict[int, MoveTimes], more: Mapping[int, MoveTimes]) -> None:
    for entrant, (moves, seconds, longest) in more.items():
        before = total.get(entrant, (0, 0.0, 0.0))
        total[entrant] = before[0] + moves, before[1] + seconds, max(before[2], longest)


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
    move: int = 0  # How many moves the hand had before the failure.

    def headline(self) -> str:
        where = "" if self.game is None else f", in game {self.game}"
        cause, bracket, cure = self.reason.partition("). ")
        return f"{self.strategy} {cause}{bracket[:1]}{where}{bracket[1:]}{cure}"

    def in_full(self) -> str:
        return "\n\n".join(part.rstrip() for part in (self.headline() + ".", self.trace, self.position) if part)


class BatchFailedError(Exception):
    """This error ends a batch when a strategy fails."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


@dataclass(frozen=True)
class Batch:
    start: int
    stop: int
    seconds: float = math.inf  # After this long, the batch ends at the next `Plan.cut_after`.
    disqualified: dict[str, int] = field(default_factory=dict)  # By label, the game from which it always forfeits.
    failure_counts: dict[str, int] = field(default_factory=dict)  # Hangs and crashes before this batch, by label.
    known_failures: tuple[Failure, ...] = ()  # Hangs and crashes already seen: the seat forfeits there.
    replaying: bool = False  # Keep every move, and tally nothing.
    log_rooms: NDArray[np.int64] | None = None  # When replaying: by game, the room for its moves in `Outcome.log`.
    audit_seconds: float = 0.0  # Time for audits, beyond their usual share.


@dataclass
class Outcome:
    batch: Batch  # The batch as it was finally played.
    rows: NDArray[Any] = field(default_factory=lambda: np.zeros(0, ROW))
    tallies: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 5), np.int64))
    moves: dict[int, bytes] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)  # Why each game was forfeited.
    failures: list[Failure] = field(default_factory=list)  # The first few of each strategy, in full.
    seconds: float = 0.0
    log: tuple[NDArray[np.int64], ...] = ()  # With `log_rooms`: all the moves, and the index where each game ends.
    recorded: bool = False  # Some table keeps its games' moves.
    audited: int = 0  # How many decisions of machine code Python has checked.
    fatal: Failure | None = None
    move_times: dict[int, MoveTimes] = field(default_factory=dict)  # For each entrant that is not compiled.

    @property
    def start(self) -> int:
        return self.batch.start

    @property
    def stop(self) -> int:
        return self.batch.start + len(self.rows)


def joined(first: Outcome, second: Outcome) -> Outcome:
    """Joins two consecutive outcomes into one, with only the fields that are stored."""
    disqualified = {label: max(game, second.start) for label, game in second.batch.disqualified.items()}
    disqualified, known = disqualified | first.batch.disqualified, first.batch.known_failures
    times = dict(first.move_times)
    add_times(times, second.move_times)
    return Outcome(
        Batch(first.start, second.stop, disqualified=disqualified, known_failures=known + second.batch.known_failures),
        np.concatenate([first.rows, second.rows]),
        np.concatenate([first.tallies, second.tallies]),
        first.moves | second.moves,
        first.reasons | second.reasons,
        first.failures + second.failures,
        move_times=times,
    )
