"""With two decks or jokers, cards are two words: `once`, a mask with the bit JOKER, and `more`, the further copies.

`more` has a card's own bit for its second copy, and one of EXTRA_JOKERS, from the lowest, for each joker after the
first. So the words only count cards, and nothing can tell which copy of a card someone holds.
"""

from collections.abc import Iterable

from rummysim.engine.masks import DECK, JOKER, first_card
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits

MOST_JOKERS = 4
EXTRA_JOKERS = 0b111 << 13
_SPARE_BITS = 0b111 << 13 | 0b111 << 29 | 0b111 << 45 | 1 << 62  # Enough for the further copies among 16 cards.

Multiset = tuple[int, int]


@inline
def size_of(once: int, more: int) -> int:
    return count_bits(once) + count_bits(more)


@inline
def jokers_in(once: int, more: int) -> int:
    return count_bits(once & JOKER | more & EXTRA_JOKERS)


@inline
def with_jokers(once: int, more: int, count: int) -> Multiset:
    """Returns the natural cards with `count` jokers, but at least 0 and at most MOST_JOKERS."""
    if count <= 0:
        return once & DECK, more & DECK
    return once | JOKER, more & DECK | (1 << count - 1) - 1 << 13 & EXTRA_JOKERS


@inline
def plus(once: int, more: int, other: int, other_more: int) -> Multiset:
    """Returns both together. No card is there more than twice."""
    jokers = jokers_in(once, more) + jokers_in(other, other_more)
    return with_jokers(once | other, more | other_more | once & other, jokers)


@inline
def minus(once: int, more: int, other: int, other_more: int) -> Multiset:
    jokers = jokers_in(once, more) - jokers_in(other, other_more)
    return with_jokers(once & ~other | more & ~other_more & DECK, more & ~other, jokers)


@inline
def with_card(once: int, more: int, card: int) -> Multiset:
    if card & once & JOKER:
        return once, more | (more << 1 | 1 << 13) & EXTRA_JOKERS
    return once | card, more | once & card


@inline
def without_card(once: int, more: int, card: int) -> Multiset:
    if card == JOKER and more & EXTRA_JOKERS:
        return once, more & DECK | (more & EXTRA_JOKERS) >> 1 & EXTRA_JOKERS
    return once & ~(card & ~more), more & ~card


@inline
def copies_of(cards: int) -> int:
    """Returns the bits of `more` that stand for further copies of these cards."""
    return cards & DECK | (EXTRA_JOKERS if cards & JOKER else 0)


@inline
def moved(bits: int, source: int, target: int) -> int:
    """Moves each of `bits` from its place among the bits of `source` to the same place among those of `target`."""
    found = 0
    while source:
        found |= first_card(target) if bits & first_card(source) else 0
        source, target = source & source - 1, target & target - 1
    return found


@inline
def in_one_word(once: int, more: int, whole_more: int) -> int:
    """Packs a part of up to 16 cards, so that a kernel can return it. `whole_more` is the `more` of all those cards."""
    return once | moved(more, whole_more, _SPARE_BITS)


@inline
def from_one_word(word: int, whole_more: int) -> Multiset:
    return word & (DECK | JOKER), moved(word, _SPARE_BITS, whole_more)


def cards_listed(once: int, more: int = 0) -> list[int]:
    """Returns the mask of each card, in the order of `Card.index`."""
    cards = []
    while once:
        card = once & -once
        once ^= card
        cards += [card] * (1 + (more & copies_of(card)).bit_count()) if more else [card]
    return cards


def multiset_of(cards: Iterable[int]) -> Multiset:
    once = more = 0
    for card in cards:
        once, more = with_card(once, more, card)
    return once, more
