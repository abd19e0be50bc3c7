"""The lookahead plays lines in many likely worlds, through the opponents' next turns, and notes how hands end."""

from ctypes import POINTER, Structure, c_int64
from typing import Annotated

from rummysim.bot_api.likely_hands import improve_hidden_hands
from rummysim.bot_api.view import as_view
from rummysim.engine import seam
from rummysim.engine.copies import copy_hand, disguise
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import ANY_CARD
from rummysim.engine.moves import is_draw
from rummysim.engine.seating import Seating, greedy_seating
from rummysim.engine.solver import LayDown, solve_freely
from rummysim.engine.state import MOST_SEATS, OVER, Hand, PerSeat, Seat, hand_at
from rummysim.engine.steps import next_seat
from rummysim.engine.width import is_wide
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import lowest_bit

WORLDS, LONGEST_LINE = 256, 26
_FIRST_LOOK = 24  # A line that ends the hand in none of this many worlds is not tried in the rest.
# How a hand has ended: not at all, in a way that nobody would avoid, or by an opponent's choice.
GOES_ON, SURELY, BY_CHOICE = range(3)

_kernel = KernelsApart("the search for advice")


@record
class Moves(Structure):
    count: int
    moves: Annotated[list[int], c_int64 * LONGEST_LINE]
    has_ended: int  # Nonzero if the line has ended the hand in any world so far.


@record
class Ending(Structure):
    how: int
    scores: PerSeat
    next_dealer: int


@record
class Lookahead(Structure):
    judge: Seat  # The judge finishes the turn after a line that is a draw. Greedy plays all later turns.
    world: int  # The addresses of two hands to work in.
    trial: int
    count: int
    lines: Annotated[list[Moves], POINTER(Moves)]
    endings: Annotated[list[Ending], POINTER(Ending)]  # By line and world. They start as zeros.
    turns: Annotated[list[Moves], Moves * 64]  # The judge's turns, by card drawn. They start as zeros.


@inline
def _make(trial: Hand, line: Moves) -> None:
    for place in range(line.count):
        seam.apply(trial, line.moves[place])


@inline
def _finish_turn(ahead: Lookahead, trial: Hand, seat: int) -> None:
    """Plays the judge's turn after a draw. The judge sees no hidden card, so it is asked once for each card drawn."""
    start = trial.now.move_count
    known, seating = ahead.turns[lowest_bit(trial.history[start - 1] & ANY_CARD)], Seating()
    _make(trial, known)
    if not known.count:
        seating.seats[seat] = ahead.judge
        seam.play_hand(trial, seating)
        known.count = trial.now.move_count - start
        for place in range(known.count):
            known.moves[place] = trial.history[start + place]


@inline
def _play_until_a_draw_of(trial: Hand, seat: int) -> None:
    seating = Seating()
    greedy_seating(trial, seating)
    seating.seats[seat].drop = seating.seats[seat].draw = 0
    seam.play_hand(trial, seating)


@inline
def _play_out(ahead: Lookahead, trial: Hand, line: Moves, ending: Ending) -> None:
    seat = trial.seat
    _make(trial, line)
    if trial.phase != OVER and is_draw(line.moves[line.count - 1]):
        _finish_turn(ahead, trial, seat)
    is_decided = trial.phase == OVER or as_view(trial).knocker >= 0
    # Greedy opponents would help the mover go out more than good players do, so the mover gets a next turn only
    # if its cards leave no deadwood already, or if that turn is its last.
    is_ready = not is_decided and not is_wide(trial) and not solve_freely(LayDown(), trial, trial.now.hands[seat])
    _play_until_a_draw_of(trial, seat)
    if trial.rules.max_turns - trial.now.turn <= trial.rules.players:
        seam.finish(trial)
    elif is_ready:
        _play_until_a_draw_of(trial, next_seat(trial, seat))
    if trial.phase == OVER:
        ending.next_dealer = seam.next_dealer(trial)
        for other in range(MOST_SEATS):
            ending.scores[other] = trial.scores[other]
        # Greedy knocks, and draws from an empty stock, where a better player might play on.
        knocker, drew = as_view(trial).knocker, is_draw(trial.history[trial.now.move_count - 1])
        chose = (knocker >= 0 and trial.now.hands[knocker] != 0) or drew
        chooser = knocker if knocker >= 0 else trial.seat
        ending.how = SURELY if is_decided or not chose else GOES_ON if chooser == seat else BY_CHOICE


@_kernel
def look_ahead(hand: Hand, ahead: Lookahead) -> int:
    """Fills in `ahead.endings`, using no card that the mover cannot see. `hand.greedy` must be set."""
    world, trial, ended = hand_at(ahead.world), hand_at(ahead.trial), 0
    for number in range(WORLDS):
        if number == _FIRST_LOOK and not ended:
            break
        disguise(world, hand, number)
        seam.fit_world(world)
        improve_hidden_hands(world)
        for place in range(ahead.count):
            line, ending = ahead.lines[place], ahead.endings[place * WORLDS + number]
            if number < _FIRST_LOOK or line.has_ended:
                copy_hand(trial, world)
                _play_out(ahead, trial, line, ending)
                line.has_ended |= ending.how
                ended |= ending.how
    return 0
