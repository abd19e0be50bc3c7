"""Where batches are played: in this process, on a pool of watched workers, or (see cluster.py) far away."""

import math
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from rummysim.runs.batches import Batch, Outcome
from rummysim.runs.containment import play_contained
from rummysim.runs.plan import Job
from rummysim.runs.session import get_ready
from rummysim.runs.watcher import Printed, Watcher
from rummysim.runs.workshop import Workshop

T = TypeVar("T")

# Starting a pool takes about a third of this.
_WORTH_A_POOL_SECONDS = 1.5


class Executor(Protocol):
    printed: Printed

    def slots(self, job: Job) -> int:
        """How many batches to keep in flight."""

    def prepare(self, job: Job, barred: frozenset[str], seconds: float) -> None:
        """Gets ready for a job that would take one worker about `seconds`."""

    def submit(self, job: Job, batch: Batch) -> "Future[Outcome]": ...

    def close(self, gently: bool) -> None: ...


def _cpu_quota(root: Path) -> float:
    """The cores that a container may use, from version 2 or version 1 of cgroups."""
    quotas = [math.inf]
    folders = [root]
    with suppress(OSError):
        own = Path("/proc/self/cgroup").read_text().strip().rpartition("0::/")[2]
        folders += [root / part for part in (Path(own), *Path(own).parents)]
    for folder in folders:
        with suppress(OSError, ValueError):
            allowed, period = (folder / "cpu.max").read_text().split()
            quotas.append(int(allowed) / int(period))
    with suppress(OSError, ValueError):
        allowed, period = ((root / "cpu" / f"cpu.cfs_{name}_us").read_text() for name in ("quota", "period"))
        quotas.append(int(allowed) / int(period))
    return min(quota for quota in quotas if quota > 0)


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, _cpu_quota(cgroups)))


_here = threading.local()


def call_here(job: Job, function: Callable[..., T], *arguments: Any) -> T:
    """Like a watcher's call, but in this thread: for bundled strategies only, as nothing contains a failure."""
    workshop = _here.workshop = getattr(_here, "workshop", None) or Workshop()
    if workshop.job is not job:
        workshop.take(job)
    return function(workshop, *arguments)


class LocalExecutor:
    """Bundled strategies play in this process until a job proves long enough for a pool. Others never do."""

    def __init__(self, workers: int, echo: bool = False) -> None:
        self.printed = Printed(echo)
        self._watchers = [Watcher(self.printed) for _ in range(workers)]
        self._idle: queue.LifoQueue[Watcher] = queue.LifoQueue()
        for watcher in self._watchers:
            self._idle.put(watcher)
        self._threads = ThreadPoolExecutor(workers, "rummysim-watcher")
        self._pooled = False

    def _stays_here(self, job: Job) -> bool:
        return job.trusted and not self._pooled

    def slots(self, job: Job) -> int:
        return 1 if self._stays_here(job) else len(self._watchers)

    def prepare(self, job: Job, barred: frozenset[str], seconds: float) -> None:
        self._pooled |= len(self._watchers) > 1 and seconds > _WORTH_A_POOL_SECONDS
        if self._stays_here(job):
            call_here(job, get_ready, barred)
        else:
            # A failure here will recur in the first batch, which knows what to do about it.
            wait([self._threads.submit(watcher.call, job, get_ready, barred) for watcher in self._watchers])

    def run(self, job: Job, task: Callable[..., T], *arguments: Any) -> "Future[T]":
        """`task(call, job, *arguments)`, with the `call` of whatever is to do the work."""
        if not self._stays_here(job):
            return self._threads.submit(self._on_a_worker, job, task, *arguments)
        done: Future[T] = Future()
        done.set_result(task(call_here, job, *arguments))
        return done

    def _on_a_worker(self, job: Job, task: Callable[..., T], *arguments: Any) -> T:
        watcher = self._idle.get()
        try:
            return task(watcher.call, job, *arguments)
        finally:
            self._idle.put(watcher)

    def submit(self, job: Job, batch: Batch) -> "Future[Outcome]":
        return self.run(job, play_contained, batch)

    def close(self, gently: bool) -> None:
        for watcher in self._watchers:
            watcher.close(gently)
        self._threads.shutdown(cancel_futures=True)
