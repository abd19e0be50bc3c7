"""This module plays a batch again after a strategy's failure has ended it, with a forfeit or with fewer games."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from rummysim.runs.plans.batch import BEFORE_PLAY, Batch, BatchFailedError, Failure, Outcome
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.disqualification import with_disqualifications
from rummysim.runs.workers.play_batch import play_batch

# `call(job, function, *arguments)` runs `function(worker, *arguments)` in a worker or in this process.
Call = Callable[..., Any]


def _forfeiting(batch: Batch, failure: Failure, job: Job) -> Batch:
    """Returns the batch to play instead, in which the failure is a forfeit and play ends soon after that game."""
    if failure.game is None:
        return dataclasses.replace(batch, disqualified=batch.disqualified | {failure.strategy: batch.start})
    stop = min(batch.stop, job.plan.cut_after(failure.game))
    others = [known for known in batch.known_failures if (known.game, known.seat) != (failure.game, failure.seat)]
    if len(others) < len(batch.known_failures):  # A seat that fails twice in a game forfeits it from the start.
        failure = dataclasses.replace(failure, hand=BEFORE_PLAY)
    known = tuple(known for known in (*others, failure) if (known.game or 0) < stop)
    return dataclasses.replace(batch, stop=stop, seconds=math.inf, known_failures=known)


def play_with_retries(call: Call, job: Job, batch: Batch) -> Outcome:
    """Plays a batch despite failures. Under `stop`, the outcome has the earlier games, and the failure as `fatal`."""
    failures: list[Failure] = []
    while batch.start < batch.stop:
        try:
            outcome: Outcome = call(job, play_batch, batch if batch.replaying else with_disqualifications(batch))
            break
        except BatchFailedError as broken:
            failures.append(failure := broken.failure)
        if job.on_error == "forfeit":
            batch = _forfeiting(batch, failure, job)
        else:
            stop = batch.start if failure.game is None else job.plan.cut_before(failure.game)
            batch = dataclasses.replace(batch, stop=stop, seconds=math.inf)
    else:
        outcome = Outcome(batch)
    if job.on_error == "forfeit":
        outcome.failures += [failure for failure in failures if failure not in outcome.failures]
    elif failures:
        outcome.fatal = failures[-1]
    return outcome
