"""This module lets a person play a game at the terminal."""

import re
from collections.abc import Sequence

from rich.text import Text

from rummysim.bot_api.view import as_view
from rummysim.common.errors import InputError, quoted
from rummysim.engine import seam
from rummysim.engine.cards import parse_card, words_of
from rummysim.engine.faults import DRAW_FIRST
from rummysim.engine.game_type import game_of
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import (
    DISCARD,
    LAY_BEST,
    LAY_OUT,
    PILE,
    STOCK,
    as_all_see,
    as_seen_by,
    encode,
    kind_of,
    names_on_table,
)
from rummysim.engine.parsing import parse_meld, parse_move
from rummysim.engine.state import DRAWING, FORCED, LAYING, OVER, Hand
from rummysim.learning.worth import Worth
from rummysim.report import terminal
from rummysim.report.transcript import Narrator
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import Options
from rummysim.tools.interactive import PERSON, InteractiveGame

_HINTS = 4  # How many options a hint shows with their chances.
_WORDS = {
    STOCK: ("s", "stock", "draw", "deck", "draw stock"),
    PILE: ("t", "take", "p", "pile", "top", "draw discard", "draw pile", "take discard"),
}


def read_move(text: str, hand: Hand) -> int:
    """Returns the move that a person most likely means by the typed text."""
    if (own := game_of(hand).typed_move(text, hand)) is not None:
        return own
    for move, words in _WORDS.items():
        if text in words:
            return move._code
    if found := re.fullmatch(r"(lay[ -]?off|lay|l|swap) (\S+)(?: (?:on )?(?:meld )?(\d{1,3}))?", text):
        verb, numbers = (
            "swap" if found[1] == "swap" else "layoff",
            [found[3]] if found[3] else range(hand.now.meld_count or 1),
        )
        moves = [parse_move(game_of(hand), f"{verb} {found[2]} {number}") for number in numbers]
        return next((move for move in moves if not seam.fault_of(hand, move)), moves[0])
    verb, cards = re.fullmatch(r"(?:(meld|m|lay|l|discard|throw|d) )?(.*)", text).groups()  # type: ignore[union-attr]
    try:
        meld, masks = parse_meld(words_of(cards)), words_of(cards)
    except InputError:
        if verb:
            raise
        raise InputError(f"{quoted(text)} is not a move. Type ? for help.") from None
    if len(masks) == 1 and verb not in ("meld", "m"):
        return encode(DISCARD, parse_card(masks[0]))
    return parse_move(game_of(hand), text) if not masks else meld


class _Table:
    def __init__(self, game: InteractiveGame, labels: Sequence[str], adviser: str) -> None:
        self._host, self._hand, self._adviser = game, game.referee.hand, adviser
        self._game, self.out = game.referee.game, terminal.console()
        self.narrator = Narrator(self.out, labels)

    def _show_position(self) -> None:
        view, say = as_view(self._hand), self.narrator
        if self._hand.phase <= DRAWING:
            sizes = (
                f"holds {size}" if playing else "is out"
                for size, playing in zip(view.hand_sizes, view.playing, strict=True)
            )
            held = ", ".join([f"{label} {size}" for label, size in zip(say.labels, sizes, strict=True)][1:])
            self.out.print(
                Text.assemble("\nTop discard ", say.cards([str(view.top)]), f"; stock {view.stock}; {held}.")
            )
        if view.table:
            melds = [Text.assemble(f"[{n}] ", say.cards(names_on_table(self._hand, n))) for n in range(len(view.table))]
            self.out.print(Text.assemble("Table      ", Text("   ").join(melds)))
        self.out.print(Text.assemble("Your hand  ", say.held(self._hand, PERSON)))
        for heading, text in self._game.remarks(self._hand):
            self.out.print(say.with_cards(f"{heading.capitalize():<9}  {text}"))

    def _try(self, text: str) -> bool:
        hand, made = self._hand, self._hand.now.move_count
        move, was_laying = read_move(text, hand), hand.phase == LAYING
        if kind_of(move) not in (LAY_BEST, LAY_OUT):
            fault = seam.apply(hand, move)
        else:
            fault = DRAW_FIRST if hand.phase <= DRAWING else seam.lay(hand, move)
            hand.phase = LAYING if was_laying and hand.phase != OVER else hand.phase
        if fault or made == hand.now.move_count:
            self.out.print(f"Not allowed: {self._game.faults[fault]}." if fault else "There is nothing to lay.")
        return made != hand.now.move_count

    def _told(self, moves: list[int]) -> Text:
        return self.narrator.moves(as_all_see(moves))

    def _hint(self) -> None:
        lines, worth = self._host.rated_options(), Worth.of(self._host.referee.rules, self._host.referee.players)
        best = lines[0].moves if lines else self._host.advice()
        self.out.print(Text.assemble(f"Here, {self._adviser} ", self._told(best), "."))
        for place, line in enumerate(lines[:_HINTS]):
            heading = "" if place else "Expected" if worth.span else "To win"
            self.out.print(Text.assemble(f"{heading:<9}  {worth.text(line.chance):>5}  ", self._told(line.moves)))

    def ask_person(self) -> None:
        """Prompts the person until an input makes a move. Raises EOFError if the person leaves."""
        self._show_position()
        while True:
            text = " ".join(input(self._game.prompt(self._hand)).lower().split())
            if text in ("q", "quit", "exit"):
                raise EOFError
            if text in ("h", "hint"):
                self._hint()
            elif text in ("", "?", "help"):
                self.out.print(self._game.play_help)
            else:
                try:
                    if self._try(text):
                        return
                except InputError as error:
                    self.out.print(str(error))

    def play_hand(self) -> None:
        hand, say = self._hand, self.narrator
        self._host.referee.deal()
        self.out.print(f"Hand {hand.number + 1}. {say.labels[hand.dealer]} deals.", style="bold")
        while hand.phase != OVER:
            seat, made = hand.seat, hand.now.move_count
            if seat == PERSON and hand.phase == FORCED and len(legal_moves(hand)) == 1:
                seam.apply(hand, legal_moves(hand)[0])
            elif seat == PERSON:
                self.ask_person()
            else:
                self._host.let_bot_play()
            moves = [as_seen_by(move, PERSON) for move in hand.history[made : hand.now.move_count]]
            self.out.print(Text.assemble(f"{say.labels[seat]} ", say.moves(moves), "."))
        say.ending(hand)
        self._host.end_hand()


def play_game(options: Options, opponents: Sequence[StrategySpec], adviser: StrategySpec) -> None:
    with InteractiveGame(options, opponents, adviser) as game:
        table = _Table(game, ["player", *(one.label for one in opponents)], adviser.label)
        goal, keys = game.referee.game.goal(options.rules), game.referee.game.play_help
        table.out.print(f"You are player. {goal}; seed {options.seed}.\n{keys}\n")
        try:
            while not game.referee.game_over:
                table.play_hand()
        except EOFError:
            table.out.print(f"\nYou left the game. Scores: {table.narrator.scores(game.referee.hand)}.")
            return
        winner = game.referee.winner()
        endings = {None: "The win is shared.", PERSON: "You win!"}
        ending = endings.get(winner) or f"{table.narrator.labels[winner or 0]} wins."
        table.out.print(ending, style="bold")
