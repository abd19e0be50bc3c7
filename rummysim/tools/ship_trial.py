"""This module plays a shipped module against its original, move by move."""

import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any, cast

from rummysim.bot_api.endings import HOOKS
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.bots.failures import describe_position
from rummysim.bots.players import tell_hand_ended
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.bots.programs.player import ProgramPlayer
from rummysim.engine import seam
from rummysim.engine.copies import copy_hand
from rummysim.engine.game_type import GameType
from rummysim.engine.moves import TEXTS
from rummysim.engine.parsing import parse_move
from rummysim.engine.rules import Rules
from rummysim.engine.seating import ASKING, Seating
from rummysim.engine.state import Hand
from rummysim.engine.steps import is_choosing
from rummysim.jit.splitmix import derive
from rummysim.records.referee import Referee, would_play
from rummysim.runs import defaults
from rummysim.runs.workers.worker import LoadedEntrant
from rummysim.tools.bots_here import blaming

_MOST_SECONDS = 10
_MOST_STEPS = 2 * 10**10  # For one message, which is some seconds' work.
_ROUNDING = (
    "The last bit of a function such as exp, or of a product of matrices, may differ in WebAssembly. "
    "If it decides a tie, round the values first, as with round(value, 9)."
)


class RefusedError(Exception):
    """This error carries the text of a module's error."""


class Runtime:
    """A `Runtime` runs a shipped module in this process. To a `ProgramPlayer` it stands for a program."""

    warm, process = True, None

    def __init__(self, module: bytes, game: GameType) -> None:
        import wasmtime

        config, self.game, self.writer = wasmtime.Config(), game, QuestionWriter(game)
        config.consume_fuel, config.cranelift_opt_level = True, "none"
        self._store = wasmtime.Store(wasmtime.Engine(config))
        self._store.set_fuel(_MOST_STEPS)
        instance: Any = wasmtime.Instance(self._store, wasmtime.Module(self._store.engine, module), [])
        self._exports = instance.exports(self._store)
        self._input, self._error = (self._exports[name](self._store) for name in ("input", "error"))

    def _text_at(self, address: int) -> str:
        return str(self._exports["memory"].read(self._store, address, address + 1000).partition(b"\0")[0].decode())

    def send(self, line: bytes) -> str:
        self._store.set_fuel(_MOST_STEPS)
        self._exports["memory"].write(self._store, line, self._input)
        if (answer := self._exports["answer"](self._store, len(line), 0)) < 0:
            raise RefusedError(self._text_at(self._error))
        return self._text_at(answer)

    def ask(self, lines: bytes) -> tuple[int, ...]:
        return tuple(parse_move(self.game, text) for text in map(self.send, bytes(lines).splitlines()) if text)

    tell = ask


class _Trial:
    """A `_Trial` is one game against greedy. The original sees the real hand, and the module only messages."""

    def __init__(self, runtime: Runtime, bot: LoadedEntrant, rules: Rules, players: int, number: int) -> None:
        self._referee, self._seat = Referee(rules, players, board=number), number % players
        game = {"rules": rules.for_players(players), "players": players, "seat": self._seat, "seed": number}
        self._shipped = ProgramPlayer(cast(Any, runtime), game)
        self._label, self.original = bot.entrant.label, bot.player(self._seat, players, rules, number)
        self._key, self._decisions, self._before, self._spare = derive(0, number), 0, Hand(), Hand()
        self._has_hooks = bool(bot.strategy and HOOKS.keys() & bot.strategy.description.decisions)

    def _seeded(self) -> Hand:
        """Returns a copy of the hand, with the random numbers that the module has for its next decision."""
        self._decisions += 1
        copy_hand(self._before, self._referee.hand)
        self._before.rng[self._seat].state = derive(self._key, self._decisions)
        return self._before

    def _compare_choice(self) -> int:
        hand, before, refusal = self._referee.hand, self._seeded(), ""
        try:
            while is_choosing(hand, before):
                self._shipped.move(hand)
        except RefusedError as error:
            refusal = str(error)
        with blaming(self._label, self._spare):  # If the bot itself is at fault, its Python says more.
            wanted = would_play(self.original, before, self._spare)
        played = hand.history[before.now.move_count : hand.now.move_count]
        if refusal or wanted != played:
            ours, theirs = (", ".join(TEXTS[move] for move in moves) for moves in (played, wanted))
            why = refusal or f"As WebAssembly it plays {ours}, where the original plays {theirs}. {_ROUNDING}"
            raise RefusedError(f"{why}\n\n{describe_position(before)}")
        return len(wanted)

    def moves_compared(self) -> Iterator[int]:
        referee, hand, seating = self._referee, self._referee.hand, Seating()
        referee.install_greedy_seat()
        for seat in {*range(referee.players)} - {self._seat}:
            seating.seats[seat] = greedy_seat(referee.game)
        while not referee.game_over:
            referee.deal()
            while seam.play_hand(hand, seating) == ASKING:
                yield self._compare_choice()
            self._shipped.hand_ended(hand)
            if self._has_hooks:
                with blaming(self._label, hand):
                    tell_hand_ended(self.original, self._seeded(), self._seat)
        self._shipped.game_ended(hand, referee.winner())


def compare_in_play(runtime: Runtime, bot: LoadedEntrant, rules: Rules, players: int) -> int:
    """Plays games until enough moves have agreed, and returns their number. Raises RefusedError."""
    moves, games, deadline = 0, 0, time.monotonic() + _MOST_SECONDS
    while True:
        trial, games = _Trial(runtime, bot, rules, players, games), games + 1
        with closing(trial.original):
            for count in trial.moves_compared():
                if (moves := moves + count) >= defaults.SHIPPED_MOVES or time.monotonic() > deadline:
                    return moves
