"""This resumable loop plays a hand of gin rummy, and turns a bot's answers into moves."""

from rummysim.engine.faults import DRAW_FIRST, LEGAL, NOT_NOW
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import DECK
from rummysim.engine.moves import (
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    KNOCK,
    LAY_BEST,
    MELD,
    PASS,
    encode,
    is_lay,
    kind_of,
)
from rummysim.engine.seating import ASKING, REFUSED, Seating, greedy_seating, tell_seats
from rummysim.engine.state import DISCARDING, DRAWING, FORCED, KNOCKING, KNOCKING_BIG, OVER, SHOWING, Hand, Seat
from rummysim.engine.steps import discard_fault, put_on_pile, top_card
from rummysim.games.gin import state_machine
from rummysim.games.gin.deadwood import melds_down_to
from rummysim.games.gin.showdown import show_best
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import FAILED, inline
from rummysim.jit.instructions import call


@inline
def _draw(hand: Hand, move: int) -> int:
    """Plays a bot's answer to `draw`. Where the top card is only offered, STOCK means a pass."""
    if move != encode(DRAW_STOCK, 0) and move != encode(DRAW_DISCARD, 0):
        return DRAW_FIRST
    state_machine.make_draw(hand, PASS if gin_of(hand).stock_closed and move == encode(DRAW_STOCK, 0) else move)
    return LEGAL


@inline
def _discard(hand: Hand, card: int) -> int:
    """Plays a bot's answer to `discard`. If the cards kept allow a knock, the move waits for the answer to `knock`."""
    fault = discard_fault(hand, card) or (
        state_machine.fault_of(hand, KNOCK | card) if gin_of(hand).must_knock else LEGAL
    )
    if fault:
        return fault
    kept = put_on_pile(hand, card)
    if gin_of(hand).must_knock:
        state_machine.knock(hand, card)
    elif melds_down_to(hand, kept, gin_of(hand).knock_limit):
        hand.phase, hand.now.barred = KNOCKING, 0
    else:
        state_machine.end_turn(hand, card)
    return LEGAL


@inline
def _knock(hand: Hand, move: int) -> int:
    """Plays a bot's answer to `knock`, which is KNOCK, or PASS to play on."""
    if move != KNOCK and move != PASS:
        return NOT_NOW
    if hand.phase == KNOCKING:
        return state_machine.apply(hand, (KNOCK if move == KNOCK else encode(DISCARD, 0)) | top_card(hand))
    if move == KNOCK or hand.now.barred == hand.now.hands[hand.seat]:
        state_machine.knock(hand, 0)
    else:
        hand.phase = DISCARDING
    return LEGAL


@kernel
def forced_move(hand: Hand, memory: int) -> int:
    return PASS if gin_of(hand).knocked or gin_of(hand).stock_closed else encode(DRAW_STOCK, 0)


@inline
def can_lay(hand: Hand) -> int:
    return int(hand.phase == SHOWING)


@kernel
def lay(hand: Hand, move: int) -> int:
    kind = kind_of(move)
    if is_lay(move):
        return state_machine.apply(hand, move)
    if not gin_of(hand).knocked or hand.phase == OVER:
        return state_machine.fault_of(hand, encode(MELD, 0))
    return show_best(hand, move & DECK) if kind == LAY_BEST else NOT_NOW


@kernel
def choose(hand: Hand, move: int) -> int:
    kind = kind_of(move)
    if hand.phase == DRAWING and kind <= DRAW_DISCARD:
        return _draw(hand, move)
    if kind == DISCARD and (hand.phase == DISCARDING or hand.phase == KNOCKING_BIG):
        return _discard(hand, move & DECK)
    if hand.phase == KNOCKING or hand.phase == KNOCKING_BIG:
        return _knock(hand, move)
    return state_machine.apply(hand, move)


@kernel
def play_answer(hand: Hand, answer: int) -> int:
    if hand.phase == DRAWING:
        return _draw(hand, answer)
    if hand.phase == SHOWING:
        return lay(hand, answer)
    return choose(hand, encode(DISCARD, answer) if hand.phase == DISCARDING else answer)


@kernel
def play_forced(hand: Hand) -> int:
    while hand.phase == FORCED:
        state_machine.apply(hand, forced_move(hand, 0))
    return 0


@inline
def _function_for(hand: Hand, seat: Seat) -> int:
    if hand.phase <= DISCARDING and hand.phase != KNOCKING_BIG:
        return seat.draw if hand.phase == DRAWING else seat.discard
    if hand.phase == SHOWING:
        return seat.show
    return seat.forced if hand.phase == FORCED else seat.knock


@kernel
def play_hand(hand: Hand, seating: Seating) -> int:
    while hand.phase != OVER:
        seat, fault = seating.seats[hand.seat], LEGAL
        # The usual turn has calls of its own, which the processor predicts better.
        if hand.phase == DRAWING and seat.draw:
            fault = _draw(hand, call(seat.draw, hand, seat.memory))
            if not fault and hand.phase == DISCARDING and seat.discard:
                fault = _discard(hand, call(seat.discard, hand, seat.memory))
        else:
            function = _function_for(hand, seat)
            if not function:
                return ASKING
            answer = call(function, hand, seat.memory)
            fault = NOT_NOW if answer == FAILED else play_answer(hand, answer)
        if fault:
            seating.fault = fault
            return REFUSED
    return tell_seats(hand, seating)


@kernel
def finish(hand: Hand) -> int:
    seating = Seating()
    greedy_seating(hand, seating)
    return play_hand(hand, seating)
