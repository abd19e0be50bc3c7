"""This resumable loop plays a hand of Basic Rummy. It calls compiled seats by address, and returns at other seats."""

from rummysim.engine.faults import DOES_NOT_FIT, DRAW_FIRST, LEGAL, NOT_NOW
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK, first_card, in_sets, same_rank
from rummysim.engine.melds import is_set, runs_from
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, LAY_BEST, LAY_OUT, encode, kind_of
from rummysim.engine.seating import ASKING, REFUSED, Seating, greedy_seating, tell_seats
from rummysim.engine.solver import LayDown, grown, solve, solve_to_go_out
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, OVER, Hand
from rummysim.engine.steps import could_lay, discard_fault
from rummysim.engine.width import is_wide
from rummysim.games.basic import state_machine
from rummysim.games.basic.wide import laying
from rummysim.games.basic.wide.solver import Search
from rummysim.jit.decorators import FAILED, inline
from rummysim.jit.instructions import call


@inline
def _lay_off(hand: Hand, card: int, on_set: bool) -> int:
    for meld in range(hand.now.meld_count):
        if card & hand.fits[meld] and is_set(hand.melds[meld]) == on_set:
            return state_machine.try_layoff(hand, card, meld)
    return DOES_NOT_FIT


@inline
def _carry_out(hand: Hand, plan: LayDown) -> int:
    """Checks and makes a lay-down's moves: new runs, new sets, then lay-offs, each on the oldest meld that it fits."""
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


@inline
def _lay_wide(hand: Hand, move: int) -> int:
    search, fault = Search(), LEGAL
    for place in range(laying.plan_lay_down(search, hand, move)):
        fault = fault or state_machine.apply(hand, search.best[place])
    return fault


@kernel
def lay(hand: Hand, move: int) -> int:
    kind, held = kind_of(move), hand.now.hands[hand.seat]
    if hand.phase != LAYING or kind == DISCARD:
        return NOT_NOW
    if kind != LAY_BEST and kind != LAY_OUT:
        return state_machine.apply(hand, move)
    hand.phase = DISCARDING
    if is_wide(hand):
        return _lay_wide(hand, move)
    plan = LayDown()
    if kind == LAY_BEST:
        solve(plan, hand, held & move & DECK, held & ~move)
    elif not solve_to_go_out(plan, hand, held):
        return LEGAL
    return _carry_out(hand, plan)


@inline
def can_lay(hand: Hand) -> int:
    return int(hand.phase == LAYING and (could_lay(hand) or state_machine.owes_a_joker(hand)))


@kernel
def play_answer(hand: Hand, answer: int) -> int:
    if hand.phase == LAYING:
        return lay(hand, answer)
    if hand.phase == DRAWING and answer != encode(DRAW_STOCK, 0) and answer != encode(DRAW_DISCARD, 0):
        return DRAW_FIRST
    return state_machine.apply(hand, encode(DISCARD, answer) if hand.phase == DISCARDING else answer)


@inline
def fit_world(hand: Hand) -> int:
    return 0


@inline
def play_forced(hand: Hand) -> int:
    return 0


@kernel
def play_hand(hand: Hand, seating: Seating) -> int:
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
                seating.fault = DRAW_FIRST
                return REFUSED
        while can_lay(hand):
            if not seat.lay:
                return ASKING
            move = call(seat.lay, hand, seat.memory)
            if move == encode(LAY_BEST, 0) and not state_machine.owes_a_joker(hand):
                break
            fault = NOT_NOW if move == FAILED else lay(hand, move)
            if fault:
                seating.fault = fault
                return REFUSED
        if hand.phase == OVER:
            break
        hand.phase = DISCARDING
        if not seat.discard:
            return ASKING
        card = call(seat.discard, hand, seat.memory)
        fault = discard_fault(hand, card)
        if fault:
            seating.fault = fault
            return REFUSED
        state_machine.discard(hand, card)
    return tell_seats(hand, seating)


@kernel
def finish(hand: Hand) -> int:
    seating = Seating()
    greedy_seating(hand, seating)
    return play_hand(hand, seating)
