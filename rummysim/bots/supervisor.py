"""A `Supervisor` gives the processes of users' strategies their rights, time limits and output."""

import ctypes
import logging
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rummysim.bots.failures import StrategyFailedError
from rummysim.sandbox.rights import Rights


class Supervisor:
    """This base supervisor enforces no time limits and keeps no protocol log."""

    def __init__(self) -> None:
        self.rights, self.move_timeout, self.logging = Rights(), 10.0, False
        self.waiting: Any = (ctypes.c_int64 * 1)()  # The process whose answer is awaited.
        self._noticed: set[str] = set()

    def take(self, job: Any) -> None:
        self.rights, self.move_timeout, self.logging = job.rights, job.move_timeout, job.log_protocol

    def loading(self) -> AbstractContextManager[None]:
        """Returns a context that marks the time in which a strategy starts."""
        return nullcontext()

    def untimed(self) -> AbstractContextManager[None]:
        """Returns a context for work that is not charged to the strategy."""
        return nullcontext()

    def hang(self) -> StrategyFailedError | None:
        """Returns the failure if a process has just been ended for taking too long, or else None."""
        return None

    def share_core(self, pid: int) -> None:
        """Pins this process and the host `pid` to one core. A `pid` of 0 unpins this process."""

    def show(self, printed: bytes) -> None:
        sys.stderr.write(printed.decode(errors="replace"))

    def prompt(self) -> str:
        """Reads a line that the user types for the debugger."""
        return sys.stdin.readline()

    def log(self, label: str, direction: str, lines: bytes) -> None:
        pass

    def notice(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            logging.getLogger("rummysim").warning("%s", message)
