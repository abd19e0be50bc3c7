"""This module splits a draw, or the rest of a turn, into the decisions that a judge rates."""

from collections.abc import Iterator, Sequence

from rummysim.bot_api.view import as_view
from rummysim.engine import seam
from rummysim.engine.copies import copy_hand, small_hand
from rummysim.engine.game_type import game_of
from rummysim.engine.masks import DECK
from rummysim.engine.moves import (
    BEST,
    DRAW_DISCARD,
    GO_OUT,
    KNOCK,
    LAY_BEST,
    NOTHING,
    PASS,
    PILE,
    STOCK,
    encode,
    goes_on_pile,
    is_knock,
    is_lay,
    is_pass,
    kind_of,
)
from rummysim.engine.state import DRAWING, FORCED, OVER, Hand
from rummysim.engine.steps import top_card


def ready_copy(hand: Hand) -> Hand:
    copy_hand(trial := small_hand(hand.rules), hand)
    game_of(trial).skip_idle_phase(trial)
    return trial


def decision_at(hand: Hand) -> str:
    if hand.phase == FORCED:
        return "show" if as_view(hand).knocker >= 0 else "draw"
    return game_of(hand).asked_in[hand.phase]


def answer_for(hand: Hand, decision: str, cards: int) -> int:
    """Returns the answer that a bot gives to choose the option with these cards."""
    lay = GO_OUT._code if cards == hand.now.hands[hand.seat] else encode(LAY_BEST, cards)
    answers = {"draw": (PILE if cards else STOCK)._code, "lay": lay, "knock": KNOCK if cards else PASS}
    return BEST._code if decision == "show" else answers.get(decision, cards)


def _option_of(hand: Hand, decision: str, moves: Sequence[int]) -> int:
    """Returns the cards of the option that `moves` begin with."""
    held, laid = hand.now.hands[hand.seat], sum(move & DECK for move in moves if is_lay(move))
    if decision == "draw":
        return top_card(hand) if kind_of(moves[0]) == DRAW_DISCARD else 0
    if decision == "knock":
        could_be_big = held.bit_count() > hand.rules.hand_size
        return held if is_knock(moves[0]) and not (could_be_big and goes_on_pile(moves[0])) else 0
    if decision == "discard":
        return moves[0] & DECK
    return held & ~laid if decision == "show" else held if (held & ~laid).bit_count() <= 1 else laid


def moves_since(start: Hand, hand: Hand) -> list[int]:
    return hand.history[start.now.move_count : hand.now.move_count]


def is_still_choosing(start: Hand, hand: Hand) -> bool:
    """Returns whether the line begun at `start` goes on at `hand`. A draw reveals a card, so it ends its line."""
    draws = start.phase in (DRAWING, FORCED) and decision_at(start) == "draw"
    return hand.phase != OVER and hand.seat == start.seat and not (draws and moves_since(start, hand))


def decisions_in(start: Hand, moves: Sequence[int]) -> Iterator[tuple[Hand, str, int]]:
    """Yields (hand, decision, the option's cards) for each decision in `moves`. The same hand is then advanced."""
    hand = ready_copy(start)
    while hand.phase != FORCED and is_still_choosing(start, hand):
        if not (left := moves[len(moves_since(start, hand)) :]):
            return
        decision = decision_at(hand)
        cards = _option_of(hand, decision, left)
        goes_out = decision == "lay" and cards == hand.now.hands[hand.seat]
        if (decision == "lay" and not (goes_on_pile(left[-1]) or goes_out)) or (
            decision == "show" and not is_pass(left[-1])
        ):
            return  # The record stops in the middle of the turn.
        yield hand, decision, cards
        if goes_out or decision == "show":
            return
        if decision == "lay":
            for move in filter(is_lay, left):
                seam.apply(hand, move)
        seam.play_answer(hand, NOTHING._code if decision == "lay" else answer_for(hand, decision, cards))
