"""A transcript shows a game to people, with a line for each turn and the suits as symbols."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rummysim.engine.cards import CARD_NAMES, SUIT_SYMBOLS, SUITS
from rummysim.engine.game_type import game_of
from rummysim.engine.masks import JOKER, SUIT
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAYOFF,
    MELD,
    OTHER,
    ends_turn,
    is_declaration,
    is_draw,
    is_drop,
    is_pass,
    is_swap,
    is_wrong_declaration,
    kind_of,
    meld_of,
    names_in,
    seat_of,
)
from rummysim.engine.multisets import cards_listed
from rummysim.engine.state import OVER, Hand
from rummysim.engine.table_view import Position, cards_named, outcome_of, position_of
from rummysim.records.verify import RecordChecker
from rummysim.report.document import one_line
from rummysim.report.rule_sentences import rule_sentences

_VERBS = {DRAW_STOCK: "draws", DRAW_DISCARD: "takes", MELD: "melds", LAYOFF: "lays off", DISCARD: "discards"}
CARD_IN_TEXT = re.compile(r"\b([A2-9TJQK][cdhs])\b")


def _move_in_words(move: int) -> str:
    cards = " ".join(names_in(move))
    if is_drop(move) or is_declaration(move):
        return "drops" if is_drop(move) else f"puts {cards} aside and declares{' wrongly' * is_wrong_declaration(move)}"
    if is_swap(move):
        return f"swaps {cards} for a joker of meld {meld_of(move)}"
    if kind_of(move) == OTHER:
        return "passes" if is_pass(move) else f"discards {cards} and knocks" if cards else "knocks"
    onto = f" on meld {meld_of(move)}" * (kind_of(move) == LAYOFF)
    return f"{_VERBS[kind_of(move)]} {cards or 'from the stock'}{onto}"


def in_words(moves: Iterable[int]) -> str:
    """Returns moves in words. A draw names no card if the card is hidden or the stock is gone."""
    return ", ".join(map(_move_in_words, moves))


def origin_of(record: dict[str, Any]) -> str:
    if "seed" in record:
        return f"seed {record['seed']}"
    return one_line(record["source"] + (f", id {record['id']}" if "id" in record else ""))


def forfeits_in_words(record: dict[str, Any]) -> list[str]:
    lines = []
    for forfeit in record.get("forfeits", []):
        sequel = f", and greedy played its seat on: {forfeit['reason']}" if "reason" in forfeit else ""
        lines.append(one_line(f"{record['players'][forfeit['seat']]} forfeited{sequel}."))
    return lines


def result_in_words(game: RecordChecker) -> str:
    """Returns the result of a game in words. The checker must have stepped through the whole record."""
    if not game.winners:
        return "The record stops here, before the end of the game."
    names, winner = list(map(one_line, game.labels)), game.result()["winner"]
    first = "" if game.resigned is None else f"{names[game.resigned]} resigns. "
    how = ", as a player who has forfeited cannot" * bool(game.forfeited)
    return f"{first}{'No single player' if winner is None else names[winner]} wins the game{how}."


class Narrator:
    def __init__(self, out: Console, labels: Sequence[str]) -> None:
        self._out, self.labels = out, list(map(one_line, labels))
        symbols = SUIT_SYMBOLS.encode(out.encoding, errors="ignore").decode(out.encoding) == SUIT_SYMBOLS
        self._suits = dict(zip(SUITS, SUIT_SYMBOLS if symbols else SUITS, strict=True))

    def _card(self, name: str) -> Text:
        if name.startswith("Jk"):
            return Text.assemble((name[:3], "magenta"), self._card(name[3:]) if name[3:] else "")
        return Text(name[0] + self._suits[name[1]], "red" if name[1] in "dh" else "")

    def cards(self, names: Iterable[str]) -> Text:
        return Text(" ").join(map(self._card, names))

    def held(self, hand: Hand, seat: int) -> Text:
        """Returns a seat's cards as text, sorted by suit, with a wider gap between suits. The jokers come last."""
        cards = cards_listed(hand.now.hands[seat], hand.now.more.hands[seat])
        suits = [SUIT << 16 * suit & ~hand.now.wild for suit in reversed(range(4))]
        groups = ([CARD_NAMES[card] for card in cards if card & part] for part in (*suits, JOKER | hand.now.wild))
        return Text("  ").join(map(self.cards, filter(None, groups)))

    def shown(self, hand: Hand, position: Position, seat: int) -> Text:
        """Says what a seat holds at the end. In a game where nothing is laid, the cards are in their groups."""
        if game_of(hand).has_table:
            return Text.assemble("is left with ", self.held(hand, seat))
        *groups, loose = (self.cards(cards_named(group)) for group in position[f"cards{seat}"].split(" "))
        counted = Text.assemble(", and " * bool(groups), "is left with ", loose) if loose else ""
        return Text.assemble("shows " * bool(groups), Text(" | ").join(groups), counted)

    def moves(self, moves: Iterable[int]) -> Text:
        return self.with_cards(in_words(moves))

    def with_cards(self, text: str) -> Text:
        words = CARD_IN_TEXT.split(text)
        return Text().join(self.cards([word]) if place % 2 else Text(word) for place, word in enumerate(words))

    def scores(self, hand: Hand) -> str:
        return ", ".join(f"{label} {score}" for label, score in zip(self.labels, hand.scores, strict=False))

    def ending(self, hand: Hand) -> None:
        self._out.print(outcome_of(hand, self.labels), style="bold")
        position = position_of(hand)
        for seat, label in enumerate(self.labels):
            if hand.now.hands[seat] and not hand.now.unshown >> seat & 1:
                self._out.print(Text.assemble(f"  {label} ", self.shown(hand, position, seat)))
        self._out.print(f"Scores: {self.scores(hand)}.\n")


def _turns_table() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", style="dim")
    for _ in range(3):
        table.add_column(overflow="fold")
    return table


def show_game(out: Console, record: dict[str, Any]) -> None:
    audit = RecordChecker(record)
    hand, narrator = audit.referee.hand, Narrator(out, audit.labels)
    labels, table, told, restocked = narrator.labels, _turns_table(), 0, False

    def add_turn() -> None:
        moves = hand.history[told : hand.now.move_count]
        seat, number = seat_of(moves[0]), sum(map(is_draw, hand.history[: hand.now.move_count]))
        what = Text.assemble("restocks, " * restocked, narrator.moves(moves))
        table.add_row(str(number) * is_draw(moves[0]), Text(labels[seat]), what, narrator.held(hand, seat))

    out.print(f"Game {record['game']}, {origin_of(record)}: {' v '.join(labels)}", style="bold")
    out.print(" ".join(rule_sentences(audit.referee.rules, len(labels))) + "\n")
    for step in audit.steps():
        if step.move is None:
            heading = Text(f"Hand {hand.number + 1}. ", "bold")
            upcard = narrator.with_cards(CARD_NAMES[hand.upcard] + game_of(hand).about_upcard(hand))
            out.print(Text.assemble(heading, f"{labels[hand.dealer]} deals and turns up ", upcard, "."))
            table, told = _turns_table(), 0
            for seat in (seat for seat in range(len(labels)) if hand.now.hands[seat]):
                table.add_row("", Text(labels[seat]), "is dealt", narrator.held(hand, seat))
            continue
        restocked |= step.restocked
        if hand.phase == OVER or ends_turn(step.move):
            add_turn()
            told, restocked = hand.now.move_count, False
        if hand.phase == OVER:
            out.print(table)
            narrator.ending(hand)
    if hand.phase != OVER:
        if told < hand.now.move_count:
            add_turn()
        out.print(table)
    for line in forfeits_in_words(record):
        out.print(line)
    out.print(f"{result_in_words(audit)}\n", style="bold")
