"""The memory that a worker shares with its parent, which reads it to detect a hang and to see whose move it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine.game_loop import Schedule
from rummysim.native.decorators import record

# What the worker is doing. There is no time limit on IDLE. VERIFYING is the test of machine code against Python,
# and REPEATING that of whether a strategy makes the same moves again.
IDLE, LOADING, PLAYING, VERIFYING, REPEATING = range(5)
THE_MOVER = -1
MOST_PROGRAMS = 12  # That a worker keeps running.


@record
class SharedState(Structure):
    activity: int
    running_entrant: int  # The entrant whose code runs, or THE_MOVER.
    in_batch: int
    heartbeat: int
    programs: Annotated[list[int], c_int64 * MOST_PROGRAMS]  # Their process ids, so that the parent can end them.
    play: Schedule

    def progress(self) -> tuple[int, ...]:
        """Changes whenever a strategy has answered."""
        hand = self.play.hand
        return self.activity, self.heartbeat, self.play.game, hand.number, hand.now.move_count, hand.phase

    def tick(self) -> None:
        """Shows progress for a move in a game that is replayed on the side."""
        self.heartbeat += 1

    @contextmanager
    def doing(self, activity: int, running_entrant: int = THE_MOVER) -> Iterator[None]:
        before = self.activity, self.running_entrant
        self.heartbeat += 1
        self.activity, self.running_entrant = activity, running_entrant
        try:
            yield
        finally:
            self.activity, self.running_entrant = before
