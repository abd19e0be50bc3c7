"""What a run would cost, for `--dry-run`."""

from contextlib import closing
from dataclasses import dataclass

from rummysim.bots.differences import MiscompiledError
from rummysim.errors import StrategyError
from rummysim.store.batch_files import encode_batch
from rummysim.store.manifest import Manifest
from rummysim.studies.runner import study_of
from rummysim.studies.worker_pool import WorkerPool

_SAMPLE_SECONDS = 1.0


@dataclass(frozen=True)
class Cost:
    games: int
    tables: int
    workers: int
    seconds: float
    bytes: int


def estimate(pool: WorkerPool, manifest: Manifest, played: int = 0) -> Cost:
    """Plays for a second, and stores nothing."""
    (plan, games, stored), scheduler = study_of(manifest).workload(manifest, played), pool.connect()
    scheduler.disqualified |= set(manifest.excluded)
    job, sample, seconds, size = pool.job(plan), 0, 0.0, 0
    try:
        with closing(scheduler.play(job, [(0, plan.games)])) as outcomes:
            for outcome in outcomes:
                if outcome.fatal:
                    raise StrategyError(outcome.fatal.in_full())
                sample, seconds = sample + len(outcome.rows), seconds + outcome.seconds
                size += len(encode_batch(plan, outcome, 0, manifest.keep_games)[1])
                if seconds > _SAMPLE_SECONDS:
                    break
    except MiscompiledError as error:
        pool.interpret_instead(error, plan)
        return estimate(pool, manifest, played)
    workers = max(1, scheduler.executor.slots(job) // 2) if pool.options.cluster else pool.workers
    tallies = 20_000 * -(-stored // 100_000) + 100 * len(plan.tables) * (stored > 0)
    return Cost(games, len(plan.tables), workers, games * seconds / sample / workers, stored * size // sample + tallies)
