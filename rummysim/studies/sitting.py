"""One sitting at a run folder: it holds the lock, and stores what is played."""

from collections.abc import Iterable

from rummysim.commands import command_line
from rummysim.errors import StrategyError
from rummysim.plans.batch import Failure, Outcome
from rummysim.store.folder import FAILURES_LOG, OUTPUT_LOG, RunFolder
from rummysim.studies.progress import showing_progress
from rummysim.studies.worker_pool import WorkerPool
from rummysim.workers.scheduler import Span


class Sitting:
    def __init__(self, pool: WorkerPool, folder: RunFolder, *, temporary: bool) -> None:
        self.pool, self.folder, self.scheduler = pool, folder, pool.connect()
        self._temporary = temporary
        self.contents = folder.read()
        folder.repair(self.contents)
        self.scheduler.disqualified |= self.contents.disqualified | set(folder.manifest.excluded)
        for batch in self.contents.batches:
            self.scheduler.failure_counts.update(batch.failure_counts)
        self._earlier_seconds = max(folder.manifest.seconds, sum(b.seconds for b in self.contents.batches))
        self._stored_at = self.scheduler.clock()
        self.log_failures(pool.unloadable.values())

    def log_failures(self, failures: Iterable[Failure]) -> None:
        text = "".join(f"{failure.in_full()}\n\n" for failure in failures)
        self.folder.append(FAILURES_LOG, text.encode(errors="replace"))
        self.folder.append(OUTPUT_LOG, self.scheduler.executor.output.take() + self.pool.local.output.take())

    def check(self, outcome: Outcome, *, replayable: bool = True) -> None:
        """Logs the outcome's failures, and ends the run on a fatal one."""
        self.log_failures([*outcome.failures, *filter(None, [outcome.fatal])])
        if failure := outcome.fatal:
            if self._temporary or failure.game is None:
                again = self.folder.manifest.command
            elif replayable:
                again = command_line("replay", self.folder.path, "--game", failure.game)
            else:
                again = command_line("resume", self.folder.path)
            raise StrategyError(f"{failure.in_full()}\n\nTo see it again: {again}")

    def store(self, outcome: Outcome) -> None:
        if len(outcome.rows):
            now = self.scheduler.clock()
            self.folder.store(outcome, now - self._stored_at)
            self._stored_at = now
        self.check(outcome)

    def play(self, spans: list[Span]) -> None:
        plan = self.folder.manifest.plan
        done = plan.games - sum(stop - start for start, stop in spans)
        with showing_progress(self.pool.options.progress, done, plan.games) as show:
            for outcome in self.scheduler.play(self.pool.job(plan), spans):
                self.store(outcome)
                done += len(outcome.rows)
                show(done, "")

    def play_what_is_missing(self) -> None:
        self.play(self.contents.gaps(self.folder.manifest.plan.games))

    def note_time(self) -> None:
        if self.scheduler.clock():
            self.folder.update(seconds=self._earlier_seconds + self.scheduler.clock())
