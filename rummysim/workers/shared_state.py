"""The memory that a worker shares with its watcher: what it is doing, and the whole state of play."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure

from rummysim.engine.game_loop import Schedule
from rummysim.native.decorators import record

# All but the first are timed. The last is the test of machine code against Python.
IDLE, LOADING, PLAYING, VERIFYING = range(4)
THE_MOVER = -1


@record
class SharedState(Structure):
    activity: int
    suspect: int  # The entrant whose code runs, or THE_MOVER.
    seated: int  # Whether a batch is in play.
    beat: int
    play: Schedule

    def progress(self) -> tuple[int, ...]:
        """Changes whenever a strategy has answered."""
        hand = self.play.hand
        return self.activity, self.beat, self.play.game, hand.number, hand.now.move_count, hand.phase

    def tick(self) -> None:
        """A move has been made away from the game in play."""
        self.beat += 1

    @contextmanager
    def doing(self, activity: int, suspect: int = THE_MOVER) -> Iterator[None]:
        before = self.activity, self.suspect
        self.beat += 1
        self.activity, self.suspect = activity, suspect
        try:
            yield
        finally:
            self.activity, self.suspect = before
