"""This module runs bots without a worker process, for `play`, `serve`, `ask` and the environments."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.supervisor import Supervisor
from rummysim.common.errors import StrategyError
from rummysim.engine.state import Hand
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import Options
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.plans.plan import Plan
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.worker import Worker


def worker_with(
    options: Options, specs: Sequence[StrategySpec], *, compile: bool, supervisor: Supervisor | None = None
) -> Worker:
    """Returns a `Worker` for the strategies. Without `compile`, users' bots are interpreted, so Ctrl-C stops them."""
    with WorkerPool(options) as pool:
        job = pool.job(Plan(options.seed, 0, tuple(pool.load(specs, compile=compile)), (options.rules,), ()))
    own = frozenset(spec.label for spec in specs if not (compile or spec.source.is_bundled))
    worker = Worker(supervisor=supervisor)
    worker.take(dataclasses.replace(job, interpret=own))
    return worker


@contextmanager
def blaming(label: str, hand: Hand) -> Iterator[None]:
    """Turns a strategy's failure into the error that a user sees."""
    try:
        yield
    except StrategyFailedError as failed:
        failure = Failure(label, failed.kind, failed.reason, failed.trace, describe_position(hand))
        raise StrategyError(failure.in_full()) from None
    except BatchFailedError as broken:
        raise StrategyError(broken.failure.in_full()) from None
