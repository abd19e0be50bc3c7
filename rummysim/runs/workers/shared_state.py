"""The memory that a worker shares with its parent, which reads it to detect a hang and to see whose move it is."""

import mmap
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import Structure, c_int64, sizeof
from typing import Annotated

from rummysim.engine.game_loop import Schedule
from rummysim.jit.decorators import record

# What the worker is doing. There is no time limit on IDLE. VERIFYING is the test of machine code against Python,
# and COMPILING the making of that code.
IDLE, LOADING, PLAYING, VERIFYING, COMPILING = range(5)
THE_MOVER = -1
# These are the kinds of message that a worker sends its parent.
RETURNED, RAISED, LOGGED, PROMPTED, EXCHANGED = range(5)


@record
class SharedState(Structure):
    activity: int
    running_entrant: int  # The entrant whose code runs, or THE_MOVER.
    in_batch: int
    heartbeat: int
    awaited: Annotated[list[int], c_int64 * 1]  # The process of a strategy for which it waits, or 0.
    overdue: int  # The activity in which the parent has ended that process.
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


def new_shared() -> str:
    """The name of new shared memory. On Windows it is no file, since one that is mapped cannot be deleted there."""
    if sys.platform == "win32":
        return f"rummysim-shared-{secrets.token_hex(16)}"
    descriptor, path = tempfile.mkstemp(prefix="rummysim-shared-")
    with os.fdopen(descriptor, "wb") as file:
        file.write(bytes(sizeof(SharedState)))
    return path


def open_shared(name: str) -> SharedState:
    if sys.platform == "win32":
        return SharedState.from_buffer(mmap.mmap(-1, sizeof(SharedState), tagname=name))
    with open(name, "r+b") as file:
        return SharedState.from_buffer(mmap.mmap(file.fileno(), 0))


def forget_shared(name: str) -> None:
    """Those that have opened it keep it."""
    with suppress(OSError):
        os.unlink(name)
