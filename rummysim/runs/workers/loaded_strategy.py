"""This module holds a Python strategy in a worker, with the machine code that has passed verification."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.compiled.machine_code import Compiled, NewMe, Portable, compiler_digest
from rummysim.bots.compiled.player import CompiledPlayer
from rummysim.bots.definition import Description, bundled_definition
from rummysim.bots.hosts.hosted import HostedPlayer, Hosts
from rummysim.bots.players import InterpretedPlayer, Player, ViewBuffer
from rummysim.bots.sources.source import Source
from rummysim.bots.supervisor import Supervisor
from rummysim.common.values import Setting
from rummysim.engine.game_type import GameType
from rummysim.jit import object_cache
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.jit.compiler.products import Start
from rummysim.runs.plans.plan import Job
from rummysim.runs.workers.shared_state import COMPILING, VERIFYING, SharedState
from rummysim.runs.workers.verify_compiled import ComparingPlayer, verify_on_sample

Values = Mapping[str, Setting]
_FIRST_AUDIT_SECONDS = 0.05


class BundledStrategy:
    """A `BundledStrategy` is a loaded strategy whose Python is trusted to run in this process."""

    description: Description

    def __init__(self, source: Source, name: str, game: GameType, shared: SharedState) -> None:
        self.source, self._name, self.game, self._shared = source, name, game, shared
        self._latest: Compiled | None = None
        self._started: tuple[Values, Start] | None = None  # The next job often has the same parameters.
        self._load()

    def _load(self) -> None:
        self._definition = bundled_definition(self.source.main, self.game.engine)
        self.description, self._view_buffer = self._definition.description, ViewBuffer()

    def interpreted_player(self, values: Values) -> Player:
        return InterpretedPlayer(self._definition, values, self._view_buffer)

    def compiled_player(self, code: Compiled, start: Start, values: Values) -> CompiledPlayer:
        return CompiledPlayer(code, start, functools.partial(self.interpreted_player, values), self._shared.tick)

    def try_values(self, values: Values) -> None:
        """Raises StrategyFailedError if no `me` can be made with these parameters."""

    def for_the_compiler(self, values: Values) -> tuple[str, Callable[[], tuple[Any, NewMe]]]:
        """Returns the `known_as` and `load` arguments of `Compiled`."""
        known_as = self.source.digest + repr(values)
        return known_as, lambda: (self._definition, functools.partial(self._definition.new_memory, values))

    def _verify(self, code: Compiled, start: Start, values: Values) -> None:
        pass

    def _in_full(self, values: Values) -> Values:
        return {name: values.get(name, declared.default) for name, declared in self.description.parameters.items()}

    def portable(self, values: Values) -> Portable:
        return Compiled(self.game, self._name, *self.for_the_compiler(self._in_full(values))).portable

    def compiled(self, values: Values) -> tuple[Compiled, Start]:
        """Returns machine code and its start, or raises NotCompilableError. Code is reused if `me` keeps its types."""
        values = self._in_full(values)
        if self._latest and self._started and self._started[0] == values:
            return self._latest, self._started[1]
        known_as, load = self.for_the_compiler(values)
        with self._shared.doing(COMPILING, self._shared.running_entrant):
            if self._latest and self._latest.is_translated and (start := self._latest.start(load()[1])):
                self._started = values, start
                return self._latest, start
            self._latest, code = None, Compiled(self.game, self._name, known_as, load)
        self._verify(code, start := code.first_start, values)
        self._latest, self._started = code, (values, start)
        return code, start

    def close(self) -> None:
        pass


class UsersStrategy(BundledStrategy):
    """A `UsersStrategy` runs its Python only in hosts. Its machine code is made here, from the data they export."""

    def __init__(self, source: Source, name: str, job: Job, shared: SharedState, supervisor: Supervisor) -> None:
        game, debugging, self.verified_games = job.plan.game, bool(job.interpret), job.verified_games
        self.hosts, self.audit_credit = Hosts(source, name, game, supervisor, debugging), _FIRST_AUDIT_SECONDS
        self._stand_in: Any = None
        super().__init__(source, name, game, shared)

    def _load(self) -> None:
        self.description = self.hosts.description

    def interpreted_player(self, values: Values) -> Player:
        return HostedPlayer(self.hosts, values)

    def try_values(self, values: Values) -> None:
        self.hosts.try_values(values)

    def for_the_compiler(self, values: Values) -> tuple[str, Callable[[], tuple[Any, NewMe]]]:
        """Returns `known_as` and `load` from the host's export: the files, once run, do not determine the code."""
        self._known_as, exported = self.hosts.export(values)

        def load() -> tuple[Any, NewMe]:
            from rummysim.bots.compiled.stand_ins import StandIn

            self._stand_in = self._stand_in or StandIn(self.game, exported[0])
            return self._stand_in, self._stand_in.me_maker(exported[1])

        return self._known_as, load

    def check_that_loads_agree(self, values: Values) -> None:
        """Raises NotCompilableError if two loads differ. Compiled moves are not stored, so loads must be repeatable."""

        def check() -> bytes:
            if not self.hosts.loads_agree(values):
                raise NotCompilableError("its globals or its Me differ each time that it is loaded, as by the clock")
            return b""

        object_cache.cached(f"loads-agree-{self._known_as}", check)

    def comparing(self, code: Compiled, start: Start, values: Values) -> ComparingPlayer:
        return ComparingPlayer(self.compiled_player(code, start, values), self.interpreted_player(values))

    def _verdict_key(self, code: Compiled) -> str:
        facts = code.key, self.source.digest, compiler_digest(), self.game.engine, str(self.verified_games)
        return "verdict-" + object_cache.digest(map(str.encode, facts))

    def mark_miscompiled(self, code: Compiled, reason: str) -> MiscompiledError:
        """Caches the failure, so that later runs interpret this strategy too. Returns the error to raise."""
        object_cache.store(self._verdict_key(code), reason.encode())
        return MiscompiledError(reason, self.source.digest)

    def _verify(self, code: Compiled, start: Start, values: Values) -> None:
        def verdict() -> bytes:
            with self._shared.doing(VERIFYING, self._shared.running_entrant):
                new_player = functools.partial(self.comparing, code, start, values)
                return verify_on_sample(self.hosts, new_player, self.verified_games, self._shared.tick).encode()

        with self.hosts.supervisor.untimed():
            if reason := object_cache.cached(self._verdict_key(code), verdict):
                raise NotCompilableError(reason.decode())

    def close(self) -> None:
        self.hosts.close()
