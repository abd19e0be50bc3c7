"""A mask cannot hold a second copy or say what a joker stands for. A lay with either is packed into a move's card bits.

A meld lies in one suit or one rank, so it needs few bits. The bits of clubs hold a run's natural ranks, or a set's
suits once and twice. Those of diamonds hold the ranks that jokers stand for. Those of hearts hold the suit or the rank,
the count of jokers and three flags. All spades and the king of hearts, which no meld has, mark the move as packed.
"""

from rummysim.engine.masks import ACES, DECK, JOKER, SUIT, ranks_of
from rummysim.engine.multisets import Multiset, jokers_in, with_jokers
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, lowest_bit

PACKED = SUIT << 48 | 1 << 44
_OF_ONE_RANK, SWAP, REPEATS_IN_RUN = 1 << 39, 1 << 40, 1 << 41


@inline
def _suits_of(cards: int, rank: int) -> int:
    column = cards >> rank & ACES
    return (column | column >> 15 | column >> 30 | column >> 45) & 15


@inline
def _of_rank(suits: int, rank: int) -> int:
    return ((suits | suits << 15 | suits << 30 | suits << 45) & ACES) << rank


@inline
def packed(once: int, more: int, declared: int) -> int:
    """Returns the card bits of a lay. `declared` has the cards that jokers stand for, as far as they are given."""
    naturals, jokers = once & DECK, jokers_in(once, more)
    cards = naturals | declared
    place = lowest_bit(cards) if cards else 0
    suit, rank = place >> 4, place & 15
    if not (jokers or more):
        return naturals & ~(1 << 48) if naturals & PACKED == PACKED else naturals
    if count_bits(ranks_of(cards)) <= 1 and (naturals or not declared):
        suits = _suits_of(naturals, rank) | _suits_of(more & DECK, rank) << 4
        return PACKED | _OF_ONE_RANK | jokers << 36 | rank << 32 | suits
    if cards & ~(SUIT << 16 * suit):
        return cards & ~(1 << 48) if cards & PACKED == PACKED else cards  # This is no meld, with jokers or without.
    ranks = naturals >> 16 * suit | declared >> 16 * suit << 16
    return PACKED | (REPEATS_IN_RUN if more & DECK or naturals & declared else 0) | jokers << 36 | suit << 32 | ranks


@inline
def packed_swap(card: int) -> int:
    place = lowest_bit(card)
    return PACKED | SWAP | (1 << 36 if card == JOKER else place >> 4 << 32 | 1 << (place & 15))


@inline
def unpacked(move: int) -> Multiset:
    number, jokers = move >> 32 & 15, move >> 36 & 7
    if move & _OF_ONE_RANK:
        return with_jokers(_of_rank(move & 15, number % 13), _of_rank(move >> 4 & move & 15, number % 13), jokers)
    return with_jokers((move & SUIT) << 16 * (number & 3), 0, jokers)


@inline
def declared_in(move: int) -> int:
    """Returns the cards that the jokers of a lay stand for."""
    is_run = move & (PACKED | _OF_ONE_RANK) == PACKED
    return (move >> 16 & SUIT) << 16 * (move >> 32 & 3) if is_run else 0
