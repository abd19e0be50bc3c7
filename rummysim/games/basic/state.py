"""`BasicState` is Basic Rummy's own part of a hand, and these are its own faults."""

from ctypes import Structure

from rummysim.engine.faults import FIRST_OWN_FAULT, SHARED_FAULTS
from rummysim.engine.state import own_state_of
from rummysim.jit.decorators import record

SECOND_MELD, NOT_OPENED, LAST_CARD, TOO_MANY_JOKERS, NO_SWAPS, NO_SUCH_JOKER, JOKER_OWED, JOKER_STRANDED = range(
    FIRST_OWN_FAULT, FIRST_OWN_FAULT + 8
)
FAULTS = SHARED_FAULTS | {
    SECOND_MELD: "one_meld_per_turn allows no second meld",
    NOT_OPENED: "layoff_needs_meld allows a lay-off only after a meld of one's own",
    LAST_CARD: "must_discard forbids laying the last card",
    TOO_MANY_JOKERS: "under wild_limit the jokers of a meld may not outnumber its natural cards",
    NO_SWAPS: "joker_swap is false, so a joker stays where it was laid",
    NO_SUCH_JOKER: "no joker of that meld stands for this card",
    JOKER_OWED: "a joker that was taken from the table must be laid in the same turn",
    JOKER_STRANDED: "after this move a joker that was taken from the table could not be laid in this turn",
}


@record
class BasicState(Structure):
    owed: int  # The jokers that the mover has taken from the table and not laid yet.


basic_of = own_state_of(BasicState)
