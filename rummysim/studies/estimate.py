"""This module estimates a run's time and disk space for `--dry-run`."""

import dataclasses
import logging
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.common.errors import StrategyError
from rummysim.runs.results.run import Run
from rummysim.runs.store.batch_files import encode_batch
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.disqualification import Disqualifications
from rummysim.runs.workers.process import SampleEndedError
from rummysim.studies.study import Study

log = logging.getLogger("rummysim")

_SAMPLE_SECONDS, _LONGEST_BATCH_SECONDS = 1.0, 2.5
_USUAL_BYTES = 10  # For a game.


@dataclass(frozen=True)
class Cost:
    games: int
    tables: int
    workers: int
    seconds: float
    bytes: int


def estimate(study: Study[Any], pool: WorkerPool, manifest: Manifest, so_far: Run | None = None) -> Cost:
    """Returns the cost of the games still to play, from a sample of a second or two that is not stored."""
    plan, games, stored = study.workload(manifest, so_far)
    if not games:
        return Cost(0, len(plan.tables), pool.workers, 0.0, 0)
    job, scheduler = dataclasses.replace(pool.job(plan), sample_seconds=_LONGEST_BATCH_SECONDS), pool.connect()
    scheduler.disqualifications = Disqualifications([*manifest.excluded, *(so_far.disqualified if so_far else ())])
    sample, seconds, size = 0.0, 0.0, 0
    # When entrants have just been added, only their tables are left to play, so the sample starts there.
    first = plan.stage(plan.games - games).start if games < plan.games else 0
    try:
        with closing(scheduler.play(job, [(first, plan.games)])) as outcomes:
            for outcome in outcomes:
                if outcome.fatal:
                    raise StrategyError(outcome.fatal.in_full())
                sample, seconds = sample + len(outcome.rows), seconds + outcome.seconds
                size += len(encode_batch(plan, outcome, 0, manifest.keep_games)[1])
                if seconds > _SAMPLE_SECONDS:
                    break
    except SampleEndedError as ended:
        sample, seconds = sample + ended.args[0], seconds + _LONGEST_BATCH_SECONDS
        size = size or int(_USUAL_BYTES * manifest.keep_games * sample + 1)
        if sample < 1:
            log.warning("No game ended within %g s, so the time is a rough guess.", _LONGEST_BATCH_SECONDS)
    except MiscompiledError as error:
        pool.interpret_instead(error, plan)
        return estimate(study, pool, manifest, so_far)
    workers = max(1, scheduler.executor.slots(job) // 2) if pool.options.cluster else pool.workers
    disk = stored * size / max(sample, 1) + 20_000 * -(-stored // 100_000) + 100 * len(plan.tables) * (stored > 0)
    seconds = study.seconds_for(pool, manifest, games, seconds / sample / workers)
    return Cost(games, len(plan.tables), workers, seconds, int(disk))
