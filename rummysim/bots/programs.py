"""Strategies in any language: programs that speak JSON lines. See docs/protocol.md."""

import io
import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim import limits
from rummysim.bots.failures import EXIT, ILLEGAL, LOAD, FoulError, illegal
from rummysim.bots.players import Player
from rummysim.bots.sources import Source
from rummysim.engine import machine
from rummysim.engine.cards import card_names
from rummysim.engine.legal import legal_moves
from rummysim.engine.moves import meld_names, move_text, parse_move, seat_of
from rummysim.engine.state import Hand
from rummysim.engine.view import as_view
from rummysim.errors import InputError, quoted


def _where_to_run(command: tuple[str, ...], folder: str, source: Source) -> tuple[list[str], Path]:
    """The command as it was given, or one that runs the copy of files that have changed or are far away."""
    if source.folder == Path(source.origin) and os.path.isdir(folder):
        return list(command), Path(folder)
    words = [str(source.folder / Path(w).name) if Path(w).name in source.files else w for w in command]
    return words, source.folder


class Program:
    """A running program. Reads and writes block: whoever watches the worker ends a hang."""

    def __init__(self, command: tuple[str, ...], folder: str, source: Source) -> None:
        self._command, self._folder = _where_to_run(command, folder, source)
        self._process: subprocess.Popen[bytes] | None = None
        self._ever_answered = False
        self.warm = False  # It has answered since it last started.

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            process = subprocess.Popen(
                self._command,
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
        except OSError as error:
            raise FoulError(LOAD, f"could not start: {error}") from None
        self._replies = io.BufferedReader(process.stdout)  # type: ignore[type-var]
        return process

    def _gone(self) -> FoulError:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        status = self._process.returncode
        self.stop()
        what = "closed its input or output" if status is None else f"exited with status {status}"
        return FoulError(EXIT, what) if self._ever_answered else FoulError(LOAD, f"{what} before its first move")

    def tell(self, message: dict[str, Any]) -> None:
        self._process = self._process or self._start()
        assert self._process.stdin
        unsent = json.dumps(message).encode() + b"\n"
        try:
            while unsent:
                unsent = unsent[self._process.stdin.write(unsent) :]
        except OSError:
            raise self._gone() from None

    def ask(self, message: dict[str, Any]) -> str:
        self.tell(message)
        line = self._replies.readline(limits.REPLY_KB * 1024 + 2)
        if not line:
            raise self._gone()
        if len(line.rstrip(b"\r\n")) > limits.REPLY_KB * 1024:
            self.stop()
            raise FoulError(ILLEGAL, f"sent a reply longer than the limit of {limits.REPLY_KB} KB")
        self.warm = self._ever_answered = True
        return line.decode("utf-8-sig", errors="replace").strip()

    def stop(self, patience: float = 0) -> None:
        """Closes its input, and kills it if it has not ended within `patience` seconds."""
        process, self._process, self.warm = self._process, None, False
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

    def _question(self, hand: Hand) -> dict[str, Any]:
        view = as_view(hand)
        news, self._told = hand.history[self._told : hand.now.move_count], hand.now.move_count
        return {
            "type": "move",
            "seat": view.seat,
            "hand": card_names(view.hand._mask),
            "table": [meld_names(meld._mask) for meld in view.table],
            "discards": list(map(str, view.discards)),
            "stock": view.stock,
            "hand_sizes": list(view.hand_sizes),
            "scores": list(view.scores),
            "known": [card_names(cards._mask) for cards in view.known_by],
            "hand_number": view.hand_number,
            "dealer": view.dealer,
            "turn": view.turn,
            "laid_by": list(view.laid_by),
            "history": [[seat_of(move), move_text(move)] for move in news],
            "legal": list(map(move_text, legal_moves(hand))),
        }

    def move(self, hand: Hand) -> None:
        reply = self.program.ask(self._question(hand))
        try:
            move = parse_move(reply.strip('"'))
        except InputError:
            # Its lines are out of step with the questions now, so it starts afresh.
            self.program.stop()
            hint = "print anything else to standard error"
            raise FoulError(ILLEGAL, f"answered {quoted(reply)}, which is not a move; {hint}") from None
        if fault := machine.apply(hand, move):
            raise illegal(move, fault)

    def take_back(self, move_count: int) -> None:
        self._told = min(self._told, move_count)

    def hand_ended(self, hand: Hand) -> None:
        self._told = 0

    def game_ended(self, hand: Hand, winner: int | None) -> None:
        scores = hand.scores[: hand.rules.players]
        # The game is over, so a program that is gone loses nothing: it starts again for the next.
        with suppress(FoulError):
            self.program.tell({"type": "result", "seat": self._seat, "scores": scores, "winner": winner})
