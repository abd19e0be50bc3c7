"""What every study does around its plan: admit strategies, own the executor and the run folder, play."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

from rummysim import limits
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.naming import StrategySpec
from rummysim.bots.parameters import settle
from rummysim.bots.sources import Source
from rummysim.commands import command_line
from rummysim.engine.rules import Rules
from rummysim.errors import InputError, StrategyError
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.plans.plan import Entrant, Job, OnError, Plan
from rummysim.store.manifest import Kind, Manifest, SourceEntry
from rummysim.studies import defaults
from rummysim.studies.options import Options
from rummysim.workers.local_pool import Executor, LocalExecutor, usable_cores
from rummysim.workers.retry import Call
from rummysim.workers.scheduler import Scheduler
from rummysim.workers.worker import Profile, Worker, interpreted_notice

if TYPE_CHECKING:
    from rummysim.store.folder import RunFolder

log = logging.getLogger("rummysim")
T = TypeVar("T")


def _profile(call: Call, job: Job, compile: bool) -> Profile | Failure:
    try:
        profile: Profile = call(job, Worker.profile, 0, compile)
    except BatchFailedError as broken:
        return broken.failure
    except MiscompiledError as error:
        plain = _profile(call, job, False)
        return plain if isinstance(plain, Failure) else dataclasses.replace(plain, why_interpreted=error.reason)
    return profile


class WorkerPool:
    """Use it in a `with` block: it ends every worker on the way out."""

    def __init__(self, options: Options, on_error: OnError = "stop") -> None:
        self.options = options
        self.on_error = options.on_error or on_error
        self.move_timeout = options.move_timeout or defaults.MOVE_TIMEOUT
        self.workers = options.workers or (1 if options.interpret else usable_cores())
        self.local = LocalExecutor(self.workers, echo=options.interpret)
        self.sources: dict[str, Source] = {}
        self.profiles: dict[str, Profile] = {}
        self.unloadable: dict[str, Failure] = {}  # By label.
        self.miscompiled: dict[str, str] = {}  # By digest.
        self._executors: list[Executor] = [self.local]
        self._scheduler: Scheduler | None = None

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close(gently=kind is None)

    def close(self, gently: bool = True) -> None:
        while self._executors:
            self._executors.pop().close(gently)

    def adopt(self, folder: "RunFolder") -> None:
        """Takes on a run's strategies, and its settings where no option overrides them."""
        self.sources |= folder.sources()
        self.miscompiled |= folder.manifest.miscompiled
        self.on_error = self.options.on_error or folder.manifest.on_error
        self.move_timeout = self.options.move_timeout or folder.manifest.move_timeout

    def connect(self) -> Scheduler:
        if not self._scheduler:
            if self.options.cluster:
                from rummysim.workers.dask_pool import ClusterExecutor

                self._executors.append(ClusterExecutor(self.options.cluster))
            self._scheduler = Scheduler(self._executors[-1])
        return self._scheduler

    def job(self, plan: Plan) -> Job:
        """With the option `interpret`, users' own Python is interpreted; bundled bots stay compiled."""
        own = (s.label for s in plan.strategies if not self.sources[s.source].is_bundled)
        sources = {strategy.source: self.sources[strategy.source] for strategy in plan.strategies}
        uncompiled = {digest for digest, profile in self.profiles.items() if profile.why_interpreted}
        interpret = frozenset(own if self.options.interpret else ())
        return Job(
            plan, sources, self.on_error, self.move_timeout, interpret, frozenset({*uncompiled, *self.miscompiled})
        )

    def despite_miscompiles(self, plan: Plan, work: Callable[[], T], undo: Callable[[str], None] = lambda _: None) -> T:
        """If machine code fails an audit, its source is interpreted, `undo` is told so, and the work starts again."""
        while True:
            try:
                return work()
            except MiscompiledError as error:
                if error.source in self.miscompiled:
                    raise
                self.miscompiled[error.source] = error.reason
                label = next(strategy.label for strategy in plan.strategies if strategy.source == error.source)
                log.warning("%s", interpreted_notice(label, error.reason))
                undo(error.source)

    def inspect(self, named: Sequence[StrategySpec], *, compile: bool = True) -> dict[str, Profile | Failure]:
        """Loads each source once, where a failure cannot hurt. The answers go by digest."""
        self.sources |= {one.source.digest: one.source for one in named}
        first = {one.source.digest: one for one in reversed(named) if not one.command}
        asked = {}
        # Users' files go first: they load in workers while bundled ones load here.
        for digest, one in sorted(first.items(), key=lambda item: item[1].source.is_bundled):
            plan = Plan(0, 0, (Entrant(one.label, digest),), (Rules(),), ())
            asked[digest] = self.local.run(self.job(plan), _profile, compile)
        return {digest: future.result() for digest, future in asked.items()}

    def load(self, named: Sequence[StrategySpec], *, compile: bool = True) -> list[Entrant]:
        """Checks parameters and compiles. Under `forfeit`, what cannot load is listed in `unloadable`."""
        bundled = [one for one in named if one.source.is_bundled and one.parameters]
        for digest, early in self.inspect(bundled, compile=False).items():  # A typo should not wait for a compile.
            for one in bundled:
                if one.source.digest == digest and isinstance(early, Profile):
                    settle(one.label.partition(":")[0], early.parameters, one.parameters)
        answers = self.inspect(named, compile=compile)
        return [self._entrant(one, answers.get(one.source.digest, Profile())) for one in named]

    def _entrant(self, one: StrategySpec, answer: Profile | Failure) -> Entrant:
        digest = one.source.digest
        if isinstance(answer, Failure):
            failure = Failure(one.label, answer.kind, answer.reason, answer.trace)
            if self.on_error == "stop":
                again = command_line("check", one.text)
                raise StrategyError(f"{failure.in_full()}\n\nTo see it again: {again}")
            log.warning("%s. It is disqualified.", failure.headline())
            self.unloadable[one.label] = failure
            return Entrant(one.label, digest)
        if digest not in self.profiles:
            self.profiles[digest] = answer
            if answer.why_interpreted:
                log.warning("%s", interpreted_notice(one.label, answer.why_interpreted))
            if answer.unseeded:
                log.warning(
                    "%s uses Python's or NumPy's random numbers, which --seed cannot repeat. Use view.random().",
                    one.label,
                )
        values = settle(one.label.partition(":")[0], answer.parameters, one.parameters)
        return Entrant(one.label, digest, values, one.command, one.folder)

    def manifest(
        self, kind: Kind, plan: Plan, words: Sequence[object], settings: dict[str, Any] | None = None
    ) -> Manifest:
        for variant, players in {(table.variant, len(table.entrants)) for table in plan.tables}:
            plan.variants[variant].cards_dealt(players)
        if plan.games > limits.GAMES + plan.round_games:
            raise InputError(f"That is {plan.games:,} games, and the limit for a run is {limits.GAMES:,}.")
        used = {strategy.source: self.sources[strategy.source] for strategy in plan.strategies}
        return Manifest(
            kind,
            plan,
            {
                d: SourceEntry("" if s.is_bundled else s.origin, s.main, tuple(s.files), s.is_bundled)
                for d, s in used.items()
            },
            command_line(kind, *words, *self.options.flags()),
            settings or {},
            self.on_error,
            self.move_timeout,
            not self.options.tallies_only,
            {label: failure.reason for label, failure in self.unloadable.items()},
        )


def rounds_for(games: int, games_a_round: int) -> int:
    rounds = -(-games // games_a_round)
    if rounds * games_a_round != games:
        log.warning(
            "Playing %s games, not %s, so that every board is played in all seatings.",
            f"{rounds * games_a_round:,}",
            f"{games:,}",
        )
    return rounds
