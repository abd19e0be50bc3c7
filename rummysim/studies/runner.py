"""Plays a planned run into its folder, or goes on with an old one. Python and the command line both come here."""

import importlib
import logging
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, Unpack, cast

from rummysim.bots.differences import MiscompiledError
from rummysim.commands import command_line
from rummysim.errors import InputError, RummysimError, StrategyError
from rummysim.kinds import module_of
from rummysim.plans.batch import Failure, Outcome, Span
from rummysim.results.load import folder_path, results_of
from rummysim.results.run import Run
from rummysim.store.folder import FAILURES_LOG, OUTPUT_LOG, Contents, RunFolder, locked
from rummysim.store.manifest import Manifest, existing_run
from rummysim.studies.old_runs import refuse_miscompiled_games
from rummysim.studies.options import GAMES, PathName, PlayOptions, read_options
from rummysim.studies.progress import showing_progress
from rummysim.studies.study import Study
from rummysim.studies.worker_pool import WorkerPool

log = logging.getLogger("rummysim")
R = TypeVar("R", bound=Run)


def study_of(manifest: Manifest) -> Study:
    study: Study = module_of(manifest.kind, "studies").STUDY
    return study


def extended(folder: RunFolder, games: int | str | None) -> Manifest:
    """`games` means what it did when the run began: all games, those of each table or point, or a budget."""
    manifest = folder.manifest
    if games is None:
        return manifest
    study, wanted = study_of(manifest), GAMES.read("games", games)
    if wanted <= (planned := study.size(manifest)) - study.size_step(manifest):
        raise InputError(f"{folder.path} already plans {planned:,} games. --games is the new total, so give more.")
    return manifest if wanted <= planned else study.extended(manifest, wanted)


class Runner:
    """Stores what a pool plays. The caller holds the folder's lock."""

    def __init__(self, pool: WorkerPool, folder: RunFolder, *, temporary: bool = False) -> None:
        self.pool, self.folder, self.scheduler, self._temporary = pool, folder, pool.connect(), temporary

    def complete(self, contents: Contents) -> Run:
        """Plays what `contents` lacks, and returns the results. After a miscompile, it starts that part again."""
        importlib.import_module("pandas")  # pyarrow would import it at the first batch, within the timed play.
        folder, study = self.folder, study_of(self.folder.manifest)
        folder.keep_sources({digest: self.pool.sources[digest] for digest in folder.manifest.sources})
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
                with suppress(RummysimError):  # A full disk has been reported already.
                    if self.scheduler.clock():
                        folder.update(seconds=earlier_seconds + self.scheduler.clock())
        self.pool.close()
        self.log_failures([])
        study.finish(run := results_of(folder, temporary=self._temporary))
        return run

    def _start_from(self, contents: Contents) -> None:
        self.contents, self._stored_at = contents, self.scheduler.clock()
        self.scheduler.disqualified = set(contents.disqualified) | set(self.folder.manifest.excluded)
        self.scheduler.failure_counts.clear()
        for batch in contents.batches:
            self.scheduler.failure_counts.update(batch.strikes)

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


def start_run(pool: WorkerPool, manifest: Manifest, results: type[R], path: Path | None = None) -> R:
    """The folder is `path`, or else the option `out`. With neither, its files last as long as the results do."""
    path = path or pool.options.out
    folder = RunFolder(path or Path(tempfile.mkdtemp(prefix="rummysim-run-")), manifest)
    if path is None:
        weakref.finalize(folder, shutil.rmtree, folder.path, ignore_errors=True)
    runner = Runner(pool, folder, temporary=path is None)
    with locked(folder.path):
        folder.create()
        return cast(R, runner.complete(Contents()))


def resume_run(pool: WorkerPool, path: PathName, games: int | str | None) -> Run:
    with locked(path := existing_run(folder_path(path))):
        folder = RunFolder(path)
        manifest = folder.manifest
        pool.adopt(folder)
        contents = folder.read()  # A folder with foreign batches is refused before anything in it changes.
        refuse_miscompiled_games(pool, folder, contents)
        for digest, entry in manifest.sources.items():
            origin = Path((source := pool.sources[digest]).origin)
            if entry.main.endswith(".py") and (origin / entry.main).exists() and not source.found_in(origin):
                log.warning("%s has changed since the run began. The run goes on with its own copy.", entry.main)
        if (longer := extended(folder, games)) is not manifest:
            study_of(manifest).prepare_extension(folder)
            contents = contents if longer.plan.fingerprint == manifest.plan.fingerprint else Contents()
        folder.update(**vars(longer) | {"on_error": pool.on_error, "move_timeout": pool.move_timeout})
        return Runner(pool, folder).complete(contents)


def resume(path: PathName, games: int | str | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Finishes a run, or extends it to `games`. This runs the strategies that the folder holds.

    >>> first = rummysim.simulate(["heuristic", "greedy"], 100, out="short")
    >>> len(rummysim.resume("short", games=300).games)
    300
    """
    given = options | {"seed": options.get("seed") is not None}  # 0 is a seed too.
    if fixed := [key for key in ("seed", "rules", "out", "tallies_only") if given.get(key)]:
        raise InputError(f"A run keeps its {fixed[0]}: games played otherwise would not be part of it.")
    with WorkerPool(read_options(options)) as pool:
        return resume_run(pool, path, games)
