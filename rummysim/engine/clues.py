"""These records hold what compiled code must be told, beside a `Hand`, to set up a position."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine.moves import OTHER, kind_of, meld_of
from rummysim.engine.state import PerMeld, PerSeat
from rummysim.jit.decorators import inline, record


@record
class Traits(Structure):
    """`Traits` are the attributes of a `GameType` that have these names."""

    cards_cut: int
    has_table: int
    has_showdown: int
    faults: Annotated[list[int], c_int64 * 32]  # The address of each one's text.


@record
class Clues(Structure):
    """`Clues` say how far play has got in a position that comes without its earlier moves."""

    hand_sizes: PerSeat
    meld_count: int  # It may be more than there is room for.
    melds: PerMeld  # The move that lays each.
    laid_by: PerMeld
    has_laid: int  # A bit for each seat that laid on an earlier turn.
    dropped: int  # A bit for each seat.
    has_drawn: int
    drawn: int  # The card drawn this turn, if it is known.
    taken: int  # The drawn card came from the discard pile.
    showing: int
    legal: int  # If the legal moves are known: a bit for each kind among them, as `bit_of` gives it.
    knock_limit: int  # Or below 0.
    has_upcard: int
    jokers_owed: int
    may_guess: int  # If not, a position that the clues leave uncertain is refused.


@inline
def bit_of(move: int) -> int:
    return 1 << kind_of(move) + (meld_of(move) if kind_of(move) == OTHER else 0)
