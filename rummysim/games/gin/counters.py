"""This module counts the habits and notes the ending of a hand of gin rummy."""

from ctypes import Structure

from rummysim.engine.counters import EntrantState, Row, count_in
from rummysim.engine.melds import points
from rummysim.engine.seam import Masks
from rummysim.engine.state import NOBODY, Hand
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import converter, inline, record
from rummysim.jit.instructions import address_of


@record
class OwnHabits(Structure):
    knocks: int  # Gins are among them.
    gins: int
    knocks_undercut: int
    knock_deadwood: int
    knock_turns: int
    defences: int  # The other player's knocks.
    undercuts: int
    defence_deadwood: int  # After lay-offs.


_habits_at = converter(OwnHabits)


@inline
def count_hand(hand: Hand, row: Row) -> None:
    row.own[0] += gin_of(hand).gin
    row.own[1] += gin_of(hand).undercut


@inline
def count_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    gin, own = gin_of(hand), _habits_at(address_of(entrant.habits.own))
    turns = hand.now.turn + ((seat == hand.dealer) == (gin.passes == 1)) >> 1
    knocked, deadwood = gin.knocked == seat + 1, points(hand.rules, hand.now.hands[seat])
    defended = gin.knocked != 0 and not knocked
    entrant.habits.turns += turns
    own.knocks += knocked
    own.gins += knocked * gin.gin
    own.knocks_undercut += knocked * gin.undercut
    own.knock_deadwood += knocked * deadwood
    own.knock_turns += knocked * turns
    own.defences += defended
    own.undercuts += defended * gin.undercut
    own.defence_deadwood += defended * deadwood
    count_in(entrant.own_histogram, knocked * turns)


@inline
def note_ending(hand: Hand, out: Masks) -> None:
    gin, knocker = gin_of(hand), gin_of(hand).knocked - 1
    out[0], out[1], out[2], out[3], out[4] = knocker, gin.gin, gin.undercut, hand.now.stalemate, gin.knock_limit
    out[5] = NOBODY if knocker == NOBODY else points(hand.rules, hand.now.hands[knocker])
    out[6] = NOBODY if knocker == NOBODY else points(hand.rules, hand.now.hands[1 - knocker])
