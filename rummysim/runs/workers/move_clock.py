"""This module times a strategy that has not answered, leaving out the time in which the machine did not run it."""

import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_LOOKS = 10  # How often the system's list of processes is read within one time limit.
_LEAST_SHARE = 0.02  # At least this share of runnable time counts, in case the system reports no processor time.


def _fields(path: Path) -> list[str]:
    """Returns the fields of a `stat` file in /proc, from the state on."""
    with suppress(OSError):
        return path.read_bytes().rpartition(b")")[2].decode().split()
    return []


def _activity(sessions: Collection[int]) -> tuple[set[str], float]:
    """Returns the states of the sessions' threads and their total processor time. Only Linux reports these."""
    if sys.platform != "linux":
        return set(), 0.0
    states, ticks = set(), 0
    with suppress(OSError):
        for pid in filter(str.isdecimal, os.listdir("/proc")):
            with suppress(OSError, IndexError, ValueError):
                if os.getsid(int(pid)) in sessions:
                    ticks += sum(map(int, _fields(Path("/proc", pid, "stat"))[11:15]))
                    states |= {state for task in Path("/proc", pid).glob("task/*/stat") for state in _fields(task)[:1]}
    return states, ticks / os.sysconf("SC_CLK_TCK") if states else 0.0


def is_stopped(pid: int) -> bool:
    return _fields(Path("/proc", str(pid), "stat"))[:1] in (["T"], ["t"])


class MoveClock:
    """A `MoveClock` times a move by watching sessions: the worker leads one, and so does each strategy's process."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.seconds = self.stopped_seconds = self._pending = 0.0
        self._used: float | None = None
        self._polled = time.monotonic()

    def advance(self, sessions: Collection[int], limit: float) -> None:
        # A long gap between polls means that this process was stopped, not that the worker was.
        now = time.monotonic()
        self._pending, self._polled = self._pending + min(now - self._polled, 0.5), now
        if self._pending < min(limit / _LOOKS, 1):
            return
        (states, used), gap, self._pending = _activity(sessions), self._pending, 0.0
        worked, self._used = 0.0 if self._used is None else min(max(used - self._used, 0), gap), used
        if "R" in states:
            self.seconds += max(worked, gap * _LEAST_SHARE)
        elif states & {"T", "t"}:
            self.seconds, self.stopped_seconds = self.seconds + worked, self.stopped_seconds + gap
        else:
            self.seconds += gap
