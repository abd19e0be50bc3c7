"""The state of a worker between batches: its job, its loaded strategies and its running programs."""

import logging
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from rummysim.bots.compiler.errors import NotCompilableError
from rummysim.bots.compiler.translation import Start
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import LOAD, StrategyFailedError
from rummysim.bots.find_class import DECISIONS
from rummysim.bots.machine_code import Compiled, greedy_seat
from rummysim.bots.parameters import Parameter
from rummysim.bots.players import Player, ViewBuffer
from rummysim.bots.programs import Program, ProgramPlayer
from rummysim.bots.randomness import uses_global_randomness
from rummysim.engine.native_forms import install_native_forms
from rummysim.engine.random_streams import PROGRAM_SEED, derive
from rummysim.engine.rules import Rules
from rummysim.engine.state import Seat
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.plans.plan import Entrant, Job
from rummysim.values import Setting
from rummysim.workers.loaded_strategy import LoadedStrategy
from rummysim.workers.shared_state import LOADING, SharedState

log = logging.getLogger("rummysim")
SLOWDOWN = "typically 60 times slower"


def interpreted_notice(label: str, why: str) -> str:
    return f"{label} runs interpreted, {SLOWDOWN}.\n{textwrap.indent(why, '  ')}"


@dataclass(frozen=True)
class StrategyInfo:
    """What loading a strategy showed."""

    about: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    why_interpreted: str = ""
    unseeded: bool = False  # It uses randomness that the run's seed does not reach.


@dataclass
class LoadedEntrant:
    """A loaded strategy or a program, with the parameters of one entrant."""

    values: Mapping[str, Setting]
    strategy: LoadedStrategy | None = None
    compiled: Compiled | None = None
    start: Start = field(default_factory=Start)
    program: Program | None = None

    def seat(self) -> Seat:
        """With 0 for each decision that Python has to make."""
        if self.compiled:
            return self.compiled.seat()
        defined = self.strategy.definition.decisions if self.strategy else DECISIONS
        return Seat(*(0 if name in defined else getattr(greedy_seat(), name) for name in DECISIONS))

    def mark_miscompiled(self, difference: MiscompiledError) -> MiscompiledError:
        assert self.strategy and self.compiled
        return self.strategy.mark_miscompiled(self.compiled, self.values, difference.reason)

    def player(self, seat: int, players: int, rules: Rules, key: int, view_buffer: ViewBuffer) -> Player:
        if self.program:
            seed = derive(derive(derive(key, 0), PROGRAM_SEED), seat) & 0x7FFFFFFF
            return ProgramPlayer(self.program, seat, players, rules.for_players(players), seed)
        assert self.strategy
        if self.compiled:
            return self.strategy.compiled_player(self.compiled, self.start, self.values, seat, view_buffer)
        return self.strategy.interpreted_player(self.values, seat, view_buffer)


class Worker:
    job: Job  # Set by `take`, which comes before any other call.

    def __init__(self, shared: SharedState | None = None) -> None:
        self.shared = shared or SharedState()
        self.view_buffers = [ViewBuffer() for _ in range(4)]
        self.programs: dict[tuple[str, str], Program] = {}
        self._strategies: dict[str, LoadedStrategy] = {}
        self._bots: dict[int, LoadedEntrant] = {}

    def take(self, job: Job) -> None:
        self.job, self._bots = job, {}

    @contextmanager
    def _loading(self, label: str) -> Iterator[None]:
        self.shared.in_batch = False
        try:
            yield
        except StrategyFailedError as failed:
            raise BatchFailedError(Failure(label, LOAD, f"could not load: it {failed.reason}", failed.trace)) from None

    def _load(self, job: Job, entrant: int, compile: bool) -> tuple[LoadedEntrant, str]:
        """Also gives the reason if it does not compile."""
        strategy = job.plan.strategies[entrant]
        digest, values = strategy.source, strategy.parameters
        with self._loading(strategy.label):
            with self.shared.doing(LOADING, entrant):
                if digest not in self._strategies:
                    self._strategies[digest] = LoadedStrategy(job.sources[digest], strategy.label, self.shared)
            loaded = self._strategies[digest]
            loaded.try_values(values, entrant)
            try:
                code = loaded.compiled(values, entrant) if compile and job.compiles(strategy) else ()
            except NotCompilableError as refusal:
                return LoadedEntrant(values, loaded), str(refusal)
            return LoadedEntrant(values, loaded, *code), ""

    def inspect(self, entrant: int, compile: bool) -> StrategyInfo:
        """Loads a strategy, and compiles it into the cache for all workers."""
        bot, why_interpreted = self._load(self.job, entrant, compile)
        assert bot.strategy
        definition = bot.strategy.definition
        unseeded = uses_global_randomness([decision.function for decision in definition.decisions.values()])
        return StrategyInfo(definition.about, definition.parameters, why_interpreted, unseeded)

    def bot(self, entrant: int) -> LoadedEntrant:
        if entrant not in self._bots:
            self._bots[entrant] = self._ready(self.job, self.job.plan.strategies[entrant], entrant)
        return self._bots[entrant]

    def _ready(self, job: Job, strategy: Entrant, entrant: int) -> LoadedEntrant:
        source = job.sources[strategy.source]
        if strategy.command:
            key = strategy.label, strategy.identity
            if key not in self.programs:
                self.programs[key] = Program(strategy.command, strategy.folder, source)
            return LoadedEntrant({}, program=self.programs[key])
        bot, why_interpreted = self._load(job, entrant, compile=True)
        if why_interpreted:  # It compiled with its default parameters, so no notice has been given.
            log.warning("%s", interpreted_notice(strategy.label, why_interpreted))
        if not bot.compiled:
            install_native_forms()  # Now, so that no batch is slowed by it.
        return bot
