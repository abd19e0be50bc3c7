"""The parent's side of a worker process: sends it calls, and reports a hang or a crash as a strategy's failure."""

import ctypes
import logging
import mmap
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from rummysim import limits
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import CRASH, HANG, LOAD, describe_position
from rummysim.bots.players import DECISION_IN
from rummysim.errors import RummysimError
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.plans.plan import Job
from rummysim.workers import main
from rummysim.workers.shared_state import IDLE, LOADING, THE_MOVER, VERIFYING, SharedState

T = TypeVar("T")
log = logging.getLogger("rummysim")

LEAST_LOADING_SECONDS = 5.0
_POLL_SECONDS = 0.05
_ATTEMPTS = 8
_FROM_OUTSIDE = {-getattr(signal, name, 15) for name in ("SIGKILL", "SIGTERM", "SIGHUP")}
# The worker gets its parent's sys.path, but after its own, so that a user's file cannot shadow a library.
_START = "import sys; sys.path += sys.argv[2:]; from rummysim.workers.main import main; main(sys.argv[1])"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class CapturedOutput:
    """What strategies print, up to a limit, until it is taken."""

    def __init__(self, echo: bool = False) -> None:
        self._echo, self._kept, self._room = echo, bytearray(), limits.LOG_MB * 2**20
        self._logged: set[str] = set()
        self._lock = threading.Lock()

    def add(self, text: bytes) -> None:
        if self._echo:
            print(text.decode(errors="replace"), end="", file=sys.stderr, flush=True)
        with self._lock:
            self._kept += text[: self._room]
            if 0 < self._room <= len(text):
                self._kept += f"\n[The log stops here, at its limit of {limits.LOG_MB} MB.]\n".encode()
            self._room = max(0, self._room - len(text))

    def log_once(self, level: int, message: str) -> None:
        """Logs a message only the first time, since every worker sends it."""
        with self._lock:
            is_new = message not in self._logged
            self._logged.add(message)
        if is_new:
            log.log(level, "%s", message)

    def take(self) -> bytes:
        with self._lock:
            taken, self._kept = bytes(self._kept), bytearray()
        return taken


class _StoppedError(Exception):
    """The worker hung or died."""


class _Subprocess:
    def __init__(self, output: CapturedOutput) -> None:
        descriptor, self._shared_path = tempfile.mkstemp(prefix="rummysim-shared-")
        with os.fdopen(descriptor, "r+b") as file:
            file.write(bytes(ctypes.sizeof(SharedState)))
            file.flush()
            self.shared = SharedState.from_buffer(mmap.mmap(file.fileno(), 0))
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, self._shared_path, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_ONE_THREAD | os.environ | {"PYTHONHASHSEED": "0"},
            start_new_session=True,  # Only the parent gets Ctrl-C, and the whole process group can be killed.
        )
        self.token, self._output = "", output
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self.child.stdout], daemon=True).start()
        self._drain = threading.Thread(target=self._collect, args=[self.child.stderr, output], daemon=True)
        self._drain.start()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.answers.put(pickle.load(pipe))

    @staticmethod
    def _collect(pipe: IO[bytes], output: CapturedOutput) -> None:
        with pipe:
            while text := os.read(pipe.fileno(), 65536):
                output.add(text)

    def send(self, message: Any) -> None:
        assert self.child.stdin
        with suppress(OSError, ValueError):  # A death shows when the answer is awaited.
            self.child.stdin.write(pickle.dumps(message))
            self.child.stdin.flush()

    def answer(self, timeout: float) -> Any:
        progress, still, polled = self.shared.progress(), 0.0, time.monotonic()
        while True:
            try:
                kind, content = self.answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A long gap between polls means that this process was stopped, not that the worker was.
                gap, polled = min(time.monotonic() - polled, 0.5), time.monotonic()
                before, progress = progress, self.shared.progress()
                still = still + gap if progress == before and self.shared.activity != IDLE else 0.0
                if self.child.poll() is not None or still > self.patience(timeout):
                    raise _StoppedError from None
                continue
            if kind == main.RETURNED:
                return content
            if kind == main.RAISED:
                raise content
            if kind == main.LOGGED:
                self._output.log_once(*content)
            else:
                self.send(sys.stdin.readline())

    def patience(self, timeout: float) -> float:
        return max(timeout, LEAST_LOADING_SECONDS) if self.shared.activity in (LOADING, VERIFYING) else timeout

    def end(self, gently: bool) -> None:
        assert self.child.stdin
        if gently:
            with suppress(OSError, subprocess.TimeoutExpired):
                self.child.stdin.close()
                self.child.wait(1)
        main.kill_process_tree(self.child.pid)
        self.child.wait()
        with suppress(OSError):
            self.child.stdin.close()
        self._drain.join(0.5)
        with suppress(OSError):
            os.unlink(self._shared_path)


def _death(status: int) -> str:
    with suppress(ValueError):
        return f"crashed its worker ({signal.Signals(-status).name})"
    return f"ended its worker with exit status {status}"


def _blame(shared: SharedState, kind: str, reason: str, job: Job) -> Failure:
    play, strategies = shared.play, job.plan.strategies
    if shared.running_entrant == THE_MOVER:
        hand = play.hand
        where = describe_position(hand), play.game, hand.seat, hand.number, hand.now.move_count
        return Failure(strategies[play.seated[hand.seat]].label, kind, reason, "", *where)
    if not shared.in_batch:
        loading = (LOAD, f"could not load: it {reason}")
        return Failure(
            strategies[shared.running_entrant].label, *(loading if shared.activity == LOADING else (kind, reason))
        )
    # Only a program that has stopped reading can hang on being told the result of the game before.
    game = play.game - (shared.activity != LOADING)
    return Failure(
        strategies[shared.running_entrant].label,
        kind,
        reason,
        game=game,
        seat=play.seated[:].index(shared.running_entrant),
    )


def _raise_if_miscompiled(shared: SharedState, status: int | None, job: Job) -> None:
    """Raises if the worker was lost while testing or running machine code, which is not the bot's fault."""
    play, strategies = shared.play, job.plan.strategies
    if shared.activity == VERIFYING:
        reason = "a move did not end while its machine code was tested against Python; look for an endless loop"
        raise MiscompiledError(reason, strategies[shared.running_entrant].source)
    in_play = shared.activity != IDLE and shared.running_entrant == THE_MOVER and play.hand.phase in DECISION_IN
    if in_play and status is not None and getattr(play.seating.seats[play.hand.seat], DECISION_IN[play.hand.phase]):
        strategy = strategies[play.seated[play.hand.seat]]
        if job.compiles(strategy) and not strategy.command:
            reason = f"its machine code {_death(status)}. The fault is rummysim's.\n{describe_position(play.hand)}"
            raise MiscompiledError(reason, strategy.source)


class WorkerProcess:
    """Owns one worker, started when it is first needed and again after it has been lost."""

    def __init__(self, output: CapturedOutput) -> None:
        self._output = output
        self._process: _Subprocess | None = None
        self._closed = False
        self._lock = threading.Lock()

    def _started(self) -> _Subprocess:
        with self._lock:
            if self._closed:
                raise RummysimError("The workers have been stopped.")
            try:
                self._process = self._process or _Subprocess(self._output)
            except OSError as error:
                raise RummysimError(f"Cannot start a worker: {error}. Try fewer --workers.") from None
            return self._process

    def call(self, job: Job, function: Callable[..., T], *arguments: Any) -> T:
        """`function(worker, *arguments)` in the worker. Raises BatchFailedError if a strategy hangs or kills it."""
        last_death = None
        for _ in range(_ATTEMPTS):
            process = self._started()
            process.send((function, arguments, job if process.token != job.token else None))
            process.token = job.token
            try:
                answer: T = process.answer(job.move_timeout)
                return answer
            except _StoppedError:
                status, shared = process.child.poll(), process.shared
                process.end(gently=False)
                self._process = None
            if status not in _FROM_OUTSIDE and not self._closed:
                _raise_if_miscompiled(shared, status, job)
            if status is None:
                reason = f"gave no answer within {process.patience(job.move_timeout):g} s"
                raise BatchFailedError(_blame(shared, HANG, reason, job))
            if shared.activity not in (IDLE, VERIFYING) and not self._closed:
                failure = _blame(shared, CRASH, _death(status), job)
                # A kill from outside is nobody's fault, unless it comes at the very same move again.
                if status not in _FROM_OUTSIDE or failure == last_death:
                    raise BatchFailedError(failure)
                last_death = failure
            if not self._closed:
                log.warning("A worker died (status %s). Its batch is being played again.", status)
        said = self._output.take().decode(errors="replace")[-2000:]
        raise RummysimError(f"Workers keep dying (status {status}). Is the machine out of memory?\n{said}".strip())

    def close(self, gently: bool = True) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process:
            process.end(gently)
