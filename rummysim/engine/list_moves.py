"""Lists the legal moves, by asking the state machine about each candidate."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine import state_machine
from rummysim.engine.kernels import kernel
from rummysim.engine.masks import ACES, first_card, in_sets, ranks_of
from rummysim.engine.melds import run_starts
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, LAYOFF, MELD, encode, onto
from rummysim.engine.state import DRAWING, Hand
from rummysim.native.decorators import inline, record
from rummysim.native.instructions import count_bits

# A whole suit has 131 runs if they go around. No hand has more than 14 cards, and none fits more than three melds.
MOST_MOVES = 256


@record
class MoveList(Structure):
    count: int
    moves: Annotated[list[int], c_int64 * MOST_MOVES]


@inline
def _offer(found: MoveList, hand: Hand, move: int) -> None:
    if not state_machine.fault_of(hand, move):
        found.moves[found.count] = move
        found.count += 1


@inline
def _offer_runs(found: MoveList, hand: Hand, held: int) -> None:
    starts = run_starts(hand.rules, held)
    while starts:
        run = last = first_card(starts)
        starts ^= run
        # A whole suit is the same run from any start, so it is offered from the ace only.
        for _ in range(12 if run & ACES else 11):
            last = last >> 12 if last & ACES << 12 else last << 1
            if not last & held:
                break
            run |= last
            _offer(found, hand, encode(MELD, run))


@inline
def _offer_sets(found: MoveList, hand: Hand, held: int) -> None:
    ranks = ranks_of(in_sets(held))
    while ranks:
        alike = held & first_card(ranks) * ACES
        ranks &= ranks - 1
        _offer(found, hand, encode(MELD, alike))
        spare = alike if count_bits(alike) == 4 else 0
        while spare:
            _offer(found, hand, encode(MELD, alike ^ first_card(spare)))
            spare &= spare - 1


@inline
def _offer_layoffs(found: MoveList, hand: Hand, held: int) -> None:
    fitting = held & (hand.now.run_ends | hand.now.fourths)
    while fitting:
        for number in range(hand.now.meld_count):
            _offer(found, hand, encode(LAYOFF, first_card(fitting)) | onto(number))
        fitting &= fitting - 1


@kernel
def list_legal(found: MoveList, hand: Hand) -> int:
    """Programs see this order, and their play may depend on it."""
    found.count = 0
    if hand.phase == DRAWING:
        _offer(found, hand, encode(DRAW_STOCK, 0))
        _offer(found, hand, encode(DRAW_DISCARD, 0))
        return found.count
    held = hand.now.hands[hand.seat]
    _offer_runs(found, hand, held)
    _offer_sets(found, hand, held)
    _offer_layoffs(found, hand, held)
    while held:
        _offer(found, hand, encode(DISCARD, first_card(held)))
        held &= held - 1
    return found.count


def legal_moves(hand: Hand) -> list[int]:
    found = MoveList()
    return found.moves[: list_legal(found, hand)]
