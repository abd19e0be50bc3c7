"""This module says what is a meld and what a meld accepts, when there are jokers or two decks."""

from ctypes import Structure

from rummysim.engine.masks import ACES, DECK, JOKER, first_card, ranks_of, same_rank
from rummysim.engine.melds import next_to
from rummysim.engine.moves import LAYOFF, MELD, cards_in, encode, is_packed, is_swap, meld_of, onto
from rummysim.engine.multisets import jokers_in, size_of
from rummysim.engine.packed_lays import REPEATS_IN_RUN, declared_in, packed
from rummysim.engine.state import Hand
from rummysim.engine.wide_melds import window
from rummysim.games.basic.rules import own_rules
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits, lowest_bit

_ENDLESS = 64


@record
class Meld(Structure):
    cards: int  # The mask of its natural cards, and of those that its jokers stand for.
    declared: int
    naturals: int  # How many it has of these, and of jokers.
    jokers: int


@inline
def is_set(meld: Meld) -> bool:
    return count_bits(ranks_of(meld.cards)) == 1


@inline
def add_cards(meld: Meld, once: int, more: int, declared: int) -> None:
    meld.cards |= once & DECK | declared
    meld.declared |= declared
    meld.jokers += jokers_in(once, more)
    meld.naturals += size_of(once, more) - jokers_in(once, more)


@inline
def add_lay(meld: Meld, move: int) -> None:
    once, more = cards_in(move)
    add_cards(meld, once, more, declared_in(move))
    if is_swap(move):
        meld.declared &= ~once
        meld.jokers -= 1


@inline
def read_meld(meld: Meld, hand: Hand, number: int) -> None:
    meld.cards = meld.declared = meld.naturals = meld.jokers = 0
    add_cards(meld, hand.melds[number], hand.melds_more[number], hand.declared[number])


@inline
def room_in(hand: Hand, meld: Meld) -> int:
    longest = 13 if not is_set(meld) else _ENDLESS if hand.rules.set_duplicates else 4
    return longest - meld.naturals - meld.jokers


@inline
def _missing_suits(hand: Hand, meld: Meld) -> int:
    return same_rank(meld.cards) & (DECK if hand.rules.set_duplicates else ~meld.cards)


@inline
def fitting(hand: Hand, meld: Meld) -> int:
    """Returns the natural cards that can be laid off on the meld."""
    if room_in(hand, meld) <= 0:
        return 0
    return _missing_suits(hand, meld) if is_set(meld) else next_to(hand.rules, meld.cards) & ~meld.cards


@inline
def upper_end(hand: Hand, run: Meld) -> int:
    return fitting(hand, run) & (run.cards << 1 | run.cards >> 12 & ACES)


@inline
def room_for_jokers(hand: Hand, meld: Meld) -> int:
    room = room_in(hand, meld)
    return min(room, meld.naturals - meld.jokers) if own_rules(hand).wild_limit else room


@inline
def swappable(hand: Hand, meld: Meld) -> int:
    """Returns the cards that could take the place of one of the meld's jokers."""
    if not (meld.jokers and own_rules(hand).joker_swap):
        return 0
    return _missing_suits(hand, meld) if is_set(meld) else meld.declared


@inline
def within_wild_limit(hand: Hand, naturals: int, jokers: int) -> bool:
    return jokers <= naturals or not own_rules(hand).wild_limit


@inline
def whole_meld(hand: Hand, move: int) -> int:
    """Returns the move with every joker of a run declared, or 0 if it lays no meld. A run goes upwards if it can."""
    once, more = cards_in(move)
    size, naturals, declared = size_of(once, more), once & DECK, declared_in(move)
    if size < 3 or not naturals or (is_packed(move) and move & REPEATS_IN_RUN):
        return 0
    if count_bits(ranks_of(naturals | declared)) == 1 and (
        hand.rules.set_duplicates or (size <= 4 and not more & DECK)
    ):
        return encode(MELD, packed(once, more, 0))
    suit = lowest_bit(naturals) & 48
    for step in range(0 if more & DECK or size > 13 else 13):
        run = window(hand.rules, (26 - size - step) % 13, size) << suit  # Runs that pass the king come last.
        if not (naturals | declared) & ~run:
            return encode(MELD, packed(once, more, run & ~naturals))
    return 0


@inline
def whole_layoff(hand: Hand, meld: Meld, move: int) -> int:
    """Returns the lay-off with a run's joker declared, or 0 if it does not fit. `wild_limit` is not checked."""
    once, more = cards_in(move)
    fits, declared = fitting(hand, meld), declared_in(move)
    if size_of(once, more) != 1 or not fits or declared & ~fits or count_bits(declared) > 1:
        return 0
    if once != JOKER:
        return encode(LAYOFF, once) | onto(meld_of(move)) if once & fits else 0
    if not declared:
        declared = first_card(upper_end(hand, meld) if upper_end(hand, meld) else fits)
    return encode(LAYOFF, packed(JOKER, 0, 0 if is_set(meld) else declared)) | onto(meld_of(move))
