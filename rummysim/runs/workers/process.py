"""This module is the parent's side of a worker. It sends calls, and reports a hang or crash as a strategy's failure."""

import errno
import logging
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.failures import CRASH, HANG, LOAD, describe_position
from rummysim.bots.programs.process import GRACE_SECONDS
from rummysim.common.errors import RummysimError
from rummysim.common.files import cure_for_no_room
from rummysim.engine.game_loop import START_GAME
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.captured_output import CapturedOutput
from rummysim.runs.workers.move_clock import MoveClock, is_stopped
from rummysim.runs.workers.shared_state import (
    COMPILING,
    EXCHANGED,
    IDLE,
    LOADING,
    LOGGED,
    PLAYING,
    RAISED,
    RETURNED,
    THE_MOVER,
    VERIFYING,
    SharedState,
    forget_shared,
    new_shared,
    open_shared,
)
from rummysim.runs.workers.supervision import patience, too_late
from rummysim.sandbox.launcher import Launch
from rummysim.sandbox.process_tree import crash_name, kill_tree, may_be_a_kill
from rummysim.sandbox.processes import CAN_FORK, WORKERS_MAIN, LauncherLostError, Process, bare_environment
from rummysim.sandbox.runtimes import environment

T = TypeVar("T")
log = logging.getLogger("rummysim")

_LONGEST_STOP_SECONDS = 60.0  # A worker that someone has suspended is replaced after this long.
_USUAL_TURNS, _USUAL_POINTS = 25, 10  # A hand's typical turns, and the points that it adds to the leader's score.
_POLL_SECONDS = 0.05
_ATTEMPTS = 8


class _StoppedError(Exception):
    """This error means that the worker has been ended. Its argument is the exit status, or None after a hang."""


class SampleEndedError(RummysimError):
    """This error ends a job after its `sample_seconds`. Its argument is the games played, with a guessed fraction."""


def _games_so_far(shared: SharedState) -> float:
    hand = shared.play.hand
    hands = hand.number + min((hand.now.turn + 0.5) / _USUAL_TURNS, 0.9)
    points = max(hand.scores[: hand.rules.players]) if hand.number else hands * _USUAL_POINTS
    return shared.play.row_count + min(max(hands / hand.rules.max_hands, points / hand.rules.target), 1.0)


def _surroundings() -> tuple[dict[str, str], list[str]]:
    """Returns the environment variables and the module search path for a worker."""
    cache = {"RUMMYSIM_CACHE": bare_environment()["RUMMYSIM_CACHE"]}
    return environment() | cache, list(map(os.path.abspath, sys.path))


class _Subprocess:
    def __init__(self, output: CapturedOutput) -> None:
        self._shared_name, variables = new_shared(), bare_environment() if CAN_FORK else environment()
        self.shared = open_shared(self._shared_name)
        launch = Launch(os.getcwd(), variables, (), None, WORKERS_MAIN, self._shared_name, False)
        self.child = Process(launch, output.add)
        self.token, self._output = "", output
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        pipe = os.fdopen(os.dup(self.child.output.fileno()), "rb")
        threading.Thread(target=self._listen, args=[pipe], daemon=True).start()
        self.send(_surroundings())

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.answers.put(pickle.load(pipe))

    def send(self, message: Any) -> None:
        self.child.write(memoryview(pickle.dumps(message)))  # A dead worker is noticed later, in `answer`.

    def answer(self, job: Job) -> Any:
        progress, clock, sampled = self.shared.progress(), MoveClock(), 0.0
        while True:
            try:
                kind, content = self.answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                before, progress = progress, self.shared.progress()
                if progress != before or self.shared.activity == IDLE:
                    clock.reset()
                self._watch(clock, patience(job, self.shared.activity))
                sampled += _POLL_SECONDS * (self.shared.activity == PLAYING)
                if sampled > job.sample_seconds > 0:
                    raise SampleEndedError(_games_so_far(self.shared)) from None
                continue
            if kind == RETURNED:
                return content
            if kind == RAISED:
                raise content
            if kind == LOGGED:
                self._output.log_once(*content)
            elif kind == EXCHANGED:
                self._output.add_protocol(content)
            else:
                self.send(sys.stdin.readline())

    def _watch(self, clock: MoveClock, limit: float) -> None:
        """Kills a strategy's process that is late. Ends the whole worker, and raises, if machine code is late."""
        shared, awaited = self.shared, self.shared.awaited[0]
        clock.advance({awaited, self.child.pid} - {0}, limit)
        is_late = clock.seconds > limit or clock.stopped_seconds > _LONGEST_STOP_SECONDS
        is_awaited = awaited and shared.overdue == IDLE and shared.activity != VERIFYING
        if is_late and is_awaited and not is_stopped(self.child.pid):
            shared.overdue = shared.activity
            kill_tree(awaited)
            clock.reset()
        elif clock.stopped_seconds > _LONGEST_STOP_SECONDS or self.child.has_ended():
            self.end(gently=False)
            raise _StoppedError(self.child.status)
        elif is_late:
            self.end(gently=False)
            raise _StoppedError(None)

    def end(self, gently: bool) -> None:
        with suppress(LauncherLostError):
            # The worker's own launcher holds the output open until all the worker's strategies have ended.
            self.child.end(time.monotonic() + (2 + GRACE_SECONDS) * gently, output_seconds=5)
        forget_shared(self._shared_name)


def _death(status: int) -> str:
    if name := crash_name(status):
        return f"crashed its worker ({name})"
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
    game = play.game - (play.stage == START_GAME)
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
    if shared.activity in (VERIFYING, COMPILING):
        reason = "a move did not end while its machine code was tested against Python; look for an endless loop"
        reason = reason if shared.activity == VERIFYING else "the compiler did not finish; make the bot smaller"
        raise MiscompiledError(reason, strategies[shared.running_entrant].source)
    asked = job.plan.game.asked_in.get(play.hand.phase, "")
    in_play = shared.activity != IDLE and shared.running_entrant == THE_MOVER and asked and not shared.awaited[0]
    if in_play and status is not None and getattr(play.seating.seats[play.hand.seat], asked):
        strategy = strategies[play.seated[play.hand.seat]]
        if job.compiles(strategy) and not strategy.command:
            reason = f"its machine code {_death(status)}. The fault is rummysim's.\n{describe_position(play.hand)}"
            raise MiscompiledError(reason, strategy.source)


class WorkerProcess:
    """A `WorkerProcess` owns one worker, which it starts when first needed and again after the worker is lost."""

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
                with suppress(LauncherLostError):  # The launcher may have been killed while it was idle.
                    self._process = self._process or _Subprocess(self._output)
                self._process = self._process or _Subprocess(self._output)
            except OSError as error:
                full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.ENOENT)
                cure = "Free some space for temporary files, or set TMPDIR." if full else cure_for_no_room(error)
                raise RummysimError(f"Cannot start a worker: {error}. {cure or 'Try fewer --workers.'}") from None
            return self._process

    def call(self, job: Job, function: Callable[..., T], *arguments: Any) -> T:
        """Runs `function(worker, *arguments)` in the worker. Raises BatchFailedError if a strategy hangs or crashes."""
        last_death = None
        for _ in range(_ATTEMPTS):
            process = self._started()
            process.send((function, arguments, job if process.token != job.token else None))
            process.token = job.token
            try:
                answer: T = process.answer(job)
                return answer
            except SampleEndedError:
                process.end(gently=False)
                self._process = None
                raise
            except _StoppedError as stopped:
                (status,), shared, self._process = stopped.args, process.shared, None
            if not may_be_a_kill(status) and not self._closed:
                _raise_if_miscompiled(shared, status, job)
            if status is None:
                raise BatchFailedError(_blame(shared, HANG, too_late(job, shared.activity), job))
            if shared.activity not in (IDLE, VERIFYING, COMPILING) and not self._closed:
                failure = _blame(shared, CRASH, _death(status), job)
                # A kill from outside is nobody's fault, unless it comes at the very same move again.
                if not may_be_a_kill(status) or failure == last_death:
                    raise BatchFailedError(failure)
                last_death = failure
            if not self._closed:
                log.warning("A worker died (status %s). Its batch is being played again.", status)
        said = self._output.take().decode(errors="replace")[-2000:]
        raise RummysimError(f"Workers keep dying (status {status}). Is the machine out of memory?\n{said}".strip())

    def begin_closing(self) -> None:
        """Lets the worker's programs start to end, so that all workers wait for their programs at once."""
        with self._lock:
            self._closed, process = True, self._process
        if process:
            process.child.input.close()

    def close(self, gently: bool = True) -> None:
        with self._lock:
            self._closed, process = True, self._process
        if process:
            process.end(gently)
