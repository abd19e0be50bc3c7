"""A study is one kind of run. It names that kind's results and report, and plays a planned run into its folder."""

import dataclasses
import logging
import shutil
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.common.errors import RummysimError
from rummysim.common.shell import command_line
from rummysim.report.one_run import Report
from rummysim.runs.heaviest_losses import keep_losses
from rummysim.runs.plans.plan import Entrant, Plan
from rummysim.runs.replay import Replayer
from rummysim.runs.results.run import Run
from rummysim.runs.runner import Runner
from rummysim.runs.store.folder import Contents, RunFolder, locked
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.planning import check_size, rounds_for

log = logging.getLogger("rummysim")
R = TypeVar("R", bound=Run)


class Study(Generic[R]):
    """A `Study` plays one kind of run. Kinds override its steps, whose defaults suit games fixed in advance."""

    takes_newcomers = False
    replayer = Replayer

    def __init__(self, results: type[R], report: type[Report[R]], settings: type | None = None) -> None:
        """Takes the kind's classes. `settings` is the dataclass of what the kind keeps in `Manifest.settings`."""
        self.results, self.report, self.settings = results, report, settings

    def start(self, pool: WorkerPool, manifest: Manifest, path: Path | None = None) -> R:
        """Plays a new run into `path`, or else into the option `out`, or else into a temporary folder."""
        path = path or pool.options.out
        folder = folder_for(path, manifest, pool.temporary_run)
        runner = Runner(pool, folder, temporary=path is None)
        with locked(folder.path):
            folder.create()
            return self.complete(runner, Contents())

    def complete(self, runner: Runner, contents: Contents) -> R:
        """Plays the games that `contents` lacks, and returns the results. A miscompiled bot's games are redone."""
        folder, pool, clock = runner.folder, runner.pool, runner.scheduler.clock
        folder.keep_sources(pool.sources)
        folder.rights = pool.rights
        folder.repair(contents)
        runner.log_failures(pool.unloadable.values())
        earlier_seconds = max(folder.manifest.seconds, sum(batch.seconds for batch in contents.batches))
        while True:
            runner.start_from(contents)
            try:
                self.play(runner)
                self.examine(pool, run := self.results_of(folder, temporary=runner.temporary))
                break
            except MiscompiledError as error:
                pool.interpret_instead(error, folder.manifest.plan)
                log.warning("Its games so far are played again.")
                self.drop_results_of(folder, error.source)
                folder.update(miscompiled=dict(pool.miscompiled))
                contents = folder.read(thorough=False)
            finally:
                runner.log_failures([])
                with suppress(RummysimError):  # A full disk has been reported already.
                    if clock():
                        folder.update(seconds=earlier_seconds + clock())
        pool.close()
        runner.log_failures([])
        self.finish(run)
        return run

    def results_of(self, folder: RunFolder, *, temporary: bool = False, thorough: bool = False) -> R:
        run = self.results(folder, folder.read(thorough=thorough), temporary=temporary)
        run.study = self
        return run

    def check_resumable(self, folder: RunFolder) -> None:
        """Raises InputError if this kind of run cannot be resumed."""

    def play(self, runner: Runner) -> None:
        runner.play(runner.contents.gaps(runner.folder.manifest.plan.games))

    def examine(self, pool: WorkerPool, run: R) -> None:
        """Stores what a report needs of a finished run but cannot work out, since it runs no user's code."""
        keep_losses(pool, run)

    def finish(self, run: R) -> None:
        """Writes any further files that a finished run of this kind leaves."""

    def size_step(self, manifest: Manifest) -> int:
        """Returns how many games one round adds to the run, as `--games` counts them."""
        return manifest.plan.round_games // len(manifest.plan.variants)

    def size(self, manifest: Manifest) -> int:
        return manifest.plan.rounds * self.size_step(manifest)

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        step = self.size_step(manifest)
        plan = check_size(dataclasses.replace(manifest.plan, rounds=rounds_for(games, step)))
        # Every command gives its size last, just before the seed.
        start, _, options = manifest.command.rpartition(" --seed ")
        command = f"{start.rpartition(' ')[0]} {plan.rounds * step} --seed {options}"
        return dataclasses.replace(manifest, plan=plan, command=command)

    def with_entrants(self, manifest: Manifest, entrants: Sequence[Entrant]) -> Manifest:
        """Returns the manifest with `entrants` in play, by default in the places kept when they failed to load."""
        loaded = {entrant.label: entrant for entrant in entrants}
        strategies = [
            dataclasses.replace(loaded[s.label], parameters=loaded[s.label].parameters | s.parameters)
            if s.label in loaded
            else s
            for s in manifest.plan.strategies
        ]
        return dataclasses.replace(manifest, plan=dataclasses.replace(manifest.plan, strategies=tuple(strategies)))

    def prepare_extension(self, folder: RunFolder) -> None:
        """Moves aside the files that the extended run cannot use."""

    def drop_results_of(self, folder: RunFolder, source: str) -> None:
        """Deletes all results that depend on the strategy with the digest `source`, so that they are redone."""
        folder.drop_batches_of(source)

    def seconds_for(self, pool: WorkerPool, manifest: Manifest, games: int, seconds_a_game: float) -> float:
        """Estimates the seconds that `games` take, if a game of the sampled plan takes `seconds_a_game`."""
        return games * seconds_a_game

    def workload(self, manifest: Manifest, so_far: R | None = None) -> tuple[Plan, int, int]:
        """Returns, for `--dry-run`, a plan to sample, the games still to play, and how many will be stored."""
        kept = so_far and so_far.plan.fingerprint in manifest.plan.fingerprints
        left = manifest.plan.games - (so_far.contents.games if so_far and kept else 0)
        return manifest.plan, left, left


def folder_for(path: Path | None, manifest: Manifest, temporary: Path) -> RunFolder:
    """Returns a run folder at `path`, or else one at `temporary` that is deleted with the returned object."""
    folder = RunFolder(path or temporary, manifest)
    if path is None:
        temporary.mkdir(mode=0o700)
        weakref.finalize(folder, shutil.rmtree, temporary, ignore_errors=True)
    return folder


def with_resume_note(command: str, *options: object) -> str:
    """Returns `command` with a comment that adds a `resume` step, for a run that no single command repeats."""
    step = f"resume it with {command_line(*options).partition(' ')[2]}"
    return f"{command}, then {step}" if "  # then " in command else f"{command}  # then {step}"
