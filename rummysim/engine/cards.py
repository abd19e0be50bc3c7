"""`Card` and `Cards` are the classes through which bots use the engine's bit masks."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from operator import index
from typing import Any, SupportsIndex

from rummysim.common.errors import InputError, quoted
from rummysim.engine import masks, multisets, tagged_masks
from rummysim.engine.memo import SPREAD, Memo
from rummysim.engine.slot_properties import Stored, stored_properties
from rummysim.engine.tagged_masks import TAGS, WIDE, is_within, mask_of, more_of, one_like, part_of
from rummysim.jit.decorators import (
    Value,
    converter,
    inline,
    instead_of,
    python_form,
    with_plain_ints,
    wrapped,
)
from rummysim.jit.instructions import is_one_word, low_word, lowest_bit

RANKS = "A23456789TJQK"
SUITS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
ACE, JACK, QUEEN, KING = 1, 11, 12, 13

CARD_NAMES = {1 << 16 * suit + rank: RANKS[rank] + SUITS[suit] for suit in range(4) for rank in range(len(RANKS))}
NATURAL_NAMES = tuple(CARD_NAMES.values())
CARD_NAMES[masks.JOKER] = "Jk"
_BY_NAME = {spelling: mask for mask, name in CARD_NAMES.items() for spelling in (name, name.lower())}
_BY_NAME["joker"] = masks.JOKER
_ONE_WORD = 1 << 64
_NO_TAGS = (1 << 128) - 1 ^ TAGS << 64
# Pasted suit symbols may be hollow, and may carry an invisible emoji selector.
_PLAIN_SUITS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_new = object.__new__


def parse_card(text: object) -> int:
    if isinstance(text, str):
        name = text if text in _BY_NAME else text.strip().lower().translate(_PLAIN_SUITS).replace("10", "t")
        if name in _BY_NAME:
            return _BY_NAME[name]
    raise InputError(
        f"{quoted(text)} is not a card. Write the rank, then the suit: As, Td, 10d, 9c, K♥. A joker is Jk."
    )


def parse_card_or_none(text: object) -> int:
    """Returns the mask of the named card, or 0 for a card that was not seen: None, "?" or "??"."""
    return 0 if text in (None, "?", "??") else parse_card(text)


def words_of(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,]+", text) if word]


def parse_cards(names: str | Iterable[object]) -> list[int]:
    """Returns the masks of the named cards, in the order given. Raises InputError for more copies than any deck has."""
    if type(names) is list:
        with suppress(KeyError, TypeError):  # The usual case, five times as fast.
            if len(set(cards := list(map(_BY_NAME.__getitem__, names)))) == len(cards):
                return cards
    listed = words_of(names) if isinstance(names, str) else names
    cards = [low_word(name._mask) if isinstance(name, Card) else parse_card(name) for name in listed]
    check_copies(cards, 2, multisets.MOST_JOKERS)
    return cards


def check_copies(cards: Sequence[int], decks: int, jokers: int) -> None:
    """Raises InputError if a card is there more often than in these decks. A 0 is a card that was not seen."""
    for card, count in Counter(cards).items() if len(set(cards)) < len(cards) or masks.JOKER in cards else ():
        if card == masks.JOKER and count > jokers:
            rule = f"and the rule jokers is {jokers}" if jokers < multisets.MOST_JOKERS else f"of at most {jokers}"
            raise InputError(f"there {'is a joker' if count == 1 else f'are {count} jokers'}, {rule}.")
        if card & masks.DECK and count > decks:
            has = "the deck has only one" if decks == 1 else "two decks have only two"
            raise InputError(f"{CARD_NAMES[card]} is there {'twice' if count == 2 else f'{count} times'}, and {has}.")


def card_names(once: int, more: int = 0) -> list[str]:
    return [CARD_NAMES[card] for card in multisets.cards_listed(once, more)]


def _memo_by_mask(plain: Callable[["Cards"], Any]) -> Callable[["Cards"], Any]:
    memo = Memo(lambda key: plain(as_cards(key // SPREAD)))
    return lambda cards: memo[cards._mask * SPREAD]


def _without_parsing(plain: Callable[["Cards", Any], None]) -> Callable[..., None]:
    """Returns a faster `Cards.__init__`, which skips parsing and checks if every item is a `Card` already."""

    def __init__(self: "Cards", cards: Any = "") -> None:
        if type(cards) is list or type(cards) in (tuple, set, Cards):
            mask = 0
            for card in cards:
                if type(card) is not Card:
                    break
                mask |= card._mask
            else:
                if mask < _ONE_WORD:
                    self._mask = mask
                    return
        plain(self, cards)

    return __init__


def _part_of_rank(plain: Callable[["Cards", int], "Cards"]) -> Callable[["Cards", int], "Cards"]:
    """Returns a faster `Cards.of_rank`, which caches its results, as a rank has just 16 subsets."""
    parts = Memo(lambda rank: (plain(ALL_CARDS, rank)._mask, Memo(as_cards)))

    def of_rank(self: "Cards", rank: int) -> "Cards":
        whole, subsets = parts[index(rank)]
        return subsets[self._mask & whole] if self._mask < _ONE_WORD else plain(self, index(rank))

    return of_rank


def _at_once(operation: str) -> Callable[[Any], Any]:
    """Returns a maker of a faster form of an operation on two masks, which needs no further call if both are plain."""

    def derive(plain: Callable[[Any, Any], "Cards"]) -> Callable[[Any, Any], "Cards"]:
        def both(self: Any, other: Any) -> "Cards":
            return as_cards(mask) if (mask := self._mask | other._mask) < _ONE_WORD else plain(self, other)

        def common(self: Any, other: Any) -> "Cards":
            first, second = self._mask, other._mask
            return as_cards(first & second) if first < _ONE_WORD > second else plain(self, other)

        def less(self: Any, other: Any) -> "Cards":
            first, second = self._mask, other._mask
            return as_cards(first & ~second) if first < _ONE_WORD > second else plain(self, other)

        return {"|": both, "&": common, "-": less}[operation]

    return derive


def _together(self: Any, other: Any) -> "Cards":
    if is_one_word(self._mask) and is_one_word(other._mask):
        return as_cards(self._mask | other._mask)
    return as_cards(tagged_masks.plus(self._mask, other._mask))


def _by_rank_and_suit(plain: Callable[[int, int], "Card"]) -> Callable[[int, int], "Card"]:
    by_rank = Memo(lambda rank: Memo(lambda suit: plain(rank, suit)))
    return lambda rank, suit: by_rank[index(rank)][index(suit)]


class _Masked(Value):
    """`_Masked` speeds up `==` and `hash`, which Python calls all the time on cards, by reading `_mask` directly."""

    __slots__ = ()
    _mask: int
    _tags = TAGS

    @instead_of(Value.__eq__)
    def __eq__(self, other: Any) -> bool:
        if type(other) is type(self):
            return (differing := self._mask ^ other._mask) == 0 or (
                differing >= _ONE_WORD and Value.__eq__(self, other)
            )
        return NotImplemented

    @instead_of(Value.__hash__)
    def __hash__(self) -> int:
        return self._mask if self._mask < _ONE_WORD else Value.__hash__(self)  # One word is small enough as it is.


@stored_properties
class Card(_Masked, Stored):
    """A `Card` is one card, as in `Card("Td")`, or the joker `Card("Jk")`. Cards compare by rank, then by suit."""

    __slots__ = ("_mask", "_rank", "_suit", "_points", "_index")  # noqa: RUF023
    _slot, _unique = "_mask", True

    def __new__(cls, name: object = None, *others: Any, **named: Any) -> Any:
        # There is one object for each card. Only a subclass, or a pickle that sets `_mask` afterwards, gets a new one.
        return as_card(mask_of(parse_card(name), 0)) if cls is Card and name is not None else _new(cls)

    def __init__(self, name: str) -> None:
        self._mask = mask_of(parse_card(name), 0)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if type(self) is not Card:
            return super().__reduce_ex__(protocol)
        return (Card, (repr(self),)) if self._mask < _ONE_WORD else (_tagged_card, (self._mask,))

    @property
    def rank(self) -> int:
        """Returns the card's rank, from 1 for an ace to 13 for a king, or 0 for a joker."""
        if not is_one_word(self._mask) and low_word(self._mask) == masks.JOKER:
            return 0
        return (lowest_bit(low_word(self._mask)) & 15) + 1

    @property
    def suit(self) -> int:
        """Returns the card's suit, from 0 to 3: CLUBS, DIAMONDS, HEARTS or SPADES. A joker has 4."""
        if not is_one_word(self._mask) and low_word(self._mask) == masks.JOKER:
            return 4
        return lowest_bit(low_word(self._mask)) >> 4

    @property
    def points(self) -> int:
        """Returns the card's points: 1 for an ace, 10 for a court card. `points(view, card)` follows the rules."""
        rank = self.rank
        return rank if rank < 10 else 10

    @property
    def index(self) -> int:
        """Returns a number from 0 to 51 for use in tables of your own: `13 * suit + rank - 1`. A joker has 52."""
        place = lowest_bit(low_word(self._mask))
        return place - 3 * (place >> 4)

    def __lt__(self, other: "Card") -> bool:
        if not isinstance(other, Card):
            return NotImplemented
        return 8 * self.rank + self.suit < 8 * other.rank + other.suit

    def __gt__(self, other: "Card") -> bool:
        return other < self if isinstance(other, Card) else NotImplemented

    def __le__(self, other: "Card") -> bool:
        return not other < self if isinstance(other, Card) else NotImplemented

    def __ge__(self, other: "Card") -> bool:
        return not self < other if isinstance(other, Card) else NotImplemented

    @python_form(_at_once("|"))
    def __or__(self, other: "Card | Cards") -> "Cards":
        return _together(self, other)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return CARD_NAMES[low_word(self._mask)]


class Cards(_Masked):
    """A `Cards` is an immutable set of cards, as in `Cards("As 2s 3s")`. A loop goes suit by suit, ace to king.

    With two decks or jokers it counts the copies of a card: `|` puts cards together, and `-` takes one copy for one.
    """

    __slots__ = ("_mask",)
    _slot = "_mask"

    @python_form(_without_parsing)
    def __init__(self, cards: str | Card | Iterable[Card] = "") -> None:
        if isinstance(cards, Card):
            self._mask = cards._mask
        else:
            listed = words_of(cards) if isinstance(cards, str) else list(cards)
            given = [card._mask for card in listed if isinstance(card, Card)]
            named = multisets.multiset_of(parse_cards([card for card in listed if not isinstance(card, Card)]))
            self._mask = functools.reduce(tagged_masks.plus, given, mask_of(*named))

    @property
    @python_form(_memo_by_mask)
    def highest(self) -> Card:
        """Returns the highest card, by rank and then by suit. Raises ValueError if the set is empty."""
        if not self:
            raise ValueError("there is no highest of no cards")
        if is_one_word(self._mask):
            return as_card(masks.highest_card(self._mask))
        naturals = low_word(self._mask) & masks.DECK
        return as_card(one_like(self._mask, masks.highest_card(naturals) if naturals else masks.JOKER))

    @property
    @python_form(_memo_by_mask)
    def lowest(self) -> Card:
        """Returns the lowest card, by rank and then by suit. Raises ValueError if the set is empty."""
        if not self:
            raise ValueError("there is no lowest of no cards")
        if is_one_word(self._mask):
            return as_card(masks.lowest_card(self._mask))
        once = low_word(self._mask)
        return as_card(one_like(self._mask, once & masks.JOKER or masks.lowest_card(once)))

    @property
    @python_form(_memo_by_mask)
    def points(self) -> int:
        """Returns the sum of the cards' points, with the ace at 1. `points(view, cards)` follows the rules."""
        return masks.pips(low_word(self._mask)) + (0 if is_one_word(self._mask) else masks.pips(more_of(self._mask)))

    @python_form(_part_of_rank)
    def of_rank(self, rank: int) -> "Cards":
        """Returns the cards of this set that have the given rank, from 1 to 13."""
        return as_cards(part_of(self._mask, masks.ACES << rank - 1 if 1 <= rank <= 13 else 0))

    @python_form(with_plain_ints)
    def of_suit(self, suit: int) -> "Cards":
        """Returns the cards of this set that have the given suit, from 0 to 3."""
        return as_cards(part_of(self._mask, masks.SUIT << 16 * suit if 0 <= suit <= 3 else 0))

    @python_form(_at_once("|"))
    def __or__(self, other: "Card | Cards") -> "Cards":
        return _together(self, other)

    @python_form(_at_once("&"))
    def __and__(self, other: "Card | Cards") -> "Cards":
        if is_one_word(self._mask) and is_one_word(other._mask):
            return as_cards(self._mask & other._mask)
        return as_cards(tagged_masks.common(self._mask, other._mask))

    def __xor__(self, other: "Card | Cards") -> "Cards":
        if is_one_word(self._mask) and is_one_word(other._mask):
            return as_cards(self._mask ^ other._mask)
        return self - other | as_cards(other._mask) - self

    @python_form(_at_once("-"))
    def __sub__(self, other: "Card | Cards") -> "Cards":
        if is_one_word(self._mask) and is_one_word(other._mask):
            return as_cards(self._mask & ~other._mask)
        return as_cards(tagged_masks.minus(self._mask, other._mask))

    def __le__(self, other: "Cards") -> bool:
        return is_within(self._mask, other._mask)

    def __ge__(self, other: "Cards") -> bool:
        return is_within(other._mask, self._mask)

    @python_form(
        lambda plain: (
            lambda self, card: card._mask & self._mask == card._mask if card._mask < _ONE_WORD else plain(self, card)
        )
    )
    def __contains__(self, card: Card) -> bool:
        return is_within(card._mask, self._mask)

    @python_form(lambda plain: lambda self: (self._mask & _NO_TAGS).bit_count())
    def __len__(self) -> int:
        return multisets.size_of(low_word(self._mask), more_of(self._mask))

    @python_form(lambda plain: lambda self: self._mask & masks.ANY_CARD != 0)
    def __bool__(self) -> bool:
        return low_word(self._mask) != 0

    @python_form(lambda plain: lambda self: iter(tuple(plain(self))))
    def __iter__(self) -> Iterator[Card]:
        if is_one_word(self._mask):
            rest = self._mask
            while rest:
                yield as_card(rest & -rest)
                rest &= rest - 1
        else:
            once, more = low_word(self._mask), more_of(self._mask)
            while once:
                card = once & -once
                yield as_card(one_like(self._mask, card))
                once, more = multisets.without_card(once, more, card)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        is_plain = type(self) is Cards and self._mask < _ONE_WORD
        return (Cards, (str(self),)) if is_plain else super().__reduce_ex__(protocol)

    def __str__(self) -> str:
        return " ".join(card_names(low_word(self._mask), more_of(self._mask)))

    def __repr__(self) -> str:
        return f'Cards("{self}")'


def _new_cards(mask: int) -> Cards:
    cards = _new(Cards)
    cards._mask = mask
    return cards


def _tagged_card(mask: int) -> Card:
    """Returns a card for a pickle. Stored strategies may name this function."""
    return as_card(mask)


_CARD_MASKS = [tagged_masks.tagged(card, 0, tags) for card in CARD_NAMES for tags in (0, WIDE, TAGS)]
as_card = converter(Card, {mask: wrapped(Card, mask) for mask in _CARD_MASKS if mask != masks.JOKER}.__getitem__)
as_cards = converter(Cards, _new_cards)

ALL_CARDS = as_cards(masks.DECK)
JOKER = Card("Jk")


@inline
@python_form(_by_rank_and_suit)
def card_of(rank: int, suit: int) -> Card:
    """Returns the card with a rank from 1 to 13 and a suit from 0 to 3. Raises ValueError for other numbers.

    >>> card_of(QUEEN, HEARTS)
    Qh
    """
    if not (1 <= rank <= 13 and 0 <= suit <= 3):
        raise ValueError("a rank is 1 to 13, and a suit 0 to 3")
    return as_card(1 << 16 * suit + rank - 1)
