"""Whoever runs users' strategies, as their processes need it."""

import ctypes
import logging
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rummysim.bots.failures import StrategyFailedError
from rummysim.sandbox.rights import Rights


class Supervisor:
    """This one sets no time limits and keeps no log."""

    def __init__(self) -> None:
        self.rights, self.move_timeout, self.logging = Rights(), 10.0, False
        self.waiting: Any = (ctypes.c_int64 * 1)()  # The process whose answer is awaited.
        self._noticed: set[str] = set()

    def take(self, job: Any) -> None:
        self.rights, self.move_timeout, self.logging = job.rights, job.move_timeout, job.log_protocol

    def loading(self) -> AbstractContextManager[None]:
        """Lasts while a strategy starts."""
        return nullcontext()

    def untimed(self) -> AbstractContextManager[None]:
        """Lasts for work that is not the strategy's."""
        return nullcontext()

    def hang(self) -> StrategyFailedError | None:
        """The failure, if a process has just been ended for taking too long."""
        return None

    def share_core(self, pid: int) -> None:
        """Keeps this process on one core with a host, or with 0 lets it go."""

    def show(self, printed: bytes) -> None:
        sys.stderr.write(printed.decode(errors="replace"))

    def prompt(self) -> str:
        """A line for the debugger."""
        return sys.stdin.readline()

    def log(self, label: str, direction: str, lines: bytes) -> None:
        pass

    def notice(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            logging.getLogger("rummysim").warning("%s", message)
