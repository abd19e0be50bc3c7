"""In a game with two decks or jokers, a `Card` or `Cards` holds the two words of a multiset, as one number.

Its high word also has tags, which say what the deck is like. They pass from a view's cards to all that is made from
them, so that `hand | card` adds a second copy only in a game that has one. Tags play no part in comparisons.
"""

from rummysim.engine import multisets
from rummysim.engine.masks import DECK, JOKER
from rummysim.jit.instructions import high_word, is_one_word, low_word, two_words

WIDE, TWO_DECKS = 1 << 29, 1 << 30
TAGS = WIDE | TWO_DECKS


def more_of(mask: int) -> int:
    return high_word(mask) & ~TAGS


def tags_of(mask: int) -> int:
    return high_word(mask) & TAGS


def tagged(once: int, more: int, tags: int) -> int:
    return two_words(once, more | tags)


def plus(first: int, second: int) -> int:
    once, more = multisets.plus(low_word(first), more_of(first), low_word(second), more_of(second))
    tags = tags_of(first) | tags_of(second)
    return tagged(once, more if tags & TWO_DECKS else more & ~DECK, tags)


def minus(first: int, second: int) -> int:
    once, more = multisets.minus(low_word(first), more_of(first), low_word(second), more_of(second))
    return tagged(once, more, tags_of(first) | tags_of(second))


def common(first: int, second: int) -> int:
    return tagged(
        low_word(first) & low_word(second), more_of(first) & more_of(second), tags_of(first) | tags_of(second)
    )


def is_within(first: int, second: int) -> bool:
    return not (low_word(first) & ~low_word(second) or more_of(first) & ~more_of(second))


def part_of(mask: int, cards: int) -> int:
    """Returns all copies in `mask` of the cards in the plain mask `cards`."""
    if is_one_word(mask):
        return mask & cards
    return tagged(low_word(mask) & cards, more_of(mask) & multisets.copies_of(cards), tags_of(mask))


def one_like(mask: int, card: int) -> int:
    """Returns a card with the tags of `mask`."""
    return card if is_one_word(mask) else tagged(card, 0, tags_of(mask))


def all_like(mask: int, cards: int) -> int:
    """Returns every copy that a deck with the tags of `mask` has of some natural cards."""
    return cards if is_one_word(mask) else tagged(cards, cards if tags_of(mask) & TWO_DECKS else 0, tags_of(mask))


def mask_of(once: int, more: int) -> int:
    """Returns the mask of a multiset from no game, with the tags that its own cards call for."""
    return tagged(once, more, (WIDE if once & JOKER or more else 0) | (TWO_DECKS if more & DECK else 0))


def without_copies(mask: int) -> int:
    """Returns a mask for a game with one deck and no jokers. Raises ValueError if the cards cannot be in that game."""
    if is_one_word(mask):
        return mask
    if more_of(mask) or low_word(mask) & JOKER:
        raise ValueError("these rules have no jokers and no second deck")
    return low_word(mask)
