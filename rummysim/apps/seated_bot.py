"""A `SeatedBot` is a compiled bot with no Python behind it, so that a move which it cannot make is an error."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine import seam
from rummysim.engine.clues import Traits
from rummysim.engine.moves import DISCARD, encode
from rummysim.engine.seating import tell_seat
from rummysim.engine.state import DISCARDING, DROPPING, OVER, Hand, Seat, words_at
from rummysim.engine.text import Text, refuse
from rummysim.jit.decorators import FAILED, record, subroutine
from rummysim.jit.instructions import call, copy_bytes


@record
class SeatedBot(Structure):
    seat: Seat
    by_phase: Annotated[list[int], c_int64 * (OVER - DROPPING)]  # The function to call, from DROPPING on.
    image: int  # The address of its memory as a game starts.
    image_size: int
    places: int  # The address of two words for each `Place`: the address of the file's name, and the line.
    reasons: int  # By status, the addresses of texts.
    status: int  # The address of the word that says why it failed: a reason in the low bits, and then a place.
    reason_bits: int


@subroutine
def start_game(bot: SeatedBot) -> None:
    copy_bytes(bot.seat.memory, bot.image, bot.image_size)


@subroutine
def _fail(bot: SeatedBot, error: Text) -> None:
    status = words_at(bot.status).words[0]
    place = words_at(bot.places + 16 * (status >> bot.reason_bits)).words
    reason = words_at(bot.reasons).words[status & (1 << bot.reason_bits) - 1]
    if place[1]:
        refuse(error, "The bot failed in %s, line %d: %s.", place[0], place[1], reason)
    refuse(error, "The bot failed: %s.", reason)


@subroutine
def decide(bot: SeatedBot, hand: Hand, traits: Traits, error: Text) -> None:
    """Has the bot make the decision that the hand waits for."""
    answer = call(bot.by_phase[hand.phase - DROPPING], hand, bot.seat.memory)
    if answer == FAILED:
        _fail(bot, error)
    move, fault = encode(DISCARD, answer) if hand.phase == DISCARDING else answer, seam.play_answer(hand, answer)
    if fault:
        refuse(error, "The bot played %m, which is not legal: %s.", move, traits.faults[fault])


@subroutine
def tell_ending(bot: SeatedBot, hand: Hand, error: Text) -> None:
    if tell_seat(hand, bot.seat):
        _fail(bot, error)
