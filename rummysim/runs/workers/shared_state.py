"""A worker shares a `SharedState` with its parent, which reads it to detect a hang and to see whose move it is."""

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

# These are a worker's activities. IDLE has no time limit. VERIFYING is the test of machine code against Python,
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
    awaited: Annotated[list[int], c_int64 * 1]  # The pid of the strategy that the worker waits for, or 0.
    overdue: int  # The activity during which the parent killed the awaited process, or IDLE.
    play: Schedule

    def progress(self) -> tuple[int, ...]:
        """Returns a value that changes whenever a strategy has answered."""
        hand = self.play.hand
        return self.activity, self.heartbeat, self.play.game, hand.number, hand.now.move_count, hand.phase

    def tick(self) -> None:
        """Signals progress to the parent for a move that is replayed outside the batch's own game."""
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
    """Creates shared memory and returns its name. Windows cannot delete a mapped file, so no file is used there."""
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
    """Deletes the name of shared memory. Processes that have opened the memory keep it."""
    with suppress(OSError):
        os.unlink(name)
