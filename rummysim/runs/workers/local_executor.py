"""An `Executor` plays batches. `LocalExecutor` does so in this process or in worker processes."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Protocol, TypeVar

from rummysim.runs.plans.batch import Batch, Outcome
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.captured_output import CapturedOutput
from rummysim.runs.workers.play_batch import get_ready
from rummysim.runs.workers.process import WorkerProcess
from rummysim.runs.workers.retry import play_with_retries
from rummysim.runs.workers.worker import Worker

T = TypeVar("T")

# Starting a pool takes about a third of this time.
_WORTH_A_POOL_SECONDS = 1.5


class Executor(Protocol):
    output: CapturedOutput

    def slots(self, job: Job) -> int:
        """Returns how many batches to keep submitted at once."""

    def prepare(self, job: Job, disqualified: frozenset[str], seconds: float) -> None:
        """Gets ready for a job that would take one worker about `seconds`."""

    def submit(self, job: Job, batch: Batch) -> "Future[Outcome]": ...

    def close(self, gently: bool) -> None: ...


_here = threading.local()


def call_here(job: Job, function: Callable[..., T], *arguments: Any) -> T:
    """Acts like `WorkerProcess.call` in this thread. Failures are not contained, so only bundled bots may run."""
    worker = _here.worker = getattr(_here, "worker", None) or Worker()
    if getattr(worker, "job", None) is not job:
        worker.take(job)
    return function(worker, *arguments)


class LocalExecutor:
    """A `LocalExecutor` gives a short compiled job one worker, which is this process if no bot needs watching."""

    def __init__(self, workers: int, echo: bool = False) -> None:
        self.output = CapturedOutput(echo)
        self._processes = [WorkerProcess(self.output) for _ in range(workers)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(workers, "rummysim-worker")
        self._pooled = False

    def _stays_here(self, job: Job) -> bool:
        return not (job.needs_watching or self._pooled)

    def slots(self, job: Job) -> int:
        return len(self._processes) if self._pooled or job.may_be_slow else 1

    def prepare(self, job: Job, disqualified: frozenset[str], seconds: float) -> None:
        self._pooled |= len(self._processes) > 1 and seconds > _WORTH_A_POOL_SECONDS
        if self._stays_here(job):
            call_here(job, get_ready, disqualified)
        else:
            ready = self._processes[-self.slots(job) :]
            # A failure here will recur in the first batch, which handles it.
            wait([self._threads.submit(process.call, job, get_ready, disqualified) for process in ready])

    def run(self, job: Job, task: Callable[..., T], *arguments: Any) -> "Future[T]":
        """Submits `task(call, job, *arguments)`, where `call` runs a function on a worker or in this process."""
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
