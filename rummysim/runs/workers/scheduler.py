"""This module cuts the remaining games into batches that are sized by time, and keeps an executor busy with them."""

import heapq
import time
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from rummysim.runs.plans.batch import Batch, Outcome, Span
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.disqualification import Disqualifications
from rummysim.runs.workers.local_executor import Executor

MOST_GAMES = 100_000  # The largest batch, which bounds the memory of every process.
MOST_RECORDED_GAMES = 8_000
_MOST_LOGGED_GAMES = 200
_FIRST_SECONDS = 0.25
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.5, 300.0
# Batches last this share of the time played so far: an interruption loses little, and files grow slowly.
_SHARE_OF_ELAPSED = 1 / 30


class Scheduler:
    """A `Scheduler` feeds batches to an executor. It may serve several jobs in turn, and remembers their speed."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.disqualifications = Disqualifications()
        self.seconds = 0.0  # The time in play, without start-up and compiling.
        self._games_per_second = 0.0  # The speed of one worker.
        self._most_games = MOST_RECORDED_GAMES
        self._since = 0.0

    def start_clock(self) -> None:
        self._since = time.perf_counter()

    def clock(self) -> float:
        """Returns `seconds`, after bringing it up to date if a job is in play."""
        if self._since:
            now = time.perf_counter()
            self.seconds, self._since = self.seconds + now - self._since, now
        return self.seconds

    def _prepare(self, job: Job, games: int) -> None:
        self.clock()
        seconds = games / self._games_per_second if self._games_per_second else 0.0
        absent = frozenset(label for label, game in self.disqualifications.since.items() if not game)
        self.executor.prepare(job, absent, seconds)
        self.start_clock()

    def _next_batch(self, job: Job, free: list[Span], slots: int, in_order: bool) -> Batch:
        """Returns the next batch, and takes its games off the heap of free spans."""
        left = sum(stop - start for start, stop in free)
        start, stop = heapq.heappop(free)
        while free and free[0][0] == stop:
            stop = heapq.heappop(free)[1]
        seconds = min(max(self.clock() * _SHARE_OF_ELAPSED, _SHORTEST_SECONDS), _LONGEST_SECONDS)
        if rate := self._games_per_second:
            # Batches shrink towards the end, so that all workers finish together.
            size = min(rate * seconds, max(left / slots, min(rate * 0.02, left)) if slots > 1 else left)
            seconds *= 3
        else:
            size, seconds = left / slots, _FIRST_SECONDS
        size = min(size, self._most_games, max(200, start) if in_order else size)
        size = min(size, _MOST_LOGGED_GAMES) if job.log_protocol else size
        end = min(stop, job.plan.stage(start).stop, job.plan.cut_after(start + max(int(size) - 1, 0)))
        if end < stop:
            heapq.heappush(free, (end, stop))
        return self.disqualifications.informed(Batch(start, end, seconds))

    def _update_estimates(self, outcome: Outcome) -> None:
        if len(outcome.rows):
            rate = len(outcome.rows) / max(outcome.seconds, 1e-6)
            self._games_per_second = (rate + (self._games_per_second or rate)) / 2
            self._most_games = MOST_RECORDED_GAMES if outcome.recorded else MOST_GAMES

    def play(self, job: Job, spans: Iterable[Span], *, in_order: bool = False, more: int = 0) -> Generator[Outcome]:
        """Yields outcomes that cover the spans, unless one is fatal. `more` games will follow in later jobs.

        With `in_order`, outcomes come by game number and little is played ahead, for a caller that may stop early.
        """
        free = sorted(span for span in spans if span[0] < span[1])
        running: dict[Future[Outcome], Batch] = {}
        finished: list[Outcome] = []
        # Whether a game counts can depend on hangs and crashes in any game before it.
        ordered = in_order or (job.on_error == "forfeit" and job.needs_watching)

        def refill(slots: int) -> None:
            while free and len(running) < slots:
                batch = self._next_batch(job, free, slots, in_order)
                running[self.executor.submit(job, batch)] = batch

        def is_next(outcome: Outcome) -> bool:
            awaited = [batch.start for batch in running.values()] + [span[0] for span in free[:1]]
            return not ordered or min(awaited, default=outcome.start) >= outcome.start

        if not free:
            return
        try:
            self._prepare(job, sum(stop - start for start, stop in free) + more)
            while free or running:
                refill(slots := self.executor.slots(job))
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    batch, outcome = running.pop(future), future.result()
                    self._update_estimates(outcome)
                    if outcome.stop < batch.stop:
                        heapq.heappush(free, (outcome.stop, batch.stop))
                    finished.append(outcome)
                    if slots == 1 and free and not job.may_be_slow:
                        self._prepare(job, sum(stop - start for start, stop in free) + more)
                ready = []
                finished.sort(key=lambda done: (done.fatal is not None and not in_order, done.start))
                while finished and is_next(finished[0]):
                    if self.disqualifications.accept(outcome := finished.pop(0), job.plan):
                        ready.append(outcome)
                    else:
                        heapq.heappush(free, (outcome.start, outcome.stop))
                if slots > 1 and not any(done.fatal for done in (*ready, *finished)):
                    refill(slots)  # Refill before the caller stores anything, so that no worker waits for the disk.
                for outcome in ready:
                    yield outcome
                    if outcome.fatal:
                        return
        finally:
            self.clock()
            self._since = 0.0
