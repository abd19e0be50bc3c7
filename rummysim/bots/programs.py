"""Strategies in any language: programs that speak JSON lines. See docs/protocol.md."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from rummysim import limits
from rummysim.bots.failures import EXIT, ILLEGAL, LOAD, StrategyFailedError, illegal
from rummysim.bots.players import Player
from rummysim.bots.program_messages import QuestionWriter
from rummysim.bots.sources import Source
from rummysim.engine import state_machine
from rummysim.engine.moves import parse_move
from rummysim.engine.state import Hand
from rummysim.errors import InputError, quoted

_USUAL_REPLY_BYTES = 256
_MOST_REPLIES_KEPT = 10_000
_moves_by_reply: dict[bytes, int] = {}  # Whole lines that have been parsed before.


def _where_to_run(command: tuple[str, ...], folder: str, source: Source) -> tuple[list[str], Path]:
    """The command as it was given, or one that runs the copy of files that have changed or are far away."""
    if source.folder == Path(source.origin) and os.path.isdir(folder):
        return list(command), Path(folder)
    words = [str(source.folder / Path(w).name) if Path(w).name in source.files else w for w in command]
    return words, source.folder


class Program:
    """A running program. Reads and writes block: the worker's parent ends a hang."""

    def __init__(self, command: tuple[str, ...], folder: str, source: Source) -> None:
        self._command, self._folder = _where_to_run(command, folder, source)
        self._process: subprocess.Popen[bytes] | None = None
        self._writer = QuestionWriter()
        self._unread = b""  # What it sent after its latest reply.
        self._ever_answered = False
        self.warm = False  # It has answered since it last started.

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                self._command,
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
        except OSError as error:
            raise StrategyFailedError(LOAD, f"could not start: {error}") from None

    def _gone(self) -> StrategyFailedError:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        status = self._process.returncode
        self.stop()
        what = "closed its input or output" if status is None else f"exited with status {status}"
        kind, reason = (EXIT, what) if self._ever_answered else (LOAD, f"{what} before its first move")
        return StrategyFailedError(kind, reason)

    def _send(self, line: bytes | memoryview) -> IO[bytes]:
        """Returns where a reply would come."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            while (sent := process.stdin.write(line)) < len(line):
                line = line[sent:]
        except OSError:
            raise self._gone() from None
        return process.stdout

    def tell(self, message: dict[str, Any]) -> None:
        self._send(json.dumps(message).encode() + b"\n")

    def ask(self, hand: Hand, told: int) -> int:
        """The move that it answers, legal or not. It has heard `told` moves of this hand."""
        replies = self._send(self._writer.question(hand, told))
        received = self._unread or replies.read(_USUAL_REPLY_BYTES)
        self._unread = b""
        move = _moves_by_reply.get(received)
        line = received if move is not None else self._whole_line(received, replies)
        self.warm = self._ever_answered = True
        return self._parsed(line) if move is None else move

    def _whole_line(self, start: bytes, replies: IO[bytes]) -> bytes:
        if not start:
            raise self._gone()
        longest = limits.REPLY_KB * 1024
        received = latest = start
        while latest and b"\n" not in latest and len(received) < longest + 2:
            latest = replies.read(longest)
            received += latest
        text, ending, self._unread = received.partition(b"\n")
        if len(text.removesuffix(b"\r")) > longest:
            self.stop()
            raise StrategyFailedError(ILLEGAL, f"sent a reply longer than the limit of {limits.REPLY_KB} KB")
        return text + ending

    def _parsed(self, line: bytes) -> int:
        reply = line.decode("utf-8-sig", errors="replace").strip()
        try:
            move = parse_move(reply.strip('"'))
        except InputError:
            # Its lines are out of step with the questions now, so it starts afresh.
            self.stop()
            hint = "print anything else to standard error"
            raise StrategyFailedError(ILLEGAL, f"answered {quoted(reply)}, which is not a move; {hint}") from None
        if line.endswith(b"\n") and len(line) <= _USUAL_REPLY_BYTES and len(_moves_by_reply) < _MOST_REPLIES_KEPT:
            _moves_by_reply[line] = move
        return move

    def stop(self, patience: float = 0) -> None:
        """Closes its input, and kills it if it has not ended within `patience` seconds."""
        process, self._process, self.warm, self._unread = self._process, None, False, b""
        if process and process.stdin and process.stdout:
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(patience)
            process.kill()
            process.wait()
            process.stdout.close()


class ProgramPlayer(Player):
    def __init__(self, program: Program, seat: int, players: int, rules: dict[str, Any], seed: int) -> None:
        self.program, self._seat, self._told = program, seat, 0
        program.tell({"type": "game", "rules": rules, "players": players, "seat": seat, "seed": seed})

    def move(self, hand: Hand) -> None:
        told, self._told = self._told, hand.now.move_count
        move = self.program.ask(hand, told)
        if fault := state_machine.apply(hand, move):
            raise illegal(move, fault)

    def take_back(self, move_count: int) -> None:
        self._told = min(self._told, move_count)

    def hand_ended(self, hand: Hand) -> None:
        self._told = 0

    def game_ended(self, hand: Hand, winner: int | None) -> None:
        scores = hand.scores[: hand.rules.players]
        # The game is over, so a program that is gone loses nothing: it starts again for the next.
        with suppress(StrategyFailedError):
            self.program.tell({"type": "result", "seat": self._seat, "scores": scores, "winner": winner})
