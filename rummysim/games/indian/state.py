"""`IndianState` is Indian rummy's own part of a hand, and these are its own faults."""

from ctypes import Structure

from rummysim.engine.faults import FIRST_OWN_FAULT, JUST_TAKEN, SHARED_FAULTS
from rummysim.engine.state import PerSeat, own_state_of
from rummysim.jit.decorators import record

JOKER_ON_TOP, DROP_PUTS_OUT, TOO_LATE_TO_DROP, NOTHING_IS_LAID, NOT_VALID = range(FIRST_OWN_FAULT, FIRST_OWN_FAULT + 5)
FAULTS = SHARED_FAULTS | {
    JUST_TAKEN: "the card just taken from the discard pile may not go back, nor may its twin",
    JOKER_ON_TOP: "a discarded joker cannot be taken, unless take_jokers is set",
    DROP_PUTS_OUT: "a drop that would put the player out of the pool is not allowed",
    TOO_LATE_TO_DROP: "a player can only drop in place of a draw",
    NOTHING_IS_LAID: "in Indian rummy nothing is laid: a turn ends with a discard or a declaration",
    NOT_VALID: "a declaration needs all 13 cards in groups, with two sequences, one of them pure",
}


@record
class IndianState(Structure):
    draws: PerSeat
    dropped: int  # A bit for each seat.
    declared: int  # The hand has ended with a valid declaration.


indian_of = own_state_of(IndianState)
