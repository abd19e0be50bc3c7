"""The memory that a worker shares with its watcher: what it is doing, and the whole state of play."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure

from rummysim.engine.games import Schedule
from rummysim.native.marks import record

# Only the last two are timed.
IDLE, LOADING, PLAYING = range(3)
THE_MOVER = -1


@record
class Desk(Structure):
    activity: int
    suspect: int  # The entrant whose code runs, or THE_MOVER.
    seated: int  # Whether a batch is in play.
    beat: int
    play: Schedule

    def progress(self) -> tuple[int, ...]:
        """Changes whenever a strategy has answered."""
        hand = self.play.hand
        return self.activity, self.beat, self.play.game, hand.number, hand.now.move_count, hand.phase

    @contextmanager
    def doing(self, activity: int, suspect: int = THE_MOVER) -> Iterator[None]:
        before = self.activity, self.suspect
        self.beat += 1
        self.activity, self.suspect = activity, suspect
        try:
            yield
        finally:
            self.activity, self.suspect = before
