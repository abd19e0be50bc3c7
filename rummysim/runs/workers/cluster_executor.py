"""`ClusterExecutor` plays batches on dask.distributed. Each dask thread runs one worker process."""

import functools
import logging
import secrets
import threading
import time
import warnings
from asyncio import CancelledError
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rummysim.common.errors import InputError, RummysimError, quoted
from rummysim.common.version import VERSION
from rummysim.jit.object_cache import source_digest
from rummysim.runs.plans.batch import Batch, Outcome
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.captured_output import CapturedOutput
from rummysim.runs.workers.process import WorkerProcess
from rummysim.runs.workers.retry import play_with_retries

log = logging.getLogger("rummysim")

_SHARED_WITH_WORKERS = ("jit", "sandbox", "engine", "games", "bot_api", "bots", "records", "runs")
_CONNECT_SECONDS = 10
# A client may disconnect without notice, so idle workers and their programs are ended after this long.
_IDLE_SECONDS = 120

_lock = threading.Lock()
_idle: dict[str, list[tuple[WorkerProcess, CapturedOutput, threading.Timer]]] = {}
_busy: dict[str, set[WorkerProcess]] = {}


@functools.cache
def build_id() -> str:
    package = Path(__file__).parents[2]
    return f"{VERSION} ({source_digest(*(package / name for name in _SHARED_WITH_WORKERS))[:8]})"


def _installed_build() -> str:
    return build_id()


def _first_line(error: BaseException) -> str:
    return (str(error).strip().split("\n")[0] or type(error).__name__).rstrip(".")


def _mismatch(where: str, theirs: str, ours: str) -> RummysimError:
    return RummysimError(f"{where} has rummysim {theirs}, and this machine {ours}. Install the same on all.")


def _expire(client: str, process: WorkerProcess) -> None:
    with _lock:
        resting = _idle.get(client, [])
        found = [entry for entry in resting if entry[0] is process]
        _idle[client] = [entry for entry in resting if entry[0] is not process]
    if found:
        process.close()


def _play(client: str, build: str, job: Job, batch: Batch) -> tuple[Outcome, bytes, bytes]:
    if build != build_id():
        raise _mismatch("A worker of the cluster", build_id(), build)
    with _lock:
        if _idle.get(client):
            process, output, timer = _idle[client].pop()
            timer.cancel()
        else:
            output = CapturedOutput()
            process = WorkerProcess(output)
        _busy.setdefault(client, set()).add(process)
    try:
        return play_with_retries(process.call, job, batch), output.take(), output.take_protocol()
    finally:
        timer = threading.Timer(_IDLE_SECONDS, _expire, [client, process])
        timer.daemon = True
        with _lock:
            _busy.get(client, set()).discard(process)
            _idle.setdefault(client, []).append((process, output, timer))
            timer.start()


def _close_all(client: str) -> None:
    with _lock:
        resting, working = _idle.pop(client, []), _busy.pop(client, set())
    for process, _, timer in resting:
        timer.cancel()
        process.close()
    for process in working:
        process.close(gently=False)


def _itself(job: Job) -> Job:
    return job


class ClusterExecutor:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--cluster needs dask. Install rummysim with its extra, as in pip install '.[cluster]'."
            ) from None
        self._client = distributed.Client.__new__(distributed.Client)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
                self._client.__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # dask has no error of its own for this.
            self._client.status = "closed"  # Otherwise its finaliser waits for a connection that it never had.
            raise InputError(
                f"Cannot reach a dask scheduler at {quoted(address)}: {_first_line(error)}. Start one with "
                "`dask scheduler`. One that uses TLS needs a tls:// address, and certificates in dask's configuration."
            ) from None
        self.output = CapturedOutput()
        self._name = secrets.token_hex(8)
        self._sent: tuple[str, Any] = ("", None)
        self._threads, self._counted = 0, 0.0
        try:
            self._check_versions()
        except BaseException:
            self._client.close()
            raise

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError("the connection has closed")
            yield
        except RummysimError:
            raise
        except (Exception, CancelledError) as error:
            raise RummysimError(f"The cluster's scheduler was lost: {_first_line(error)}.") from None

    def _check_versions(self) -> None:
        """Raises if a machine's versions differ. Python is checked first: code sent to another Python can crash it."""
        with self._calling():
            found = self._client.get_versions(packages=["rummysim"])
        for where, versions in {"The scheduler": found["scheduler"], **found["workers"]}.items():
            theirs, ours = (".".join(v["host"]["python"].split(".")[:2]) for v in (versions, found["client"]))
            if theirs != ours:
                raise RummysimError(f"{where} has Python {theirs}, and this machine {ours}. Install the same on all.")
            if (version := versions["packages"].get("rummysim")) != VERSION:
                raise _mismatch(where, version or "not installed", VERSION)
        with self._calling():
            builds = self._client.run(_installed_build, on_error="ignore")
            builds["The scheduler"] = self._client.run_on_scheduler(_installed_build)
        for where, build in builds.items():
            if build != build_id():
                raise _mismatch(where, build, build_id())
        if len(builds) == 1:
            log.warning("The cluster has no workers yet. Waiting for one to join.")

    def slots(self, job: Job) -> int:
        if time.monotonic() - self._counted > 1:
            with self._calling():
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        # Spare batches wait at the workers, so that none idles while a result travels.
        return max(1, 2 * self._threads)

    def prepare(self, job: Job, disqualified: frozenset[str], seconds: float) -> None:
        """Does nothing: workers may join at any time, so each loads the job with its first batch."""

    def submit(self, job: Job, batch: Batch) -> "Future[Outcome]":
        with self._calling():
            if self._sent[0] != job.token:
                # The job goes as a task, not as scattered data, so that dask can remake it if its worker leaves.
                self._sent = job.token, self._client.submit(_itself, job, pure=False)
            remote = self._client.submit(_play, self._name, build_id(), self._sent[1], batch, pure=False)
        local: Future[Outcome] = Future()

        def deliver(done: Any) -> None:
            try:
                outcome, text, protocol = remote.result()
                self.output.add_protocol(protocol)
                self.output.add(text)
                local.set_result(outcome)
            except RummysimError as error:
                local.set_exception(error)
            except BaseException as error:
                local.set_exception(RummysimError(f"The cluster failed: {_first_line(error)}."))

        remote.add_done_callback(deliver)
        return local

    def close(self, gently: bool) -> None:
        with suppress(Exception):
            self._client.run(_close_all, self._name, on_error="ignore", callback_timeout=1)
        with suppress(Exception):
            self._client.close(timeout=1)
