"""This module plays the moves of programs: strategies in any language that speak JSON lines. See docs/protocol.md."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rummysim.bot_api.endings import HandEnd, ending_of
from rummysim.bots.failures import (
    EXIT,
    ILLEGAL,
    LOAD,
    StrategyFailedError,
    illegal,
)
from rummysim.bots.players import Player
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.bots.programs.process import GRACE_SECONDS, ProgramProcess
from rummysim.bots.programs.wide_messages import hand_so_far
from rummysim.bots.sources.source import Source
from rummysim.bots.supervisor import Supervisor
from rummysim.common.errors import InputError, quoted
from rummysim.engine import seam
from rummysim.engine.game_type import GameType
from rummysim.engine.moves import ends_turn, move_text
from rummysim.engine.parsing import parse_move
from rummysim.engine.state import NOBODY, Hand
from rummysim.jit.decorators import wrapped

_MOST_REPLIES_KEPT, _LONGEST_KEPT = 10_000, 256
_MOST_BANNER_LINES = 1000
_BRIEF_SECONDS = 0.2
_BETWEEN_MOVES = re.compile(r";|,(?=[\s\"']*(?:draw|meld|lay|discard|knock|pass|swap|declare|drop))", re.IGNORECASE)


def _line(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip()


class Program:
    """A `Program` exchanges lines with a program's process, which it starts on first use and again after a `stop`."""

    def __init__(
        self, label: str, source: Source, command: Sequence[str], folder: str, supervisor: Supervisor, game: GameType
    ) -> None:
        self.label, self._supervisor = label, supervisor
        self._start = lambda: ProgramProcess(source, command, folder, supervisor)
        self.game, self.writer = game, QuestionWriter(game)
        self._moves_by_reply: dict[bytes, tuple[int, ...]] = {}  # Whole lines that have been parsed before.
        self.process: ProgramProcess | None = None
        self.spoiled = False  # Its answers may be out of step with the questions, so it has to start afresh.
        self.warm = False  # It has answered since it last started.
        self._lingers = False  # It once kept running after its input closed, so it gets less grace.

    def _gone(self) -> StrategyFailedError:
        assert self.process
        process, warm = self.process, self.warm
        what = process.ending()
        self.stop(deadline=0)
        failure = StrategyFailedError(
            EXIT if warm else LOAD, what + " before its first move" * (not warm) + process.cure()
        )
        return self._supervisor.hang() or failure

    def _write(self, lines: bytes | memoryview) -> bool:
        if not self.process:
            self.process = self._start()
        if self._supervisor.logging:
            self._supervisor.log(self.label, ">", bytes(lines))
        return self.process.write(lines)

    def _read(self) -> bytes:
        assert self.process
        if not (line := self.process.read_line()):
            raise self._gone()
        if self._supervisor.logging:
            self._supervisor.log(self.label, "<", line)
        return line

    def tell(self, lines: bytes) -> None:
        """Sends lines that need no answer. No move is at stake, so a program that has ended is not penalised."""
        with suppress(StrategyFailedError):
            if self.process:
                self._write(lines)
            else:
                with self._supervisor.loading():
                    self._write(lines)
        if self._supervisor.hang():  # It has stopped reading.
            self.stop(deadline=0)

    def _moves_in(self, line: bytes) -> tuple[int, ...]:
        """Returns the moves in a line: one, or several with semicolons or as a JSON list. Any other line gives ()."""
        try:
            parts = _BETWEEN_MOVES.split(_text(line).strip("[]; "))
            moves = tuple(parse_move(self.game, part.strip("\"' ")) for part in parts)
        except InputError:
            return ()
        if line.endswith(b"\n") and len(line) <= _LONGEST_KEPT and len(self._moves_by_reply) < _MOST_REPLIES_KEPT:
            self._moves_by_reply[line] = moves
        return moves

    def _past_the_banner(self) -> bytes:
        """Returns the program's first line that is a move. The lines before that one go to the log."""
        line = self._read()
        for _ in range(_MOST_BANNER_LINES):
            if self._moves_in(line):
                break
            self._supervisor.show(line)
            try:
                line = self._read()
            except StrategyFailedError as failed:
                last = f"{failed.reason}; its last line was {quoted(_text(line))}, which is not a move"
                raise StrategyFailedError(failed.kind, last) from None
        self.warm = True
        return line

    def ask(self, lines: bytes | memoryview) -> tuple[int, ...]:
        """Sends the lines, and returns the moves that the program answers, legal or not."""
        self.spoiled = True
        if self.warm:
            if not self._write(lines):
                raise self._gone()
            line = self._read()
        else:
            with self._supervisor.loading():
                self._write(lines)
                line = self._past_the_banner()
        if not (moves := self._moves_by_reply.get(line) or self._moves_in(line)):
            hint = "print anything else to standard error"
            raise StrategyFailedError(ILLEGAL, f"answered {quoted(_text(line))}, which is not a move; {hint}")
        self.spoiled = False
        return moves

    def stop(self, deadline: float | None = None) -> None:
        """Closes the program's input, and kills it at `deadline` on the monotonic clock, or after a grace period."""
        process, self.warm, self.spoiled = self.process, False, False
        if process:
            grace = _BRIEF_SECONDS if self._lingers else GRACE_SECONDS
            ended = process.end(time.monotonic() + grace if deadline is None else deadline)
            self._lingers |= deadline is None and not ended
            self.process = None


class ProgramPlayer(Player):
    def __init__(self, program: Program, game: dict[str, Any]) -> None:
        """Queues the message that begins a game, whose content is `game`."""
        self.program, self._seat, self._told = program, game["seat"], 0
        self._unsent = _line({"type": "game"} | game)  # Messages that need no answer go with the next question.
        self._answered, self._last_move, self._apply = False, -1, program.game.functions[seam.apply]
        self._planned: tuple[int, ...] = ()  # The moves still to be played from an answer that held several.

    def _ask(self, hand: Hand) -> tuple[int, ...]:
        program, question = self.program, self.program.writer.question(hand, self._told)
        lines = self._unsent + question if self._unsent else question
        self._told, self._unsent, was_idle = hand.now.move_count, b"", not self._answered and program.process
        self.has_started = not program.warm
        try:
            moves = program.ask(lines)
        except StrategyFailedError as failed:
            if not was_idle or failed.kind not in (EXIT, LOAD):
                raise
            # The program may have exited after its last game. That must not forfeit this game.
            self.has_started = True
            moves = program.ask(lines)
        self._answered = True
        if len(moves) > 1 and any(ends_turn(move) for move in moves[:-1]):
            program.spoiled, ending = True, move_text(next(filter(ends_turn, moves))).split()[0]
            raise StrategyFailedError(
                ILLEGAL, f'answered "{move_text(moves[-1])}" after its {ending}, which ends a turn'
            )
        return moves

    def move(self, hand: Hand) -> None:
        moves = self._planned or self._ask(hand)
        self._planned = moves[1:]
        if fault := self._apply(hand, moves[0]):
            self.program.spoiled = True  # It may have answered twice.
            failure = illegal(hand, moves[0], fault)
            repeated = moves[0] == self._last_move
            raise StrategyFailedError(ILLEGAL, failure.reason + "; did it print its last answer twice?" * repeated)
        self._last_move = moves[0]

    def take_back(self, move_count: int) -> None:
        self._told, self._planned = min(self._told, move_count), ()

    def hand_ended(self, hand: Hand) -> None:
        now, players = hand.now, hand.rules.players
        message = {
            "type": "hand_end",
            "seat": self._seat,
            "hand_number": hand.number,
            "winner": None if hand.winner == NOBODY else hand.winner,
            "points": now.points,
            **ending_of(hand),
            "scores": hand.scores[:players],
            "hands": [list(map(str, cards)) for cards in wrapped(HandEnd, hand).hands],
            **hand_so_far(hand, self._seat, self._told),
        }
        self._unsent, self._told, self._planned = self._unsent + _line(message), 0, ()

    def game_ended(self, hand: Hand, winner: int | None) -> None:
        result = {"type": "result", "seat": self._seat, "scores": hand.scores[: hand.rules.players], "winner": winner}
        self.program.tell(self._unsent + _line(result))
