"""This module describes a position as text, and as HTML for a notebook."""

import html
import re
from collections.abc import Sequence

from rummysim.common.text import counted, printable
from rummysim.engine.cards import CARD_NAMES, SUIT_SYMBOLS, SUITS, card_names
from rummysim.engine.game_type import game_of
from rummysim.engine.moves import names_on_table
from rummysim.engine.state import NOBODY, OVER, Hand

Lines = list[tuple[str, str]]  # Headings and texts. `as_html` draws any word of a text that reads as a card.
_CARD = re.compile(r"\b([A2-9TJQK])([cdhs])\b")
_CARD_STYLE = "background:#fff;border:1px solid #999;border-radius:3px;padding:1px 3px"


def _task(hand: Hand, names: Sequence[str]) -> str:
    if hand.phase != OVER:
        return f"turn {hand.now.turn + 1}: {names[hand.seat]} is to {game_of(hand).task(hand)}"
    if hand.winner == NOBODY:
        return "over: nobody scores"
    verb = "wins, for" if hand.rules.penalty_scoring else "scores"
    return f"over: {names[hand.winner]} {verb} {counted(hand.now.points, 'point')}"


def _held(hand: Hand, seat: int, shown: bool) -> str:
    now = hand.now
    if now.not_dealt >> seat & 1:
        return "out of the game"
    cards, known = card_names(now.hands[seat], now.more.hands[seat]), card_names(now.known[seat], now.more.known[seat])
    left = "out of this hand" * (now.out >> seat & 1)
    if shown and (seat == hand.seat or not now.unshown >> seat & 1):
        return "; ".join(filter(None, [left, " ".join(cards)])) or "no cards"
    return left or counted(len(cards), "card") + f", among them {' '.join(known)}" * bool(known)


def describe(hand: Hand, names: Sequence[str] = (), *, all_hands: bool = False) -> tuple[str, Lines]:
    """Returns a headline for the position, and the lines to show under the headline."""
    seats = range(hand.rules.players)
    names = [printable(" ".join(name.split())) for name in names] or [f"seat {seat}" for seat in seats]
    melds = (f"{number}: {' '.join(names_on_table(hand, number))}" for number in range(hand.now.meld_count))
    lines = [
        (f"{names[seat]}, {counted(hand.scores[seat], 'point')}", _held(hand, seat, all_hands or seat == hand.seat))
        for seat in seats
    ]
    lines += [
        *[("table", "   ".join(melds) or "empty")] * game_of(hand).has_table,
        ("discards", " ".join(CARD_NAMES[1 << bit] for bit in hand.pile[: hand.pile_size]) or "none"),
        ("stock", counted(hand.stock_size, "card")),
        *game_of(hand).remarks(hand),
    ]
    return f"Hand {hand.number + 1}, {_task(hand, names)}.", lines


def as_text(headline: str, lines: Lines) -> str:
    width = max(len(heading) for heading, _ in lines)
    return "\n".join([headline, *(f"  {heading:<{width}}  {text}" for heading, text in lines)])


def _card_html(found: re.Match[str]) -> str:
    rank, suit = found.groups()
    style = f"{_CARD_STYLE};color:{'#c00' if suit in 'dh' else '#000'}"
    return f'<span style="{style}">{rank.replace("T", "10")}{SUIT_SYMBOLS[SUITS.index(suit)]}</span>'


def as_html(headline: str, lines: Lines) -> str:
    cell = 'style="text-align:left;white-space:pre-wrap;line-height:1.8;padding:0 6px"'
    rows = (
        f"<tr><th {cell}>{html.escape(heading)}</th><td {cell}>{_CARD.sub(_card_html, text)}</td></tr>"
        for heading, text in lines
    )
    return f"<p>{html.escape(headline)}</p><table>{''.join(rows)}</table>"
