"""A `Runner` stores what a pool plays, logs the failures, and ends the run on a fatal failure."""

from collections.abc import Iterable

from rummysim.bots.failures import EXIT, LOAD
from rummysim.common.errors import StrategyError
from rummysim.common.shell import command_line
from rummysim.runs.plans.batch import Failure, Outcome, Span
from rummysim.runs.progress import showing_progress
from rummysim.runs.store.folder import FAILURES_LOG, OUTPUT_LOG, PROTOCOL_LOG, Contents, RunFolder
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.disqualification import Disqualifications

_LAST_BYTES, _LAST_LINES = 2000, 8


class Runner:
    """A `Runner` plays games into a run folder. The caller must hold the folder's lock."""

    def __init__(self, pool: WorkerPool, folder: RunFolder, *, temporary: bool = False) -> None:
        self.pool, self.folder, self.scheduler, self.temporary = pool, folder, pool.connect(), temporary
        self._last_printed = b""

    def start_from(self, contents: Contents) -> None:
        self.contents, self._stored_at = contents, self.scheduler.clock()
        self.forget_failures()
        for batch in contents.batches:
            self.scheduler.disqualifications.record(batch.start, batch.strikes, batch.barred)

    def forget_failures(self) -> None:
        """Forgets all hangs and crashes, for a caller that numbers its next games afresh."""
        self.scheduler.disqualifications = Disqualifications(self.folder.manifest.excluded)

    def log_failures(self, failures: Iterable[Failure]) -> None:
        text = "".join(f"{failure.in_full()}\n\n" for failure in failures)
        self.folder.append(FAILURES_LOG, text.encode(errors="replace"))
        printed = self.scheduler.executor.output.take() + self.pool.local.output.take()
        self._last_printed = (self._last_printed + printed)[-_LAST_BYTES:]
        self.folder.append(OUTPUT_LOG, printed)
        self.folder.append(PROTOCOL_LOG, self.scheduler.executor.output.take_protocol(), capped=False)

    def check(self, outcome: Outcome, *, replayable: bool = True) -> None:
        """Logs the outcome's failures, and ends the run on a fatal one."""
        self.log_failures([*outcome.failures, *filter(None, [outcome.fatal])])
        if failure := outcome.fatal:
            if self.temporary or failure.game is None:
                again = self.folder.manifest.command
            elif replayable:
                again = command_line(
                    "replay", self.folder.path, "--game", failure.game, *self.pool.options.rights.flags()
                )
            else:
                again = command_line("resume", self.folder.path, *self.pool.options.rights.flags())
            raise StrategyError(f"{failure.in_full()}{self._last_words(failure)}\n\nTo see it again: {again}")

    def _last_words(self, failure: Failure) -> str:
        """Returns the last lines printed before an exit or a failed load, as a program leaves no traceback here."""
        lines = self._last_printed.decode(errors="replace").strip().splitlines()[-_LAST_LINES:]
        if failure.kind not in (EXIT, LOAD) or failure.trace or not lines:
            return ""
        return "\n  ".join(["\n\nThe last that a strategy printed:", *lines])

    def store(self, outcome: Outcome) -> None:
        if len(outcome.rows):
            now = self.scheduler.clock()
            self.folder.store(outcome, now - self._stored_at)
            self._stored_at = now
        self.check(outcome)

    def play(self, spans: list[Span]) -> None:
        if not spans:
            return
        plan = self.folder.manifest.plan
        done = plan.games - sum(stop - start for start, stop in spans)
        with showing_progress(self.pool.options.progress, done, plan.games) as show:
            for outcome in self.scheduler.play(self.pool.job(plan), spans):
                self.store(outcome)
                done += len(outcome.rows)
                show(done, "")
