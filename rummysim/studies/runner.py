"""Carries a manifest out: in a new folder, in an old one, or as an estimate only."""

import dataclasses
import logging
import re
import shutil
import tempfile
import weakref
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from rummysim import limits
from rummysim.errors import InputError, RummysimError, StrategyError
from rummysim.results.export import write_standings
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.kinds.tune import Tuning
from rummysim.results.load import results_of
from rummysim.results.run import Run
from rummysim.store.batch_files import encode_batch
from rummysim.store.folder import RunFolder, check_vacant, locked
from rummysim.store.manifest import Manifest, read_manifest
from rummysim.studies.kinds.compare import play_until_decided
from rummysim.studies.kinds.tune import forget_search, longer_search, search_and_check, set_check_aside, write_tuned
from rummysim.studies.old_runs import refuse_miscompiled_games
from rummysim.studies.options import GAMES
from rummysim.studies.parameter_search import CHECK_SHARE
from rummysim.studies.sitting import Sitting
from rummysim.studies.worker_pool import WorkerPool, rounds_for

log = logging.getLogger("rummysim")

STANDINGS = "standings.csv"
_SAMPLE_SECONDS = 1.0


def _sit(pool: WorkerPool, folder: RunFolder, temporary: bool) -> Sitting:
    sitting = Sitting(pool, folder, temporary=temporary)
    play = {"compare": play_until_decided, "tune": search_and_check}.get(folder.manifest.kind)
    try:
        (play or Sitting.play_what_is_missing)(sitting)
    finally:
        with suppress(RummysimError):  # A full disk has been reported already.
            sitting.note_time()
    return sitting


def _forget(pool: WorkerPool, folder: RunFolder, source: str) -> None:
    """Drops all that rests on games of a source's machine code, so that it is played again."""
    log.warning("Its games so far are played again.")
    folder.drop_batches_of(source)
    if folder.manifest.kind == "tune":
        forget_search(folder)
    folder.update(miscompiled=dict(pool.miscompiled))
    scheduler = pool.connect()
    scheduler.disqualified.clear()
    scheduler.failure_counts.clear()


def _carry_on(pool: WorkerPool, folder: RunFolder, temporary: bool) -> Run:
    folder.keep_sources({digest: pool.sources[digest] for digest in folder.manifest.sources})
    sitting = pool.despite_miscompiles(
        folder.manifest.plan, lambda: _sit(pool, folder, temporary), lambda source: _forget(pool, folder, source)
    )
    pool.close()
    sitting.log_failures([])
    run = results_of(folder, temporary=temporary)
    if isinstance(run, Tournament):
        write_standings(run, folder.path / STANDINGS)
    if isinstance(run, Tuning):
        write_tuned(run)
    return run


def start(pool: WorkerPool, manifest: Manifest, path: Path | None) -> Run:
    """Without a path, the run's files last as long as its results do."""
    pool.connect()
    folder = RunFolder(path or Path(tempfile.mkdtemp(prefix="rummysim-run-")), manifest)
    if path is None:
        weakref.finalize(folder, shutil.rmtree, folder.path, ignore_errors=True)
    check_vacant(folder.path)
    with locked(folder.path):
        check_vacant(folder.path)
        folder.update()
        return _carry_on(pool, folder, path is None)


def _extended(folder: RunFolder, games: int | str | None) -> Manifest:
    """`games` means what it did when the run began: all games, or those of each table or point."""
    manifest, plan = folder.manifest, folder.manifest.plan
    if games is None:
        return manifest
    games = int(GAMES.read("games", games))
    per_table = manifest.kind == "tournament" and not manifest.settings["budgeted"]
    unit = plan.tables[0].games if per_table else plan.round_games // len(plan.variants)
    planned = manifest.settings["budget"] if manifest.kind == "tune" else plan.rounds * unit
    if games <= planned - unit:
        raise InputError(f"{folder.path} already plans {planned:,} games. --games is the new total, so give more.")
    if games <= planned:
        return manifest
    if manifest.kind == "tune":
        return longer_search(manifest, games)
    longer = dataclasses.replace(plan, rounds=rounds_for(games, unit))
    if longer.games > limits.GAMES + plan.round_games:
        raise InputError(f"That is {longer.games:,} games, and the limit for a run is {limits.GAMES:,}.")
    # A sample of tables depends on the first budget, so there the command alone would not make this run.
    sampled = len({table.first_board for table in plan.tables}) > 1 and manifest.kind == "tournament"
    resized = re.sub(r"( --(?:max-|total-)?games )\d+(?= --seed)", rf"\g<1>{longer.rounds * unit}", manifest.command)
    extended = f"{manifest.command.partition('  # ')[0]}  # then resume it with --games {longer.rounds * unit}"
    return dataclasses.replace(manifest, plan=longer, command=extended if sampled else resized)


def go_on(pool: WorkerPool, folder: RunFolder, games: int | str | None) -> Run:
    with locked(folder.path):
        manifest = folder.manifest = read_manifest(folder.path)
        pool.adopt(folder)
        folder.read(thorough=False)  # A folder with foreign batches is refused before anything in it changes.
        refuse_miscompiled_games(pool, folder)
        for digest, source in pool.sources.items():
            entry = manifest.sources[digest]
            if (
                entry.main.endswith(".py")
                and Path(source.origin, entry.main).exists()
                and not source.found_in(Path(source.origin))
            ):
                log.warning("%s has changed since the run began. The run goes on with its own copy.", entry.main)
        if (pool.on_error, pool.move_timeout) != (manifest.on_error, manifest.move_timeout):
            folder.update(on_error=pool.on_error, move_timeout=pool.move_timeout)
        if (longer := _extended(folder, games)) is not folder.manifest:
            if manifest.kind == "tune":
                set_check_aside(folder)
            folder.update(**vars(longer))
        return _carry_on(pool, folder, temporary=False)


@dataclass(frozen=True)
class Cost:
    games: int
    tables: int
    workers: int
    seconds: float
    bytes: int


def estimate(pool: WorkerPool, manifest: Manifest, played: int = 0) -> Cost:
    """From a second of play that is not stored."""
    return pool.despite_miscompiles(manifest.plan, lambda: _estimate(pool, manifest, played))


def _estimate(pool: WorkerPool, manifest: Manifest, played: int) -> Cost:
    plan, scheduler = manifest.plan, pool.connect()
    games = stored = plan.games - played
    if manifest.kind == "tune":
        games, stored = manifest.settings["budget"], int(CHECK_SHARE * manifest.settings["budget"])
        plan = dataclasses.replace(plan, rounds=max(1, stored // plan.round_games))
    scheduler.disqualified |= set(manifest.excluded)
    job, sample, seconds, size = pool.job(plan), 0, 0.0, 0
    with closing(scheduler.play(job, [(0, plan.games)])) as outcomes:
        for outcome in outcomes:
            if outcome.fatal:
                raise StrategyError(outcome.fatal.in_full())
            sample, seconds = sample + len(outcome.rows), seconds + outcome.seconds
            size += len(encode_batch(plan, outcome, 0, manifest.keep_games)[1])
            if seconds > _SAMPLE_SECONDS:
                break
    workers = max(1, scheduler.executor.slots(job) // 2) if pool.options.cluster else pool.workers
    tallies = 20_000 * -(-stored // 100_000) + 100 * len(plan.tables) * (stored > 0)
    return Cost(games, len(plan.tables), workers, games * seconds / sample / workers, stored * size // sample + tallies)


def estimate_rest(pool: WorkerPool, folder: RunFolder, games: int | str | None) -> Cost:
    pool.adopt(folder)
    return estimate(pool, _extended(folder, games), folder.read().games)
