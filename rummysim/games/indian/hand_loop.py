"""This resumable loop plays a hand of Indian rummy. A bot that can declare does so, and is not asked to discard."""

from rummysim.engine.faults import DRAW_FIRST, LEGAL, NOT_NOW
from rummysim.engine.kernels import kernel
from rummysim.engine.moves import DECLARE, DRAW_DISCARD, DRAW_STOCK, KNOCK, PASS, encode, is_draw, kind_of
from rummysim.engine.seating import ASKING, REFUSED, Seating, greedy_seating, tell_seats
from rummysim.engine.state import DISCARDING, DRAWING, DROPPING, FORCED, OVER, STOCK_ONLY, Hand
from rummysim.engine.steps import allowed_discards, discard_fault
from rummysim.engine.wide_worlds import trade_with_stock
from rummysim.games.indian import state, state_machine
from rummysim.games.indian.solver import card_to_discard
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import call


@kernel
def forced_move(hand: Hand, memory: int) -> int:
    if hand.phase == STOCK_ONLY:
        return encode(DRAW_STOCK, 0)
    held, more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    return DECLARE | card_to_discard(hand, held, more, allowed_discards(hand))


@inline
def _drop(hand: Hand, answer: int) -> int:
    """Plays a bot's answer to `drop`. As for any question of yes or no, that is KNOCK or PASS."""
    if answer == KNOCK:
        return state_machine.drop(hand)
    if answer != PASS:
        return NOT_NOW
    state_machine.ask_to_draw(hand)
    return LEGAL


@inline
def _draw(hand: Hand, answer: int) -> int:
    if answer != encode(DRAW_STOCK, 0) and answer != encode(DRAW_DISCARD, 0):
        return DRAW_FIRST
    state_machine.draw(hand, kind_of(answer))
    return LEGAL


@inline
def _discard(hand: Hand, card: int) -> int:
    fault = discard_fault(hand, card)
    if not fault:
        state_machine.discard(hand, card)
    return fault


@kernel
def play_answer(hand: Hand, answer: int) -> int:
    if hand.phase == DROPPING:
        return _drop(hand, answer)
    if hand.phase == DRAWING:
        return _draw(hand, answer)
    return _discard(hand, answer) if hand.phase == DISCARDING else state_machine.apply(hand, answer)


@kernel
def choose(hand: Hand, move: int) -> int:
    if hand.phase == DROPPING and move in (KNOCK, PASS):
        return _drop(hand, move)
    if hand.phase == DROPPING and is_draw(move) and not state_machine.may_take(hand):
        return state_machine.apply(hand, encode(DRAW_STOCK, 0))  # A bot would not have been asked.
    return state_machine.apply(hand, move)


@kernel
def play_forced(hand: Hand) -> int:
    while hand.phase == STOCK_ONLY or hand.phase == FORCED:
        state_machine.apply(hand, forced_move(hand, 0))
    return 0


@inline
def can_lay(hand: Hand) -> int:
    return 0


@inline
def lay(hand: Hand, move: int) -> int:
    return state.NOTHING_IS_LAID


@inline
def fit_world(hand: Hand) -> int:
    return 0


@kernel
def play_hand(hand: Hand, seating: Seating) -> int:
    while hand.phase != OVER:
        seat, phase = seating.seats[hand.seat], hand.phase
        if phase == DROPPING and seat.drop:
            fault = _drop(hand, call(seat.drop, hand, seat.memory))
        elif phase == DRAWING and seat.draw:
            fault = _draw(hand, call(seat.draw, hand, seat.memory))
        elif phase == DISCARDING and seat.discard:
            fault = _discard(hand, call(seat.discard, hand, seat.memory))
        elif phase in (STOCK_ONLY, FORCED) and seat.forced:
            fault = state_machine.apply(hand, forced_move(hand, 0))
        else:
            return ASKING
        if fault:
            seating.fault = fault
            return REFUSED
    return tell_seats(hand, seating)


@kernel
def finish(hand: Hand) -> int:
    seating = Seating()
    greedy_seating(hand, seating)
    return play_hand(hand, seating)


@kernel
def improve_hands(hand: Hand) -> int:
    trade_with_stock(hand)
    return 0
