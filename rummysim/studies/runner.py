"""Plays a planned run into its folder, or goes on with an old one. Python and the command line both come here."""

import importlib
import logging
import shutil
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import EXIT, LOAD
from rummysim.commands import command_line
from rummysim.errors import RummysimError, StrategyError
from rummysim.kinds import module_of
from rummysim.plans.batch import Failure, Outcome, Span
from rummysim.results.load import results_of
from rummysim.results.run import Run
from rummysim.store.folder import FAILURES_LOG, OUTPUT_LOG, PROTOCOL_LOG, Contents, RunFolder, locked
from rummysim.store.manifest import Manifest
from rummysim.studies.heaviest_losses import keep_losses
from rummysim.studies.progress import showing_progress
from rummysim.studies.study import Study
from rummysim.studies.worker_pool import WorkerPool
from rummysim.workers.disqualification import Disqualifications

log = logging.getLogger("rummysim")
R = TypeVar("R", bound=Run)


def study_of(manifest: Manifest) -> Study:
    study: Study = module_of(manifest.kind, "studies").STUDY
    return study


_LAST_BYTES, _LAST_LINES = 2000, 8


class Runner:
    """Stores what a pool plays. The caller holds the folder's lock."""

    def __init__(self, pool: WorkerPool, folder: RunFolder, *, temporary: bool = False) -> None:
        self.pool, self.folder, self.scheduler, self._temporary = pool, folder, pool.connect(), temporary
        self._last_printed = b""

    def complete(self, contents: Contents) -> Run:
        """Plays what `contents` lacks, and returns the results. After a miscompile, it starts that part again."""
        importlib.import_module("pandas")  # pyarrow would import it at the first batch, within the timed play.
        folder, study = self.folder, study_of(self.folder.manifest)
        folder.keep_sources(self.pool.sources)
        folder.rights = self.pool.rights
        folder.repair(contents)
        self.log_failures(self.pool.unloadable.values())
        earlier_seconds = max(folder.manifest.seconds, sum(batch.seconds for batch in contents.batches))
        while True:
            self._start_from(contents)
            try:
                study.play(self)
                break
            except MiscompiledError as error:
                self.pool.interpret_instead(error, folder.manifest.plan)
                log.warning("Its games so far are played again.")
                study.drop_results_of(folder, error.source)
                folder.update(miscompiled=dict(self.pool.miscompiled))
                contents = folder.read(thorough=False)
            finally:
                self.log_failures([])
                with suppress(RummysimError):  # A full disk has been reported already.
                    if self.scheduler.clock():
                        folder.update(seconds=earlier_seconds + self.scheduler.clock())
        run = results_of(folder, temporary=self._temporary)
        keep_losses(self.pool, run)
        self.pool.close()
        self.log_failures([])
        study.finish(run)
        return run

    def _start_from(self, contents: Contents) -> None:
        self.contents, self._stored_at = contents, self.scheduler.clock()
        self.forget_failures()
        for batch in contents.batches:
            self.scheduler.disqualifications.record(batch.start, batch.strikes, batch.barred)

    def forget_failures(self) -> None:
        """For games that are numbered afresh."""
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
            if self._temporary or failure.game is None:
                again = self.folder.manifest.command
            elif replayable:
                again = command_line(
                    "replay", self.folder.path, "--game", failure.game, *self.pool.options.rights.flags()
                )
            else:
                again = command_line("resume", self.folder.path, *self.pool.options.rights.flags())
            raise StrategyError(f"{failure.in_full()}{self._last_words(failure)}\n\nTo see it again: {again}")

    def _last_words(self, failure: Failure) -> str:
        """A program that exits has no traceback here, but has usually said why."""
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


def folder_for(path: Path | None, manifest: Manifest, temporary: Path) -> RunFolder:
    """Without a path, its files are at `temporary`, and last as long as it does."""
    folder = RunFolder(path or temporary, manifest)
    if path is None:
        temporary.mkdir(mode=0o700)
        weakref.finalize(folder, shutil.rmtree, temporary, ignore_errors=True)
    return folder


def start_run(pool: WorkerPool, manifest: Manifest, results: type[R], path: Path | None = None) -> R:
    """The folder is `path`, or else the option `out`. With neither, its files last as long as the results do."""
    path = path or pool.options.out
    folder = folder_for(path, manifest, pool.temporary_run)
    runner = Runner(pool, folder, temporary=path is None)
    with locked(folder.path):
        folder.create()
        return cast(R, runner.complete(Contents()))
