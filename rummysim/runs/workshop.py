"""What a process that plays keeps between batches: loaded strategies and running programs."""

import ctypes
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

from rummysim.bots import memory, reach
from rummysim.bots.compiled import Compiled, compile_definition, greedy_seat
from rummysim.bots.definition import Definition, keeps_global_state, load_definition
from rummysim.bots.failures import LOAD, FoulError, users_code
from rummysim.bots.memory import Field, NotCompilableError
from rummysim.bots.naming import DECISIONS
from rummysim.bots.parameters import Parameter
from rummysim.bots.players import CompiledPlayer, InterpretedPlayer, Mirror, Player
from rummysim.bots.programs import Program, ProgramPlayer
from rummysim.bots.sources import Source
from rummysim.engine import chance
from rummysim.engine.rules import Rules
from rummysim.engine.state import Seat
from rummysim.runs.batches import Failure, TroubleError
from rummysim.runs.desk import LOADING, Desk
from rummysim.runs.plan import Job, Strategy
from rummysim.values import Setting


@dataclass(frozen=True)
class Profile:
    """What loading a strategy showed."""

    about: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    why_interpreted: str = ""
    unseeded: bool = False  # It uses randomness that the run's seed does not reach.


class Script:
    """One source of Python, loaded."""

    def __init__(self, source: Source, name: str) -> None:
        self.source, self._name = source, name
        with users_code():
            self.definition = load_definition(source)
        self._forms: dict[tuple[Field, ...], Compiled | str] = {}
        self._copies: dict[int, Definition] = {}

    @functools.cached_property
    def _stateful(self) -> bool:
        return keeps_global_state(self.source)

    def compiled(self, me: object) -> Compiled | str:
        """The machine code for a memory of this shape, or why there is none."""
        try:
            fields = memory.fields_of(me)
        except NotCompilableError as refusal:
            return str(refusal)
        if fields not in self._forms:
            try:
                self._forms[fields] = compile_definition(self.definition, fields, self._name)
            except NotCompilableError as refusal:
                self._forms[fields] = str(refusal)
        return self._forms[fields]

    def copy_for(self, seat: int) -> Definition:
        """Globals of the seat's own; new ones for every game if the code changes them."""
        if seat not in self._copies or self._stateful:
            with users_code():
                self._copies[seat] = load_definition(self.source)
        return self._copies[seat]


@dataclass
class Bot:
    """A strategy with its parameters, ready to sit down."""

    values: Mapping[str, Setting]
    script: Script | None = None
    compiled: Compiled | None = None
    start: bytes = b""  # Its compiled memory at the start of a game.
    program: Program | None = None

    def seat(self) -> Seat:
        """With 0 for each decision that Python has to make."""
        if self.compiled:
            return self.compiled.seat()
        defined = self.script.definition.decisions if self.script else DECISIONS
        return Seat(*(0 if name in defined else getattr(greedy_seat(), name) for name in DECISIONS))

    def player(self, seat: int, players: int, rules: Rules, key: int, mirror: Mirror) -> Player:
        if self.program:
            seed = chance.derive(chance.derive(chance.derive(key, 0), chance.PROGRAM_SEED), seat) & 0x7FFFFFFF
            return ProgramPlayer(self.program, seat, players, rules.for_players(players), seed)
        assert self.script
        if self.compiled:
            return CompiledPlayer(self.script.definition, self.compiled, self.values, self.start, mirror)
        return InterpretedPlayer(self.script.copy_for(seat), self.values, mirror)


class Workshop:
    def __init__(self, desk: Desk | None = None) -> None:
        self.desk = desk or Desk()
        self.mirrors = [Mirror() for _ in range(4)]
        self.programs: dict[tuple[str, str], Program] = {}
        self.spare = Mirror().spare
        self.job: Job | None = None
        self._scripts: dict[str, Script] = {}
        self._bots: dict[int, Bot] = {}

    def take(self, job: Job) -> None:
        self.job, self._bots = job, {}

    @property
    def spare_address(self) -> int:
        return ctypes.addressof(self.spare)

    def _load(self, source: Source, label: str, values: Mapping[str, Setting], entrant: int) -> tuple[Script, object]:
        self.desk.seated = False
        try:
            with self.desk.doing(LOADING, entrant):
                if source.digest not in self._scripts:
                    self._scripts[source.digest] = Script(source, label)
                script = self._scripts[source.digest]
                with users_code():
                    return script, script.definition.new_memory(values)
        except FoulError as foul:
            raise TroubleError(Failure(label, LOAD, f"could not load: it {foul.reason}", foul.trace)) from None

    def profile(self, entrant: int, compile: bool) -> Profile:
        """Loads a strategy with its default parameters, and compiles it into the cache for all workers."""
        assert self.job
        strategy = self.job.plan.strategies[entrant]
        script, me = self._load(self.job.sources[strategy.source], strategy.label, {}, entrant)
        form = script.compiled(me) if compile and strategy.label not in self.job.interpret else ""
        functions = [decision.function for decision in script.definition.decisions.values()]
        return Profile(
            script.definition.about,
            script.definition.parameters,
            form if isinstance(form, str) else "",
            reach.uses_global_randomness(functions),
        )

    def bot(self, entrant: int) -> Bot:
        assert self.job
        if entrant not in self._bots:
            self._bots[entrant] = self._ready(self.job, self.job.plan.strategies[entrant], entrant)
        return self._bots[entrant]

    def _ready(self, job: Job, strategy: Strategy, entrant: int) -> Bot:
        source = job.sources[strategy.source]
        if strategy.command:
            key = strategy.label, strategy.identity
            if key not in self.programs:
                self.programs[key] = Program(strategy.command, strategy.folder, source)
            return Bot({}, program=self.programs[key])
        script, me = self._load(source, strategy.label, strategy.parameters, entrant)
        form = "" if strategy.label in job.interpret else script.compiled(me)
        if isinstance(form, str):
            return Bot(strategy.parameters, script)
        return Bot(strategy.parameters, script, form, bytes(memory.pack(form.fields, me)))
