"""Plays a batch again, with a forfeit or a shorter range, after a strategy has hung or crashed its worker."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from rummysim.plans.batch import BEFORE_PLAY, Batch, BatchFailedError, Failure, Outcome
from rummysim.plans.plan import Job
from rummysim.workers.play_batch import play_batch

# `call(job, function, *arguments)` runs `function(worker, *arguments)` somewhere.
Call = Callable[..., Any]
FAILURES_TO_DISQUALIFY = 3


def _forfeiting(batch: Batch, failure: Failure, job: Job) -> Batch:
    """The batch to play instead, in which the failure is a forfeit. It ends soon after that game."""
    label = failure.strategy
    counts = batch.failure_counts | {label: batch.failure_counts.get(label, 0) + 1}
    if failure.game is None:
        return dataclasses.replace(batch, disqualified=batch.disqualified | {label: batch.start}, failure_counts=counts)
    others = tuple(i for i in batch.known_failures if (i.game, i.seat) != (failure.game, failure.seat))
    too_many = counts[label] >= FAILURES_TO_DISQUALIFY and not batch.replaying
    return dataclasses.replace(
        batch,
        stop=min(batch.stop, job.plan.cut_after(failure.game)),
        seconds=math.inf,
        failure_counts=counts,
        # A strategy that fails twice in one game forfeits it from the first move.
        known_failures=(
            *others,
            failure if others == batch.known_failures else dataclasses.replace(failure, hand=BEFORE_PLAY),
        ),
        disqualified=batch.disqualified | ({label: failure.game + 1} if too_many else {}),
    )


def play_with_retries(call: Call, job: Job, batch: Batch) -> Outcome:
    """Under `stop`, the outcome holds the games before the failure, and the failure as `fatal`."""
    failures: list[Failure] = []
    while batch.start < batch.stop:
        try:
            outcome: Outcome = call(job, play_batch, batch)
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
