"""This module splits a draw, or the rest of a turn, into the decisions that a judge rates."""

from collections.abc import Iterator, Sequence

from rummysim.bot_api.view import as_view
from rummysim.engine import seam
from rummysim.engine.comparing import laid_in
from rummysim.engine.copies import copy_hand, small_hand
from rummysim.engine.game_type import game_of
from rummysim.engine.moves import (
    BEST,
    DISCARD,
    DRAW_DISCARD,
    GO_OUT,
    KNOCK,
    LAY_BEST,
    NOTHING,
    PASS,
    PILE,
    STOCK,
    answer_of,
    cards_in,
    encode,
    goes_on_pile,
    is_drop,
    is_knock,
    is_lay,
    is_pass,
    kind_of,
)
from rummysim.engine.multisets import Multiset, minus, size_of
from rummysim.engine.state import DISCARDING, FORCED, OVER, STOCK_ONLY, Hand
from rummysim.engine.steps import top_card
from rummysim.engine.tagged_masks import tagged


def ready_copy(hand: Hand) -> Hand:
    copy_hand(trial := small_hand(hand.rules), hand)
    seam.skip_idle_phase(trial)
    return trial


NO_CARDS = 0, 0


def held_by_mover(hand: Hand) -> Multiset:
    return hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]


def is_forced(hand: Hand) -> bool:
    return hand.phase in (STOCK_ONLY, FORCED)


def decision_at(hand: Hand) -> str:
    if not is_forced(hand):
        return game_of(hand).asked_in[hand.phase]
    has_drawn = size_of(*held_by_mover(hand)) > hand.rules.hand_size
    return "show" if as_view(hand).knocker >= 0 else "discard" if has_drawn else "draw"


def answer_for(hand: Hand, decision: str, cards: Multiset) -> int:
    """Returns the answer that a bot gives to choose the option with these cards."""
    if decision == "lay":
        code = tagged(encode(LAY_BEST, cards[0]), cards[1], hand.rules.tags)
        return GO_OUT._code if cards == held_by_mover(hand) else answer_of(hand, code)
    if decision in ("knock", "drop"):
        return KNOCK if cards[0] else PASS
    return {"draw": (PILE if cards[0] else STOCK)._code, "show": BEST._code}.get(decision, cards[0])


def _option_of(hand: Hand, decision: str, moves: Sequence[int]) -> Multiset:
    """Returns the cards of the option that `moves` begin with."""
    held, laid = held_by_mover(hand), laid_in(list(moves))
    if decision == "drop":
        return held if is_drop(moves[0]) else NO_CARDS
    if decision == "draw":
        return (top_card(hand), 0) if kind_of(moves[0]) == DRAW_DISCARD else NO_CARDS
    if decision == "knock":
        could_be_big = size_of(*held) > hand.rules.hand_size
        return held if is_knock(moves[0]) and not (could_be_big and goes_on_pile(moves[0])) else NO_CARDS
    if decision == "discard":
        return cards_in(moves[0])
    left = minus(*held, *laid)
    return left if decision == "show" else held if size_of(*left) <= 1 else laid


def moves_since(start: Hand, hand: Hand) -> list[int]:
    return hand.history[start.now.move_count : hand.now.move_count]


def is_still_choosing(start: Hand, hand: Hand) -> bool:
    """Returns whether the line begun at `start` goes on at `hand`. A draw reveals a card, so it ends its line."""
    draws = decision_at(start) in ("drop", "draw")
    return hand.phase != OVER and hand.seat == start.seat and not (draws and moves_since(start, hand))


def decisions_in(start: Hand, moves: Sequence[int]) -> Iterator[tuple[Hand, str, Multiset]]:
    """Yields (hand, decision, the option's cards) for each decision in `moves`. The same hand is then advanced."""
    hand = ready_copy(start)
    if is_forced(hand) and moves and kind_of(moves[0]) == DISCARD:  # A person may pass a declaration by.
        hand.phase = DISCARDING
    while not is_forced(hand) and is_still_choosing(start, hand):
        if not (left := moves[len(moves_since(start, hand)) :]):
            return
        decision = decision_at(hand)
        cards = _option_of(hand, decision, left)
        goes_out = decision == "lay" and cards == held_by_mover(hand)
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
