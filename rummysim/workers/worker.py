"""The state of a worker between batches: its job, its loaded strategies and its running programs."""

import dataclasses
import logging
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rummysim.bots.compiler.errors import NotCompilableError
from rummysim.bots.compiler.translation import Start
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import LOAD, StrategyFailedError
from rummysim.bots.machine_code import Compiled, partly_greedy_seat
from rummysim.bots.parameters import Parameter
from rummysim.bots.players import Player, ViewBuffer
from rummysim.bots.programs import Program, ProgramPlayer
from rummysim.bots.sources import Opened
from rummysim.engine.game_type import GameType
from rummysim.engine.native_forms import install_native_forms
from rummysim.engine.random_streams import program_seed
from rummysim.engine.rules import GAMES, Rules
from rummysim.engine.state import Seat
from rummysim.errors import InputError
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.plans.plan import Entrant, Job
from rummysim.values import Setting
from rummysim.workers.file_watch import FileWatch, changed_notice
from rummysim.workers.loaded_strategy import LoadedStrategy
from rummysim.workers.program_pool import ProgramPool
from rummysim.workers.shared_state import LOADING, SharedState

log = logging.getLogger("rummysim")
SLOWDOWN = "typically 60 times slower"
_RELOADED = "so it is loaded afresh for every game. It is quicker to keep state in Me, and to use view.random()."


def interpreted_notice(label: str, why: str) -> str:
    return f"{label} runs interpreted, {SLOWDOWN}.\n{textwrap.indent(why, '  ')}"


@dataclass(frozen=True)
class StrategyInfo:
    """What loading a strategy showed."""

    about: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    why_interpreted: str = ""
    unseeded: bool = False  # It uses randomness that the run's seed does not reach.
    near_misses: list[str] = field(default_factory=list)
    opened: Opened = field(default_factory=Opened)
    has_hooks: bool = False
    games: tuple[str, ...] = tuple(GAMES)


@dataclass
class LoadedEntrant:
    """A loaded strategy or a program, with the parameters of one entrant."""

    game: GameType
    values: Mapping[str, Setting]
    strategy: LoadedStrategy | None = None
    compiled: Compiled | None = None
    start: Start = field(default_factory=Start)
    program: Program | None = None
    programs: ProgramPool | None = None
    by_seat: Sequence[Program] = ()  # A program that sits several times at a table has a process for each seat.
    sealed: bool = False  # Of a program's seed.

    def seat(self) -> Seat:
        """With 0 for each decision that Python has to make."""
        if self.compiled:
            return self.compiled.seat()
        if not self.strategy:
            return Seat()
        return partly_greedy_seat(
            self.game, set(self.game.asked_in.values()) - self.strategy.definition.decisions.keys()
        )

    def mark_miscompiled(self, difference: MiscompiledError) -> MiscompiledError:
        assert self.strategy and self.compiled
        return self.strategy.mark_miscompiled(self.compiled, self.values, difference.reason)

    def player(self, seat: int, players: int, rules: Rules, key: int, view_buffer: ViewBuffer) -> Player:
        if self.program and self.programs:
            self.programs.seat(program := self.by_seat[seat] if self.by_seat else self.program, seat)
            seed = program_seed(key, seat, self.sealed)
            game = {"rules": rules.for_players(players), "players": players, "seat": seat, "seed": seed}
            return ProgramPlayer(program, game | {"parameters": dict(self.values)})
        assert self.strategy
        if self.compiled:
            return self.strategy.compiled_player(self.compiled, self.start, self.values, seat, view_buffer)
        return self.strategy.interpreted_player(self.values, seat, view_buffer)


class Worker:
    job: Job  # Set by `take`, which comes before any other call.

    def __init__(self, shared: SharedState | None = None) -> None:
        self.shared = shared or SharedState()
        self.view_buffers = [ViewBuffer() for _ in range(4)]
        self.programs = ProgramPool(self.shared)
        self.files: dict[str, FileWatch] = {}  # By digest, as are the strategies.
        self.loads = 0  # Goes up whenever its entrants have to be made ready again.
        self.repeat_due: dict[str, float] = {}  # By label: the play that is left until a game is repeated.
        self._strategies: dict[str, LoadedStrategy] = {}
        self._bots: dict[int, LoadedEntrant] = {}

    def take(self, job: Job) -> None:
        self.job, self._bots, self.loads = job, {}, self.loads + 1
        self.programs.take(job)
        self._strategies = {digest: s for digest, s in self._strategies.items() if s.game is job.plan.game}
        for digest in self.files.keys() & job.sources.keys():
            watch, source = self.files[digest], job.sources[digest]
            if watch.opened.contradicts(source.opened) or watch.source.origin != source.origin:
                self._forget(digest)
            else:
                watch.opened = source.opened | watch.opened

    def _watch(self, entrant: Entrant) -> FileWatch:
        if entrant.source not in self.files:
            self.files[entrant.source] = FileWatch(entrant.label, self.job.sources[entrant.source])
        return self.files[entrant.source]

    def _forget(self, digest: str) -> FileWatch:
        self._strategies.pop(digest, None)
        self.programs.drop_users_of(self.files[digest])
        self._bots, self.loads = {}, self.loads + 1
        return self.files.pop(digest)

    def _settle_files(self, digest: str, *, loading: bool = False) -> bool:
        try:
            if self.files[digest].settle(loading=loading):
                return True
        except InputError:
            self._forget(digest)  # So that the next call is refused too.
            raise
        old = self._forget(digest)
        new = self.files[digest] = FileWatch(old.label, dataclasses.replace(old.source, opened=old.opened))
        new.written_once = old.written_once
        if new.source.copy and not old.source.copy:
            log.warning("%s", changed_notice(old.label, new.source))
        return False

    def settle(self) -> bool:
        """False if the games since the last call are void: a file has changed, or state has passed between them."""
        self.programs.end_watches()
        sound = [strategy.globals.settle() for strategy in self._strategies.values()]
        sound += [self._settle_files(digest) for digest in self.files.keys() & self.job.sources.keys()]
        for digest, strategy in self._strategies.items():
            if strategy.globals.stateful and digest in self.files:
                log.warning("%s keeps state in its globals, %s", self.files[digest].label, _RELOADED)
        return all(sound)

    def newly_opened(self) -> dict[str, Opened]:
        """By digest, what the job's sources do not know of."""
        found = {d: self.files[d].opened.beyond(s.opened) for d, s in self.job.sources.items() if d in self.files}
        return {digest: opened for digest, opened in found.items() if opened != Opened()}

    @contextmanager
    def _loading(self, label: str) -> Iterator[None]:
        self.shared.in_batch = False
        try:
            yield
        except StrategyFailedError as failed:
            raise BatchFailedError(Failure(label, LOAD, f"could not load: it {failed.reason}", failed.trace)) from None

    def _strategy(self, entrant: int) -> LoadedStrategy:
        planned = self.job.plan.strategies[entrant]
        digest, source = planned.source, self.job.sources[planned.source]
        while digest not in self._strategies:
            watch = None if source.is_bundled else self._watch(planned)
            try:
                with self.shared.doing(LOADING, entrant):
                    source, access = (watch.source, watch.access) if watch else (source, None)
                    self._strategies[digest] = LoadedStrategy(
                        source, planned.label, self.shared, access, self.job.plan.game
                    )
            except StrategyFailedError:
                if not watch or self._settle_files(digest, loading=True):
                    raise
            else:
                if watch:
                    self._settle_files(digest, loading=True)
        return self._strategies[digest]

    def _load(self, job: Job, entrant: int, compile: bool) -> tuple[LoadedEntrant, str]:
        """Also gives the reason if it does not compile."""
        strategy = job.plan.strategies[entrant]
        with self._loading(strategy.label):
            loaded, values = self._strategy(entrant), strategy.parameters
            loaded.try_values(values, entrant)
            wanted = compile and job.compiles(strategy) and loaded.definition.game is loaded.game
            try:
                code = loaded.compiled(values, entrant) if wanted else ()
            except NotCompilableError as refusal:
                return LoadedEntrant(loaded.game, values, loaded), str(refusal)
            return LoadedEntrant(loaded.game, values, loaded, *code), ""

    def inspect(self, entrant: int, compile: bool) -> StrategyInfo:
        """Loads a strategy, and compiles it into the cache for all workers."""
        bot, why_interpreted = self._load(self.job, entrant, compile)
        if not self.settle():
            return self.inspect(entrant, compile)
        assert bot.strategy
        definition, opened = bot.strategy.definition, self.newly_opened().get(bot.strategy.source.digest, Opened())
        found = why_interpreted, bot.strategy.unseeded, definition.near_misses, opened | Opened(loaded=True)
        return StrategyInfo(definition.about, definition.parameters, *found, definition.has_hooks, definition.games)

    def bot(self, entrant: int) -> LoadedEntrant:
        if entrant not in self._bots:
            ready = self._ready(self.job, self.job.plan.strategies[entrant], entrant)
            self._bots[entrant] = ready
        return self._bots[entrant]

    def _ready(self, job: Job, strategy: Entrant, entrant: int) -> LoadedEntrant:
        if strategy.command:
            program = self.programs.program(strategy, self._watch(strategy))
            seats = job.plan.seats * any(table.entrants.count(entrant) > 1 for table in job.plan.tables)
            by_seat = [self.programs.program(strategy, self._watch(strategy), seat) for seat in range(seats)]
            return LoadedEntrant(
                job.plan.game,
                strategy.parameters,
                program=program,
                programs=self.programs,
                by_seat=by_seat,
                sealed=strategy.sealed,
            )
        bot, why_interpreted = self._load(job, entrant, compile=True)
        if why_interpreted:  # It compiled with its default parameters, so no notice has been given.
            log.warning("%s", interpreted_notice(strategy.label, why_interpreted))
        if not bot.compiled:
            install_native_forms(bot.game)  # Now, so that no batch is slowed by it.
        return bot
