"""A `Seating` holds the compiled strategies at a table, and what the loop of a hand reports about them."""

from ctypes import Structure
from typing import Annotated

from rummysim.engine.kernels import kernel
from rummysim.engine.scoring import game_over
from rummysim.engine.state import MOST_SEATS, Hand, Seat
from rummysim.jit.decorators import FAILED, inline, record
from rummysim.jit.instructions import call

# Why `play_hand` returned.
ENDED, ASKING, REFUSED = range(3)


@record
class Seating(Structure):
    seats: Annotated[list[Seat], Seat * MOST_SEATS]
    fault: int
    told: int  # How many seats have been told of the hand's end.


@kernel
def tell_seat(hand: Hand, seat: Seat) -> int:
    """Calls a compiled strategy's `hand_ended`, and at a game's end its `game_ended`. Returns whether one failed."""
    if seat.hand_ended and call(seat.hand_ended, hand, seat.memory) == FAILED:
        return 1
    if seat.game_ended and game_over(hand):
        return int(call(seat.game_ended, hand, seat.memory) == FAILED)
    return 0


@inline
def tell_seats(hand: Hand, seating: Seating) -> int:
    while seating.told < hand.rules.players:
        seat = seating.seats[seating.told]
        seating.told += 1
        if seat.hand_ended | seat.game_ended:
            hand.seat = seating.told - 1
            if tell_seat(hand, seat):
                return REFUSED
    seating.told = 0
    return ENDED


@inline
def greedy_seating(hand: Hand, seating: Seating) -> None:
    for seat in range(MOST_SEATS):
        seating.seats[seat] = hand.greedy
