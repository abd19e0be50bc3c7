"""A `WatchedSupervisor` lets a worker's parent time the processes of strategies."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from rummysim.bots.failures import HANG, NO_ANSWER, StrategyFailedError
from rummysim.bots.supervisor import Supervisor
from rummysim.engine.game_loop import START_GAME
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.shared_state import COMPILING, IDLE, LOADING, VERIFYING, SharedState

_LEAST_TEST_SECONDS, _COMPILE_SECONDS = 5.0, 300.0


def patience(job: Job, activity: int) -> float:
    tests = max(job.move_timeout, _LEAST_TEST_SECONDS)
    return {LOADING: job.load_timeout, VERIFYING: tests, COMPILING: _COMPILE_SECONDS}.get(activity, job.move_timeout)


def too_late(job: Job, activity: int) -> str:
    return f"{NO_ANSWER} {patience(job, activity):g} s" + " of starting (--load-timeout allows more)" * (
        activity == LOADING
    )


class WatchedSupervisor(Supervisor):
    def __init__(self, shared: SharedState, prompt: Callable[[], str], send_log: Callable[[bytes], None]) -> None:
        super().__init__()
        self._shared, self._prompt, self._send_log, self.waiting = shared, prompt, send_log, shared.awaited
        self._cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
        self._current_core = ctypes.CDLL(None).sched_getcpu if len(self._cores) > 1 else None

    def take(self, job: Job) -> None:
        super().take(job)
        self._job = job

    def loading(self) -> AbstractContextManager[None]:
        return self._shared.doing(LOADING, self._shared.running_entrant)

    def untimed(self) -> AbstractContextManager[None]:
        return self._shared.doing(IDLE, self._shared.running_entrant)

    def hang(self) -> StrategyFailedError | None:
        activity, self._shared.overdue = self._shared.overdue, IDLE
        return None if activity == IDLE else StrategyFailedError(HANG, too_late(self._job, activity))

    def share_core(self, pid: int) -> None:
        """Pins the worker and a host to one core, where a round trip is several times as quick. A pid of 0 unpins."""
        if self._current_core:
            cores = {self._current_core()} if pid else self._cores
            with suppress(OSError):
                for process in {0, pid}:
                    os.sched_setaffinity(process, cores)

    def show(self, printed: bytes) -> None:
        sys.stderr.buffer.write(printed)

    def prompt(self) -> str:
        with self.untimed():
            return self._prompt()

    def log(self, label: str, direction: str, lines: bytes) -> None:
        play = self._shared.play
        game = play.game - (play.stage == START_GAME)  # A result is sent after its game has been counted.
        start = f"game {game} {label} {direction} ".encode(errors="replace")
        self._send_log(b"".join(start + line + b"\n" for line in lines.splitlines()))
