"""Gets a batch played in spite of failures that break it off."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from rummysim.runs.batches import Batch, Failure, Outcome, TroubleError
from rummysim.runs.plan import Job
from rummysim.runs.session import play_batch

# `call(job, function, *arguments)` runs `function(workshop, *arguments)` somewhere.
Call = Callable[..., Any]
STRIKES = 3


def _after(batch: Batch, failure: Failure, job: Job) -> Batch:
    """The batch to play instead, in which the failure is a forfeit. It ends soon after, to repeat little."""
    label = failure.strategy
    strikes = batch.strikes | {label: batch.strikes.get(label, 0) + 1}
    if failure.game is None:
        return dataclasses.replace(batch, barred=batch.barred | {label: batch.start}, strikes=strikes)
    others = tuple(i for i in batch.incidents if (i.game, i.seat) != (failure.game, failure.seat))
    struck_out = strikes[label] >= STRIKES and not batch.replaying
    return dataclasses.replace(
        batch,
        stop=min(batch.stop, job.plan.cut_after(failure.game)),
        seconds=math.inf,
        strikes=strikes,
        # A strategy that fails twice in one game forfeits it from the first move.
        incidents=(*others, failure if others == batch.incidents else dataclasses.replace(failure, hand=-1)),
        barred=batch.barred | ({label: failure.game + 1} if struck_out else {}),
    )


def play_contained(call: Call, job: Job, batch: Batch) -> Outcome:
    """Under `stop`, the outcome holds the games before the failure, and the failure as `fatal`."""
    troubles: list[Failure] = []
    while batch.start < batch.stop:
        try:
            outcome: Outcome = call(job, play_batch, batch)
            break
        except TroubleError as trouble:
            troubles.append(failure := trouble.failure)
        if job.on_error == "forfeit":
            batch = _after(batch, failure, job)
        else:
            stop = batch.start if failure.game is None else job.plan.cut_before(failure.game)
            batch = dataclasses.replace(batch, stop=stop, seconds=math.inf)
    else:
        outcome = Outcome(batch)
    if job.on_error == "forfeit":
        outcome.failures += [failure for failure in troubles if failure not in outcome.failures]
    elif troubles:
        outcome.fatal = troubles[-1]
    return outcome
