"""This module lists the legal moves, by asking the state machine about each candidate."""

import ctypes

from rummysim.engine import seam
from rummysim.engine.masks import ACES, first_card, in_sets, ranks_of
from rummysim.engine.melds import run_starts
from rummysim.engine.moves import LAYOFF, MELD, encode, onto
from rummysim.engine.state import MOST_MOVES, Hand, MoveList
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits


@inline
def offer(found: MoveList, hand: Hand, move: int) -> None:
    if not seam.fault_of(hand, move):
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
            offer(found, hand, encode(MELD, run))


@inline
def _offer_sets(found: MoveList, hand: Hand, held: int) -> None:
    ranks = ranks_of(in_sets(held))
    while ranks:
        alike = held & first_card(ranks) * ACES
        ranks &= ranks - 1
        offer(found, hand, encode(MELD, alike))
        spare = alike if count_bits(alike) == 4 else 0
        while spare:
            offer(found, hand, encode(MELD, alike ^ first_card(spare)))
            spare &= spare - 1


@inline
def _offer_layoffs(found: MoveList, hand: Hand, held: int) -> None:
    fitting = held & (hand.now.run_ends | hand.now.fourths)
    while fitting:
        for number in range(hand.now.meld_count):
            offer(found, hand, encode(LAYOFF, first_card(fitting)) | onto(number))
        fitting &= fitting - 1


@inline
def offer_lays(found: MoveList, hand: Hand) -> None:
    held = hand.now.hands[hand.seat]
    _offer_runs(found, hand, held)
    _offer_sets(found, hand, held)
    _offer_layoffs(found, hand, held)


@inline
def offer_each_card(found: MoveList, hand: Hand, move: int) -> None:
    """Offers `move`, which has no card yet, with each card that the mover holds."""
    held = hand.now.hands[hand.seat]
    while held:
        offer(found, hand, move | first_card(held))
        held &= held - 1


def most_moves(jokers: int) -> int:
    """Returns a bound on the legal moves with wide cards. Jokers can make very many melds."""
    return int(MOST_MOVES * 4**jokers + 4 * MOST_MOVES)


def move_list(hand: Hand) -> MoveList:
    found = MoveList()
    if hand.rules.tags:
        ctypes.resize(found, 8 * (1 + most_moves(hand.rules.jokers)))
    return found


def legal_moves(hand: Hand, room: MoveList | None = None) -> list[int]:
    count = seam.list_legal(hand, found := room or move_list(hand))
    return list((ctypes.c_int64 * count).from_address(ctypes.addressof(found.moves)))  # type: ignore[arg-type]
