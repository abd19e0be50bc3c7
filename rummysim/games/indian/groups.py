"""This module says which cards make a sequence or a set. An ace is low or high, so a suit is a row of 14 places."""

from rummysim.engine.masks import ACES, DECK, in_sets, ranks_held_twice, ranks_of
from rummysim.engine.multisets import size_of
from rummysim.engine.state import Hand
from rummysim.engine.wide_melds import naturals_in
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, highest_bit, lowest_bit

ROWS = 0x3FFF * ACES


@inline
def in_rows(cards: int) -> int:
    """Returns natural cards with their aces repeated above the kings."""
    return cards | (cards & ACES) << 13


@inline
def from_rows(rows: int) -> int:
    return rows & DECK | rows >> 13 & ACES


@inline
def pure_starts(cards: int) -> int:
    """Returns the first card of every pure sequence of three. A wild card may be in one, as itself."""
    rows = in_rows(cards & DECK)
    return rows & rows >> 1 & rows >> 2


@inline
def in_sequences(naturals: int, jokers: int) -> int:
    if jokers > 1:
        return naturals
    rows, starts = in_rows(naturals), pure_starts(naturals)
    near = rows << 1 | rows << 2 | rows >> 1 | rows >> 2
    return from_rows(rows & near if jokers else starts | starts << 1 | starts << 2)


@inline
def in_groups(naturals: int, jokers: int) -> int:
    """Returns the natural cards that could be in a group, with so many jokers."""
    return in_sequences(naturals, jokers) | (
        naturals & ranks_held_twice(naturals) * ACES if jokers else in_sets(naturals)
    )


@inline
def span_of(cards: int) -> int:
    """Returns the length of the shortest sequence with all these cards of one suit, though it may be under three."""
    low_ace, high_ace = cards, cards & ~ACES | (cards & ACES) << 13
    return 1 + min(highest_bit(low_ace) - lowest_bit(low_ace), highest_bit(high_ace) - lowest_bit(high_ace))


@inline
def is_group(hand: Hand, once: int, more: int) -> bool:
    size, naturals = size_of(once, more), naturals_in(hand, once)
    if size < 3 or not naturals or naturals_in(hand, more):
        return False
    if count_bits(ranks_of(naturals)) == 1 and size <= 4:
        return True
    return naturals == ranks_of(naturals) << (lowest_bit(naturals) & 48) and span_of(naturals) <= size <= 13
