"""A mask is a set of cards as one integer, with bit `16 * suit + rank` for each card. Clubs and the ace are 0.

Runs are then shifts within a suit's 16 bits, and sets are ANDs across the suits.
"""

from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, highest_bit, lowest_bit

SUIT = 0x1FFF
ACES = 0x0001_0001_0001_0001
TWOS = ACES << 1
DECK = SUIT * ACES
JOKER = 1 << 61  # A printed joker follows the king of spades.
ANY_CARD = DECK | JOKER

# The cards whose value has the bit 1, 2, 4 or 8.
_ONES, _TWOS, _FOURS, _EIGHTS = (
    ACES * sum(1 << rank for rank in range(13) if min(rank + 1, 10) & bit) for bit in (1, 2, 4, 8)
)


@inline
def pips(cards: int) -> int:
    """Returns the points of the cards, with the ace at 1."""
    low = count_bits(cards & _ONES) + 2 * count_bits(cards & _TWOS)
    return low + 4 * count_bits(cards & _FOURS) + 8 * count_bits(cards & _EIGHTS)


@inline
def ranks_of(cards: int) -> int:
    halves = cards | cards >> 32
    return (halves | halves >> 16) & SUIT


@inline
def same_rank(cards: int) -> int:
    """Returns all cards that share a rank with one of `cards`."""
    return ranks_of(cards) * ACES


@inline
def ranks_held_twice(cards: int) -> int:
    both, either = cards & cards >> 32, cards | cards >> 32
    return (both | both >> 16 | either & either >> 16) & SUIT


@inline
def in_sets(cards: int) -> int:
    """Returns the part of `cards` whose ranks occur there three times or more."""
    both, either = cards & cards >> 32, cards | cards >> 32
    return cards & ((both & either >> 16 | either & both >> 16) & SUIT) * ACES


@inline
def first_card(cards: int) -> int:
    return cards & -cards


@inline
def highest_card(cards: int) -> int:
    """Returns the highest of the cards, by rank and then by suit."""
    return 1 << highest_bit(cards & ACES << highest_bit(ranks_of(cards)))


@inline
def lowest_card(cards: int) -> int:
    return first_card(cards & ACES << lowest_bit(ranks_of(cards)))


@inline
def card_at(index: int) -> int:
    """Returns the mask of the card with this `Card.index`."""
    return 1 << index + 3 * (index // 13)
