"""One source of Python, loaded, with the machine code that has passed its test."""

import functools
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.bots import compiler
from rummysim.bots.compiled_player import CompiledPlayer
from rummysim.bots.compiler.errors import NotCompilableError
from rummysim.bots.compiler.translation import Start, Translation
from rummysim.bots.definition import Definition, load_definition
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import StrategyFailedError, users_code
from rummysim.bots.machine_code import Compiled
from rummysim.bots.opened_files import FileAccess
from rummysim.bots.players import InterpretedPlayer, ViewBuffer
from rummysim.bots.randomness import uses_global_randomness
from rummysim.bots.side_effects import has_side_effects
from rummysim.bots.sources import Source
from rummysim.engine.game_type import GameType
from rummysim.engine.kernels import engine_digest
from rummysim.native import object_cache
from rummysim.values import Setting
from rummysim.workers.seat_globals import SeatGlobals
from rummysim.workers.shared_state import LOADING, VERIFYING, SharedState
from rummysim.workers.verify_compiled import ComparingPlayer, verify_on_sample

Values = Mapping[str, Setting]
_FIRST_AUDIT_SECONDS = 0.05
_TESTER = -1  # In place of a seat, for the globals that tests use.


@functools.cache
def _compiler_digest() -> str:
    return engine_digest() + object_cache.source_digest(Path(compiler.__path__[0]))


class LoadedStrategy:
    def __init__(
        self, source: Source, name: str, shared: SharedState, access: FileAccess | None, game: GameType
    ) -> None:
        self.source, self._name, self._shared, self._access = source, name, shared, access
        self.game = game
        self.definition = self._load()
        self.globals = SeatGlobals(self._load)
        self.audit_credit = _FIRST_AUDIT_SECONDS
        self._latest: Compiled | None = None
        self._has_side_effects = False
        self._tester: Definition | None = None

    def _load(self) -> Definition:
        with users_code():
            return load_definition(self.source, self._access, self.game.name)

    def _copy_for_tests(self) -> Definition:
        """One serves them all: code that compiles does not change its globals."""
        if not self._tester:
            with self._shared.doing(LOADING, self._shared.running_entrant):
                self._tester = self._load()
        return self._tester

    @functools.cached_property
    def unseeded(self) -> bool:
        return uses_global_randomness([decision.function for decision in self.definition.decisions.values()])

    def fresh_player(self, values: Values, view_buffer: ViewBuffer) -> InterpretedPlayer:
        """With globals that have not been through the run's games."""
        return InterpretedPlayer(self._load() if self.globals.stateful else self.definition, values, view_buffer)

    def _new_me(self, values: Values, entrant: int) -> Any:
        with self._shared.doing(LOADING, entrant), users_code():
            return self.definition.new_memory(values)

    def try_values(self, values: Values, entrant: int) -> None:
        """Makes the first `me` with these parameters. Raises StrategyFailedError if that fails."""
        new_me = functools.partial(self._new_me, values, entrant)
        self._has_side_effects |= has_side_effects(self.definition.memory_class, self.definition.roots, new_me)

    def interpreted_player(self, values: Values, seat: int, view_buffer: ViewBuffer) -> InterpretedPlayer:
        return InterpretedPlayer(
            self._copy_for_tests() if seat == _TESTER else self.globals.for_game(seat), values, view_buffer
        )

    def compiled_player(
        self, code: Compiled, start: Start, values: Values, seat: int, view_buffer: ViewBuffer
    ) -> CompiledPlayer:
        def stand_in() -> InterpretedPlayer:
            with self._shared.doing(LOADING, self._shared.running_entrant):
                return self.interpreted_player(values, seat, view_buffer)

        return CompiledPlayer(code, start, stand_in, self._shared.tick)

    def comparing(self, code: Compiled, start: Start, values: Values, view_buffer: ViewBuffer) -> ComparingPlayer:
        interpreted = InterpretedPlayer(self._copy_for_tests(), values, view_buffer)
        return ComparingPlayer(self.compiled_player(code, start, values, _TESTER, view_buffer), interpreted)

    def _verdict_key(self, code: Compiled) -> str:
        return "verdict-" + object_cache.digest(
            map(str.encode, (code.key, self.source.files_digest, _compiler_digest(), self.game.name))
        )

    def _cause(self, code: Compiled, values: Values, reason: str) -> str:
        """Machine code holds the globals of one load, and Python those of another."""
        other = self._copy_for_tests()
        with suppress(NotCompilableError, StrategyFailedError), users_code():
            if Translation(other, functools.partial(other.new_memory, values)).is_like(code.translation):
                return reason
        return "its globals differ each time that it is loaded; give random numbers at the top of the file a fixed seed"

    def mark_miscompiled(self, code: Compiled, values: Values, reason: str) -> MiscompiledError:
        """Caches the failure, so that later runs interpret this strategy too. Returns the error to raise."""
        reason = self._cause(code, values, reason)
        object_cache.store(self._verdict_key(code), reason.encode())
        return MiscompiledError(reason, self.source.digest)

    def _verify(self, code: Compiled, start: Start, values: Values, entrant: int) -> None:
        def verdict() -> bytes:
            view_buffer = ViewBuffer()
            with self._shared.doing(VERIFYING, entrant):
                self._copy_for_tests()
                reason = verify_on_sample(
                    self.game, lambda: self.comparing(code, start, values, view_buffer), self._shared.tick
                )
            return (reason and self._cause(code, values, reason)).encode()

        if not self.source.is_bundled and (reason := object_cache.cached(self._verdict_key(code), verdict)):
            raise NotCompilableError(reason.decode())

    def compiled(self, values: Values, entrant: int) -> tuple[Compiled, Start]:
        """Raises NotCompilableError. Other parameters need other code only if they give `me` other types."""
        new_me = functools.partial(self._new_me, values, entrant)
        if self._has_side_effects:
            raise NotCompilableError(
                f"{self.source.main}, in __init__: it changes a global or draws random numbers; "
                "keep values in self, and choose at random in the first move, with view.random()"
            )
        if self._latest and (start := self._latest.start(new_me)):
            return self._latest, start
        self._latest, code = None, Compiled(self.definition, new_me, self._name)
        if not (start := code.start(new_me)):
            raise NotCompilableError("Me holds other things in each game; set what varies in the first move")
        self._verify(code, start, values, entrant)
        self._latest = code
        return code, start
