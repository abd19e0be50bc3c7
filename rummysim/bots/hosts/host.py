"""This module is the main program of a host, the confined process in which a user's Python runs.

A host loads the strategy once, and forks for each game, so that every game starts from the state just after loading.
Nothing here is relied on for safety, since the strategy can change all of it.
"""

import builtins
import functools
import gc
import io
import json
import os
import pdb
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from rummysim import bot  # noqa: F401  # Every strategy imports it.
from rummysim.bot_api.interpreted.cached_series import words_of
from rummysim.bot_api.interpreted.host_channel import ANSWER, DATA, HEADER_SIZE, MOVE
from rummysim.bots.compiled.export import export
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.bots.definition import Definition, definition_in
from rummysim.bots.failures import NOT_ITS_OWN, StrategyFailedError, users_code
from rummysim.bots.hosts import messages
from rummysim.bots.hosts.importing import run_file
from rummysim.bots.hosts.messages import HEADER
from rummysim.bots.hosts.refused_files import noting_refusals
from rummysim.bots.parameters import declaration
from rummysim.bots.players import InterpretedPlayer, ViewBuffer
from rummysim.bots.sources.pickling import open_old_pickles, unpickle_strategy
from rummysim.bots.sources.source import PICKLE
from rummysim.engine import arrays
from rummysim.engine.state import Hand
from rummysim.games import game_type
from rummysim.jit import seeding
from rummysim.jit.compiler.errors import NotCompilableError
from rummysim.sandbox import linux

_MOST_FILES = 256
# The offsets of these fields in a `HandMessage`, in 8-byte words.
_SEAT, _PHASE, _STREAMS, _GREEDY = (
    (HEADER_SIZE + getattr(Hand, n).offset) // 8 for n in ("seat", "phase", "rng", "greedy")
)


class _Host:
    def __init__(self, game: str) -> None:
        self._game, self._greedy = game, words_of(greedy_seat(game_type(game)))
        question = messages.HandMessage()
        self._view_buffer = ViewBuffer(question.hand)
        self._bytes, self._words = memoryview(question).cast("B"), words_of(question)

    def _send(self, message: bytes) -> None:
        rest = memoryview(message)
        while rest:
            rest = rest[self._output.write(rest) :]

    def _next_call(self) -> Any:
        """Handles requests for moves and hand endings until a method call arrives, and returns that call."""
        read, write, pack, raw, words = self._input.readinto, self._output.write, HEADER.pack, self._bytes, self._words
        hand, greedy, greedys_words = self._view_buffer.hand, self._greedy, slice(_GREEDY, _GREEDY + len(self._greedy))
        while count := read(raw):
            missing = HEADER_SIZE + words[1] - count
            if words[0] == DATA:
                return messages.unpacked(raw[HEADER_SIZE:count].tobytes() + messages.read_exactly(self._input, missing))
            if missing:
                raw[count : count + missing] = messages.read_exactly(self._input, missing)
            words[greedys_words], answer = greedy, 0
            try:
                if words[0] == MOVE:
                    answer = self._player.answer(hand, words[_PHASE])
                else:
                    self._player.hand_ended(hand)
            except StrategyFailedError as failed:
                self._send(messages.packed("failed", *failed.args))
            else:
                write(pack(ANSWER, answer, words[_STREAMS + words[_SEAT]]))
        os._exit(0)

    def _reply(self, work: Callable[..., Any], *arguments: Any) -> None:
        try:
            self._send(messages.packed("done", work(*arguments)))
        except StrategyFailedError as failed:
            self._send(messages.packed("failed", *failed.args))
        except NotCompilableError as refusal:
            self._send(messages.packed("refused", *refusal.args))

    def readline(self) -> str:
        """Returns a line that the user types at the terminal. The debugger reads its input here."""
        self._send(messages.packed("prompt"))
        size = HEADER.unpack(messages.read_exactly(self._input, HEADER.size))[1]
        return str(messages.unpacked(messages.read_exactly(self._input, size))[0])

    def _breakpoint(self) -> None:
        pdb.Pdb(stdin=self, stdout=sys.stdout, nosigint=True).set_trace(sys._getframe(1))  # type: ignore[arg-type]

    def _load(self) -> Definition:
        with users_code():
            if self._main.name == PICKLE:
                return Definition(unpickle_strategy(self._main.read_bytes()), self._game)
            return definition_in(run_file(self._main, self._root), self._game, self._root)

    def load(self, main: str, root: str, search_path: list[str], debugging: bool) -> Any:
        self._main, self._root = Path(main), root
        sys.path += [entry for entry in search_path if entry not in sys.path]
        sys.breakpointhook = self._breakpoint if debugging else lambda *_, **__: None
        self._search = list(sys.path), list(sys.path_hooks)
        seeding.install()
        open_old_pickles()
        with noting_refusals() as refused:
            self._definition = found = self._load()
        for name in dict.fromkeys(os.path.basename(path) for path in refused[:5]):
            found.near_misses.append(f"{name} could not be opened, and it plays without. {NOT_ITS_OWN}.")
        parameters = json.dumps({name: declaration(parameter) for name, parameter in found.parameters.items()})
        return found.about, parameters, found.near_misses, list(found.decisions), found.games

    def reload(self) -> None:
        """Loads the strategy again, on systems that cannot fork. Libraries keep their state."""
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__file__", "")).startswith(self._root):
                del sys.modules[name]
        sys.path[:], sys.path_hooks[:] = self._search
        self._definition = self._load()

    def prepare(self, values: dict[str, Any], compiling: bool) -> Any:
        """Checks that a `me` can be made. If `compiling`, returns the `me` and the code as data for the compiler."""
        with users_code(NotCompilableError):
            return export(self._definition, values) if compiling else self._definition.new_memory(values) and None

    def start_game(self, values: dict[str, Any], seed: int) -> None:
        seeding.start_game(seed)
        self._player = InterpretedPlayer(self._definition, values, self._view_buffer)
        seeding.start_moves()

    @functools.cached_property
    def _offsets(self) -> dict[int, int]:
        """Returns the offset of each file left open for reading. Forks share offsets, so these must be restored."""
        import fcntl

        offsets = {}
        for number in range(3, _MOST_FILES):
            with suppress(OSError):
                if fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
                    offsets[number] = os.lseek(number, 0, os.SEEK_CUR)
        return offsets

    def _fork(self) -> bool:
        """Forks, and returns True in the fork. The host waits, reports the fork's exit status, and returns False."""
        for number, offset in self._offsets.items():
            os.lseek(number, offset, os.SEEK_SET)
        gc.freeze()  # A collection in the fork would copy every page.
        if not (pid := os.fork()):
            return True
        self._send(messages.packed("ended", os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
        return False

    def run(self) -> NoReturn:
        self._input, self._output = io.FileIO(os.dup(0)), io.FileIO(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", write_through=True)
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        linux.prctl(linux.ADOPT_ORPHANS, 1)  # So that its worker can see what a game has left running.
        while True:
            name, forking, *arguments = self._next_call()
            if not forking or self._fork():
                self._reply(getattr(self, name), *arguments)


@functools.cache
def prepare(game: str) -> Callable[[], NoReturn]:
    """Does the setup that all hosts of a game share, and returns their main function."""
    random.seed(0)
    return _Host(game).run


def prepare_for_a_policy(game: str) -> Callable[[], NoReturn]:
    """Also loads the code of observations. A host cannot read the cache, and would compile that for every game."""
    for kernel in (arrays.fill_observation, arrays.fill_mask):
        kernel.of(game_type(game))
    return prepare(game)
