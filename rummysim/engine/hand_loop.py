"""The resumable loop of a hand: it asks compiled seats by address, and returns at a seat that has none."""

from ctypes import Structure
from typing import Annotated

from rummysim.engine import state_machine
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, first_card, in_sets, same_rank
from rummysim.engine.melds import is_set, layable, runs_from
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, LAY_BEST, LAY_OUT, encode, kind_of
from rummysim.engine.solver import LayDown, grown, solve, solve_to_go_out
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, MOST_SEATS, OVER, Hand, Seat
from rummysim.engine.state_machine import LEGAL, NOT_NOW
from rummysim.native.decorators import FAILED, inline, record
from rummysim.native.instructions import call

# Why the loop returned.
ENDED, ASKING, REFUSED = range(3)


@record
class Seating(Structure):
    seats: Annotated[list[Seat], Seat * MOST_SEATS]
    refused: int  # The move that was not legal, or FAILED if the strategy raised.
    fault: int
    told: int  # The seats that have heard of the hand's end.


@inline
def _lay_off(hand: Hand, card: int, on_set: bool) -> int:
    for meld in range(hand.now.meld_count):
        if card & hand.fits[meld] and is_set(hand.melds[meld]) == on_set:
            return state_machine.try_layoff(hand, card, meld)
    return state_machine.DOES_NOT_FIT


@inline
def _carry_out(hand: Hand, plan: LayDown) -> int:
    """Makes a lay-down's moves, each checked: new runs, new sets, then lay-offs on the oldest meld."""
    runs, sets, starts, fault = plan.runs, plan.sets, plan.starts, LEGAL
    while runs | sets and not fault:
        cards = 0
        if starts:
            three = runs_from(first_card(starts))
            cards = 0 if three & ~runs else grown(hand.rules, three, runs)
            starts &= starts - 1 & ~cards
            if not cards:
                continue
        elif in_sets(sets):
            cards = sets & same_rank(first_card(in_sets(sets)))
        if cards:
            fault = state_machine.try_meld(hand, cards)
        else:
            cards = first_card(runs & hand.now.run_ends if runs else sets)
            fault = _lay_off(hand, cards, not runs)
        runs &= ~cards
        sets &= ~cards
    return fault


@kernel
def lay(hand: Hand, move: int) -> int:
    """Does what a strategy's `lay` answered, or returns the rule that it breaks."""
    kind, held = kind_of(move), hand.now.hands[hand.seat]
    if hand.phase != LAYING or kind == DISCARD:
        return NOT_NOW
    if kind != LAY_BEST and kind != LAY_OUT:
        return state_machine.apply(hand, move)
    plan = LayDown()
    hand.phase = DISCARDING
    if kind == LAY_BEST:
        solve(plan, hand, held & move & DECK, held & ~move)
    elif not solve_to_go_out(plan, hand, held):
        return LEGAL
    return _carry_out(hand, plan)


@inline
def could_lay(hand: Hand) -> bool:
    return layable(hand.rules, hand.now.hands[hand.seat], hand.now.run_ends, hand.now.fourths) != 0


@kernel
def tell_seat(hand: Hand, seat: Seat) -> int:
    """Calls what a compiled strategy has for the end of a hand and of a game. Returns whether one of them failed."""
    if seat.hand_ended and call(seat.hand_ended, hand, seat.memory) == FAILED:
        return 1
    if seat.game_ended and state_machine.game_over(hand):
        return int(call(seat.game_ended, hand, seat.memory) == FAILED)
    return 0


@inline
def _tell_seats(hand: Hand, seating: Seating) -> int:
    while seating.told < hand.rules.players:
        seat = seating.seats[seating.told]
        seating.told += 1
        if seat.hand_ended | seat.game_ended:
            hand.seat = seating.told - 1
            if tell_seat(hand, seat):
                return REFUSED
    seating.told = 0
    return ENDED


@kernel
def play_hand(hand: Hand, seating: Seating) -> int:
    """Plays on until the hand ends, a seat must be asked from Python, or a strategy fails."""
    while hand.phase != OVER:
        seat = seating.seats[hand.seat]
        if hand.phase == DRAWING:
            if not seat.draw:
                return ASKING
            move = call(seat.draw, hand, seat.memory)
            if move == encode(DRAW_STOCK, 0):
                state_machine.draw_stock(hand)
            elif move == encode(DRAW_DISCARD, 0):
                state_machine.draw_discard(hand)
            else:
                seating.refused, seating.fault = move, state_machine.DRAW_FIRST
                return REFUSED
        while hand.phase == LAYING and could_lay(hand):
            if not seat.lay:
                return ASKING
            move = call(seat.lay, hand, seat.memory)
            if move == encode(LAY_BEST, 0):
                break
            fault = NOT_NOW if move == FAILED else lay(hand, move)
            if fault:
                seating.refused, seating.fault = move, fault
                return REFUSED
        if hand.phase == OVER:
            break
        hand.phase = DISCARDING
        if not seat.discard:
            return ASKING
        card = call(seat.discard, hand, seat.memory)
        fault = state_machine.discard_fault(hand, card)
        if fault:
            seating.refused, seating.fault = encode(DISCARD, card), fault
            return REFUSED
        state_machine.discard(hand, card)
    return _tell_seats(hand, seating)
