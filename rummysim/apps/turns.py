"""This module turns a `move` message into one move. A bot decides a whole turn at once, on a copy of the hand.

`serve` and a shipped bot both run this code. The caller has the bot decide in `trial` whenever that is ASKING.
"""

from ctypes import Structure
from typing import Annotated

from rummysim.apps.messages import Message, read_hand_that_ended, read_hand_to_move
from rummysim.apps.read_cards import read_move
from rummysim.apps.reader import enter, find, next_item
from rummysim.engine import seam
from rummysim.engine.copies import copy_hand
from rummysim.engine.faults import LEGAL
from rummysim.engine.moves import MELD, cards_in, is_draw, is_swap, kind_of, meld_of
from rummysim.engine.seating import ASKING, ENDED, Seating
from rummysim.engine.state import Hand, Seat
from rummysim.engine.steps import is_choosing
from rummysim.engine.text import Text, refuse, say
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.splitmix import derive

_MOST_PLANNED = 32  # A turn lays at most 14 cards and 4 jokers, and swaps those.


@record
class _Planned(Structure):
    move: int
    once: int  # The cards held before the move.
    more: int


@record
class Turns(Structure):
    message: Message
    greedy: Seat
    seed: int
    decisions: int
    next: int  # From here to `stop` is the rest of a turn.
    stop: int
    plan: Annotated[list[_Planned], _Planned * _MOST_PLANNED]
    answer: Text
    trial: Hand


@subroutine
def _ready(turns: Turns) -> None:
    hand = turns.message.hand
    turns.next = turns.stop = 0
    turns.decisions += 1
    hand.greedy, hand.rng[hand.seat].state = turns.greedy, derive(derive(0, turns.seed), turns.decisions)
    copy_hand(turns.trial, hand)


@subroutine
def _is_same(move: int, other: int) -> bool:
    if kind_of(move) != kind_of(other) or is_draw(move):
        return kind_of(move) == kind_of(other)
    is_placed_alike = kind_of(move) == MELD or (meld_of(move) == meld_of(other) and is_swap(move) == is_swap(other))
    return is_placed_alike and cards_in(move) == cards_in(other)


@subroutine
def _answer(turns: Turns) -> int:
    reader, move = turns.message.reader, turns.plan[turns.next].move
    is_allowed = not find(reader, "legal")
    enter(reader)
    while not is_allowed and next_item(reader):
        is_allowed = _is_same(read_move(reader), move)
    if not is_allowed:
        turns.next = turns.stop
        refuse(reader.error, "The bot plays %m, which 'legal' lacks. Are the rules the same?", move)
    turns.next += 1
    turns.answer.size = 0
    say(turns.answer, "%m", move)
    return ENDED


@subroutine
def go_on(turns: Turns) -> int:
    """Returns ASKING until the bot has made its draw or the rest of its turn. `answer` then has the first move."""
    hand, trial = turns.message.hand, turns.trial
    if is_choosing(trial, hand) and seam.play_hand(trial, Seating()) == ASKING:
        return ASKING
    turns.stop = trial.now.move_count - hand.now.move_count
    for place in range(turns.stop):
        planned = turns.plan[place]
        planned.move = trial.history[hand.now.move_count]
        planned.once, planned.more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
        seam.apply(hand, planned.move)
    return _answer(turns)


@subroutine
def begin_move(turns: Turns) -> int:
    """Reads a `move` message, and returns what `go_on` does."""
    hand, planned, is_planned = turns.message.hand, turns.plan[turns.next], turns.next < turns.stop
    read_hand_to_move(turns.message)
    is_planned &= (planned.once, planned.more) == (hand.now.hands[hand.seat], hand.now.more.hands[hand.seat])
    if is_planned and seam.fault_of(hand, planned.move) == LEGAL:
        return _answer(turns)
    _ready(turns)
    return go_on(turns)


@subroutine
def begin_ending(turns: Turns, is_wanted: bool) -> int:
    """Takes a `hand_end` message. If the bot wants to hear of it, returns ASKING with the hand in `trial`."""
    turns.stop = 0
    if is_wanted:
        read_hand_that_ended(turns.message)
        _ready(turns)
    return ASKING if is_wanted else ENDED
