"""This module writes the message that asks a program for a move in a game with jokers, two decks or penalties."""

import json
from typing import Any

from rummysim.bot_api.view import as_view
from rummysim.engine.cards import CARD_NAMES, card_names
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.memo import Memo
from rummysim.engine.moves import TEXTS, as_seen_by, is_draw, names_on_table, seat_of, text_with_card
from rummysim.engine.scoring import penalties_of
from rummysim.engine.state import DRAWING, MOST_SEATS, Hand


def _texts_seen_by(seat: int) -> Memo[str]:
    return Memo(lambda move: text_with_card(as_seen_by(move, seat)))


_TEXTS_SEEN_BY = list(map(_texts_seen_by, range(MOST_SEATS)))


def hand_so_far(hand: Hand, seat: int, told: int) -> dict[str, Any]:
    """Returns the keys from which a seat that has heard `told` moves can follow the hand, or rebuild it."""
    moves = hand.history[: hand.now.move_count]
    return {
        "history": [[seat_of(move), TEXTS[move]] for move in moves[told:]],
        "dealer": hand.dealer,
        **({"cut": CARD_NAMES[hand.now.cut]} if hand.now.cut else {}),
        "upcard": CARD_NAMES[hand.upcard],
        "moves": "; ".join([_TEXTS_SEEN_BY[seat][move] for move in moves]),
        **penalties_of(hand),
    }


def wide_question(hand: Hand, told: int) -> bytes:
    view, now, seats = as_view(hand), hand.now, range(hand.rules.players)
    draws = [move for move in hand.history[: now.move_count] if is_draw(move)] if hand.phase > DRAWING else []
    message = {
        "type": "move",
        "seat": hand.seat,
        "hand": card_names(now.hands[hand.seat], now.more.hands[hand.seat]),
        "table": [names_on_table(hand, number) for number in range(now.meld_count)],
        "discards": [CARD_NAMES[1 << bit] for bit in hand.pile[: hand.pile_size]],
        "stock": hand.stock_size,
        "hand_sizes": list(view.hand_sizes),
        "scores": hand.scores[: len(seats)],
        "known": [card_names(now.known[seat], now.more.known[seat]) for seat in seats],
        "hand_number": hand.number,
        "turn": now.turn,
        "laid_by": hand.laid_by[: now.meld_count],
        "legal": [TEXTS[move] for move in legal_moves(hand)],
        "phase": "play" if draws else "draw",
        "drawn": CARD_NAMES[draws[-1] & ANY_CARD] if draws else None,
        "restocks": now.restocks,
        "restocked": card_names(now.restocked, now.more.restocked),
        "playing": list(view.playing),
        **({"wild": CARD_NAMES[now.wild & -now.wild][0]} if now.wild else {"jokers_owed": view.jokers_owed}),
    }
    return json.dumps(message | hand_so_far(hand, hand.seat, told)).encode() + b"\n"
