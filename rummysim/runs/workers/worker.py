"""A `Worker` holds what lasts between batches: the job, the loaded strategies and the running programs."""

import dataclasses
import logging
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.compiled.machine_code import Compiled, Portable, partly_greedy_seat
from rummysim.bots.definition import Description
from rummysim.bots.failures import LOAD, StrategyFailedError
from rummysim.bots.players import Player
from rummysim.bots.programs.player import ProgramPlayer
from rummysim.bots.supervisor import Supervisor
from rummysim.engine.random_streams import program_seed
from rummysim.engine.rules import Rules
from rummysim.engine.state import Seat
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.jit.compiler.products import Start
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.plans.plan import Entrant, Job
from rummysim.runs.workers.loaded_strategy import BundledStrategy, UsersStrategy
from rummysim.runs.workers.program_pool import ProgramPool
from rummysim.runs.workers.shared_state import LOADING, SharedState

log = logging.getLogger("rummysim")
SLOWDOWN = "typically 220 times slower"


def interpreted_notice(label: str, why: str) -> str:
    return f"{label} runs interpreted, {SLOWDOWN}.\n{textwrap.indent(why, '  ')}"


@dataclass
class LoadedEntrant:
    """A `LoadedEntrant` is a loaded strategy or a program, with the parameters of one entrant."""

    job: Job
    entrant: Entrant
    programs: ProgramPool
    strategy: BundledStrategy | None = None
    compiled: Compiled | None = None
    start: Start = field(default_factory=Start)
    one_a_seat: bool = False  # A program that sits several times at a table has a process for each seat.

    def seat(self) -> Seat:
        """Returns the entrant's `Seat` for the engine, with the address 0 for each decision that Python makes."""
        if self.compiled:
            return self.compiled.seat()
        if not self.strategy:
            return Seat()
        game = self.job.plan.game
        return partly_greedy_seat(game, set(game.asked_in.values()).difference(self.strategy.description.decisions))

    def mark_miscompiled(self, difference: MiscompiledError) -> MiscompiledError:
        if isinstance(self.strategy, UsersStrategy) and self.compiled:
            return self.strategy.mark_miscompiled(self.compiled, difference.reason)
        return MiscompiledError(difference.reason, self.entrant.source)

    def player(self, seat: int, players: int, rules: Rules, key: int) -> Player:
        """Returns a new player for one game, which the caller must close."""
        values = self.entrant.parameters
        if not self.strategy:
            program = self.programs.seat(self.job, self.entrant, seat, one_a_seat=self.one_a_seat)
            seed = program_seed(key, seat, self.entrant.sealed)
            game = {"rules": rules.for_players(players), "players": players, "seat": seat, "seed": seed}
            return ProgramPlayer(program, game | {"parameters": dict(values)})
        if self.compiled:
            return self.strategy.compiled_player(self.compiled, self.start, values)
        return self.strategy.interpreted_player(values)


class Worker:
    job: Job  # Set by `take`, which comes before any other call.

    def __init__(self, shared: SharedState | None = None, supervisor: Supervisor | None = None) -> None:
        self.shared, self.supervisor = shared or SharedState(), supervisor or Supervisor()
        self.programs = ProgramPool(self.supervisor)
        self.jobs_taken = 0
        self._strategies: dict[tuple[str, str], BundledStrategy] = {}  # By digest and game.
        self._bots: dict[int, LoadedEntrant] = {}

    def take(self, job: Job) -> None:
        self.job, self._bots, self.jobs_taken = job, {}, self.jobs_taken + 1
        self.supervisor.take(job)
        for (digest, _), strategy in self._strategies.items():
            if digest not in job.sources:
                strategy.close()

    def close(self) -> None:
        self.programs.close()
        for strategy in self._strategies.values():
            strategy.close()

    @contextmanager
    def _loading(self, entrant: int) -> Iterator[BundledStrategy]:
        job, planned, self.shared.in_batch = self.job, self.job.plan.strategies[entrant], False
        source, key = job.sources[planned.source], (planned.source, job.plan.game.engine)
        try:
            with self.shared.doing(LOADING, entrant):
                if key not in self._strategies:
                    self._strategies[key] = (
                        BundledStrategy(source, planned.label, job.plan.game, self.shared)
                        if source.is_bundled
                        else UsersStrategy(source, planned.label, job, self.shared, self.supervisor)
                    )
                yield self._strategies[key]
        except StrategyFailedError as failed:
            reason = f"could not load: it {failed.reason}"
            raise BatchFailedError(Failure(planned.label, LOAD, reason, failed.trace)) from None

    def _load(self, entrant: int, compile: bool, *, first: bool = False) -> tuple[LoadedEntrant, str]:
        """Returns the loaded entrant, and the reason if its strategy does not compile."""
        job, planned, why = self.job, self.job.plan.strategies[entrant], ""
        with self._loading(entrant) as loaded:
            if compile and job.compiles(planned) and job.plan.game.name in loaded.description.games:
                try:
                    code, start = loaded.compiled(planned.parameters)
                    if first and isinstance(loaded, UsersStrategy):
                        loaded.check_that_loads_agree(planned.parameters)
                    return LoadedEntrant(job, planned, self.programs, loaded, code, start), ""
                except NotCompilableError as refusal:
                    why = str(refusal)
            loaded.try_values(planned.parameters)
            return LoadedEntrant(job, planned, self.programs, loaded), why

    def inspect(self, entrant: int, compile: bool) -> Description:
        """Loads a strategy and returns its description. With `compile`, caches its machine code for all workers."""
        bot, why_interpreted = self._load(entrant, compile, first=True)
        assert bot.strategy
        return dataclasses.replace(bot.strategy.description, why_interpreted=why_interpreted)

    def portable(self, entrant: int) -> Portable:
        """Returns a strategy as IR, once its machine code has passed all tests. Raises NotCompilableError."""
        if why := self._load(entrant, compile=True, first=True)[1]:
            raise NotCompilableError(why)
        with self._loading(entrant) as loaded:
            return loaded.portable(self.job.plan.strategies[entrant].parameters)

    def bot(self, entrant: int) -> LoadedEntrant:
        if entrant not in self._bots:
            self._bots[entrant] = self._ready(entrant)
        return self._bots[entrant]

    def _ready(self, entrant: int) -> LoadedEntrant:
        plan, planned = self.job.plan, self.job.plan.strategies[entrant]
        if planned.command:
            twice = any(table.entrants.count(entrant) > 1 for table in plan.tables)
            return LoadedEntrant(self.job, planned, self.programs, one_a_seat=twice)
        bot, why_interpreted = self._load(entrant, compile=True)
        if why_interpreted:  # The strategy compiled with its default parameters, so no notice has been given.
            log.warning("%s", interpreted_notice(planned.label, why_interpreted))
        return bot
