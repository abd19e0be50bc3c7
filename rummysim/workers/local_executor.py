"""The interface of an executor, and the local one: it plays batches in this process or in worker processes."""

import math
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from rummysim.plans.batch import Batch, Outcome
from rummysim.plans.plan import Job
from rummysim.workers.captured_output import CapturedOutput
from rummysim.workers.play_batch import get_ready
from rummysim.workers.process import WorkerProcess
from rummysim.workers.retry import play_with_retries
from rummysim.workers.worker import Worker

T = TypeVar("T")

# Starting a pool takes about a third of this.
_WORTH_A_POOL_SECONDS = 1.5


class Executor(Protocol):
    output: CapturedOutput

    def slots(self, job: Job) -> int:
        """How many batches to keep in flight."""

    def prepare(self, job: Job, disqualified: frozenset[str], seconds: float) -> None:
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
    """Like `WorkerProcess.call`, but in this thread: for bundled strategies only, as nothing contains a failure."""
    worker = _here.worker = getattr(_here, "worker", None) or Worker()
    if getattr(worker, "job", None) is not job:
        worker.take(job)
    return function(worker, *arguments)


class LocalExecutor:
    """A short job of bundled strategies plays in this process. All others play in worker processes."""

    def __init__(self, workers: int, echo: bool = False) -> None:
        self.output = CapturedOutput(echo)
        self._processes = [WorkerProcess(self.output) for _ in range(workers)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(workers, "rummysim-worker")
        self._pooled = False

    def _stays_here(self, job: Job) -> bool:
        return job.trusted and not self._pooled

    def slots(self, job: Job) -> int:
        return 1 if self._stays_here(job) else len(self._processes)

    def prepare(self, job: Job, disqualified: frozenset[str], seconds: float) -> None:
        self._pooled |= len(self._processes) > 1 and seconds > _WORTH_A_POOL_SECONDS
        if self._stays_here(job):
            call_here(job, get_ready, disqualified)
        else:
            # A failure here will recur in the first batch, which knows what to do about it.
            wait([self._threads.submit(process.call, job, get_ready, disqualified) for process in self._processes])

    def run(self, job: Job, task: Callable[..., T], *arguments: Any) -> "Future[T]":
        """`task(call, job, *arguments)`, with the `call` of whatever is to do the work."""
        if not self._stays_here(job):
            return self._threads.submit(self._on_a_worker, job, task, *arguments)
        done: Future[T] = Future()
        done.set_result(task(call_here, job, *arguments))
        return done

    def _on_a_worker(self, job: Job, task: Callable[..., T], *arguments: Any) -> T:
        process = self._idle.get()
        try:
            return task(process.call, job, *arguments)
        finally:
            self._idle.put(process)

    def submit(self, job: Job, batch: Batch) -> "Future[Outcome]":
        return self.run(job, play_with_retries, batch)

    def close(self, gently: bool) -> None:
        for process in self._processes if gently else ():
            process.begin_closing()
        for process in self._processes:
            process.close(gently)
        self._threads.shutdown(cancel_futures=True)
