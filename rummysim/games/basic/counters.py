"""This module counts the habits and notes the ending of a hand of Basic Rummy."""

from ctypes import Structure

from rummysim.engine.counters import EntrantState, Row, count_in
from rummysim.engine.seam import Masks
from rummysim.engine.state import Hand
from rummysim.engine.steps import points_held
from rummysim.games.basic.state_machine import went_rummy
from rummysim.jit.decorators import converter, inline, record
from rummysim.jit.instructions import address_of, count_bits


@record
class OwnHabits(Structure):
    rummies: int
    hands_caught: int  # Hands in which another player went out.
    points_caught: int
    hands_laid: int
    first_lay_turns: int


_habits_at = converter(OwnHabits)


@inline
def count_hand(hand: Hand, row: Row) -> None:
    pass


@inline
def count_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    now, own, won = hand.now, _habits_at(address_of(entrant.habits.own)), hand.winner == seat
    dealt = (1 << hand.rules.players) - 1 & ~now.not_dealt
    players = count_bits(dealt)
    place = count_bits(dealt & (1 << seat) - 1) - count_bits(dealt & (2 << hand.dealer) - 1)
    place += players * (seat <= hand.dealer)
    caught = not won and not now.stalemate
    first_lay = (now.first_lay[seat] + players - 1) // players
    entrant.habits.turns += (now.turn + players - 1 - place) // players
    own.rummies += won and went_rummy(hand)
    own.hands_caught += caught
    own.points_caught += caught * points_held(hand, seat)
    own.hands_laid += first_lay > 0
    own.first_lay_turns += first_lay
    count_in(entrant.own_histogram, first_lay)


@inline
def note_ending(hand: Hand, out: Masks) -> None:
    out[0], out[1] = int(went_rummy(hand)), hand.now.stalemate
