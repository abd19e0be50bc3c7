"""This module runs bots without a worker process, for `play`, `serve`, `ship`, `ask` and the environments."""

import dataclasses
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rummysim.bots.compiled.machine_code import Portable
from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.supervisor import Supervisor
from rummysim.common.errors import InputError, StrategyError
from rummysim.engine.state import Hand
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import Options
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.plans.plan import Plan
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.worker import Worker


class Silent(Supervisor):
    def show(self, printed: bytes) -> None:
        """Drops what a bot prints, which might give its cards away, and is noise in a trial."""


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


def portable_bots(options: Options, specs: Sequence[StrategySpec]) -> tuple[Worker, list[Portable]]:
    """Returns a `Worker` for the strategies, and each as IR. Refuses those that WebAssembly cannot hold."""
    if programs := [spec.label for spec in specs if spec.command]:
        raise InputError(f"{programs[0]} is a program, and only a bot in Python can be made into WebAssembly.")
    with WorkerPool(options) as pool:
        job = pool.job(Plan(options.seed, 0, tuple(pool.load(specs, notices=False)), (options.rules,), ()))
    worker, bots = Worker(supervisor=Silent()), []
    worker.take(job)
    for number, spec in enumerate(specs):
        with blaming(spec.label, Hand()):
            try:
                bots.append(worker.portable(number))
            except NotCompilableError as refusal:
                why = textwrap.indent(str(refusal), "  ")
                raise InputError(f"{spec.label} does not compile, and WebAssembly has no Python.\n{why}") from None
    return worker, bots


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
