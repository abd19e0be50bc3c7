"""This module counts the habits and notes the ending of a hand of Indian rummy."""

from ctypes import Structure

from rummysim.engine.counters import EntrantState, Row, count_in
from rummysim.engine.seam import Masks
from rummysim.engine.state import Hand
from rummysim.games.indian.state import indian_of
from rummysim.jit.decorators import converter, inline, record
from rummysim.jit.instructions import address_of, lowest_bit


@record
class OwnHabits(Structure):
    declarations: int
    declaration_turns: int
    first_drops: int
    middle_drops: int
    hands_shown: int  # Hands that it was still in when another player declared.
    points_shown: int
    full_counts: int  # Those of them that cost the cap.


_habits_at = converter(OwnHabits)


@inline
def count_hand(hand: Hand, row: Row) -> None:
    row.own[0] += indian_of(hand).declared
    row.own[1] += indian_of(hand).dropped != 0


@inline
def count_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    indian, own = indian_of(hand), _habits_at(address_of(entrant.habits.own))
    turns, dropped, paid = indian.draws[seat], indian.dropped >> seat & 1, hand.now.penalties[seat]
    declared = indian.declared and hand.winner == seat
    shown = indian.declared and not declared and not hand.now.out >> seat & 1
    entrant.habits.turns += turns
    own.declarations += declared
    own.declaration_turns += declared * turns
    own.first_drops += dropped * (turns == 0)
    own.middle_drops += dropped * (turns != 0)
    own.hands_shown += shown
    own.points_shown += shown * paid
    own.full_counts += shown * (paid == hand.rules.cap)
    count_in(entrant.own_histogram, declared * turns)


@inline
def note_ending(hand: Hand, out: Masks) -> None:
    indian = indian_of(hand)
    out[0], out[1], out[2], out[3] = indian.declared, hand.now.stalemate, indian.dropped, lowest_bit(hand.now.wild) + 1
