"""`Card` and `Cards` are the classes through which bots use the engine's bit masks."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import index
from typing import Any, SupportsIndex

from rummysim.common.errors import InputError, quoted
from rummysim.engine import masks
from rummysim.engine.memo import SPREAD, Memo
from rummysim.engine.slot_properties import Stored, stored_properties
from rummysim.jit.decorators import (
    Value,
    converter,
    inline,
    instead_of,
    python_form,
    with_plain_ints,
    wrapped,
)
from rummysim.jit.instructions import count_bits, lowest_bit

RANKS = "A23456789TJQK"
SUITS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
ACE, JACK, QUEEN, KING = 1, 11, 12, 13

CARD_NAMES = {1 << 16 * suit + rank: RANKS[rank] + SUITS[suit] for suit in range(4) for rank in range(len(RANKS))}
_BY_NAME = {spelling: mask for mask, name in CARD_NAMES.items() for spelling in (name, name.lower())}
# Pasted suit symbols may be hollow, and may carry an invisible emoji selector.
_PLAIN_SUITS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_new = object.__new__


def parse_card(text: object) -> int:
    if isinstance(text, str):
        name = text if text in _BY_NAME else text.strip().lower().translate(_PLAIN_SUITS).replace("10", "t")
        if name in _BY_NAME:
            return _BY_NAME[name]
    raise InputError(f"{quoted(text)} is not a card. Write the rank, then the suit: As, Td, 10d, 9c, K♥.")


def parse_card_or_none(text: object) -> int:
    """Returns the mask of the named card, or 0 for a card that was not seen: None, "?" or "??"."""
    return 0 if text in (None, "?", "??") else parse_card(text)


def words_of(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,]+", text) if word]


def parse_cards(names: str | Iterable[object]) -> list[int]:
    """Returns the masks of the named cards, in the order given. Raises InputError if a card is named twice."""
    if type(names) is list:
        with suppress(KeyError, TypeError):  # The usual case, five times as fast.
            if len(set(cards := list(map(_BY_NAME.__getitem__, names)))) == len(cards):
                return cards
    seen: dict[int, None] = {}
    for name in words_of(names) if isinstance(names, str) else names:
        card = name._mask if isinstance(name, Card) else parse_card(name)
        if card in seen:
            raise InputError(f"{CARD_NAMES[card]} is there twice, and the deck has only one.")
        seen[card] = None
    return list(seen)


def card_names(cards: int) -> list[str]:
    return [str(card) for card in as_cards(cards)]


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
                self._mask = mask
                return
        plain(self, cards)

    return __init__


def _part_of_rank(plain: Callable[["Cards", int], "Cards"]) -> Callable[["Cards", int], "Cards"]:
    """Returns a faster `Cards.of_rank`, which caches its results, as a rank has just 16 subsets."""
    parts = Memo(lambda rank: (plain(ALL_CARDS, rank)._mask, Memo(as_cards)))

    def of_rank(self: "Cards", rank: int) -> "Cards":
        whole, subsets = parts[index(rank)]
        return subsets[self._mask & whole]

    return of_rank


def _by_rank_and_suit(plain: Callable[[int, int], "Card"]) -> Callable[[int, int], "Card"]:
    by_rank = Memo(lambda rank: Memo(lambda suit: plain(rank, suit)))
    return lambda rank, suit: by_rank[index(rank)][index(suit)]


class _Masked(Value):
    """`_Masked` speeds up `==` and `hash`, which Python calls all the time on cards, by reading `_mask` directly."""

    __slots__ = ()
    _mask: int

    @instead_of(Value.__eq__)
    def __eq__(self, other: Any) -> bool:
        if type(other) is type(self):
            return self._mask == other._mask
        return NotImplemented

    @instead_of(Value.__hash__)
    def __hash__(self) -> int:
        return self._mask  # A mask is small enough to be its own hash.


@stored_properties
class Card(_Masked, Stored):
    """A `Card` is one card, as in `Card("Td")`. Cards compare by rank with the ace lowest, then by suit."""

    __slots__ = ("_mask", "_rank", "_suit", "_points", "_index")  # noqa: RUF023
    _slot, _unique = "_mask", True

    def __new__(cls, name: object = None, *others: Any, **named: Any) -> Any:
        # There is one object for each card. Only a subclass, or a pickle that sets `_mask` afterwards, gets a new one.
        return as_card(parse_card(name)) if cls is Card and name is not None else _new(cls)

    def __init__(self, name: str) -> None:
        self._mask = parse_card(name)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return (Card, (repr(self),)) if type(self) is Card else super().__reduce_ex__(protocol)

    @property
    def rank(self) -> int:
        """Returns the card's rank, from 1 for an ace to 13 for a king."""
        return (lowest_bit(self._mask) & 15) + 1

    @property
    def suit(self) -> int:
        """Returns the card's suit, from 0 to 3: CLUBS, DIAMONDS, HEARTS or SPADES."""
        return lowest_bit(self._mask) >> 4

    @property
    def points(self) -> int:
        """Returns the card's points: 1 for an ace, 10 for a court card. `points(view, card)` follows `ace_points`."""
        rank = self.rank
        return rank if rank < 10 else 10

    @property
    def index(self) -> int:
        """Returns a number from 0 to 51 for use in tables of your own: `13 * suit + rank - 1`."""
        return 13 * self.suit + self.rank - 1

    def __lt__(self, other: "Card") -> bool:
        if not isinstance(other, Card):
            return NotImplemented
        return 4 * self.rank + self.suit < 4 * other.rank + other.suit

    def __gt__(self, other: "Card") -> bool:
        return other < self if isinstance(other, Card) else NotImplemented

    def __le__(self, other: "Card") -> bool:
        return not other < self if isinstance(other, Card) else NotImplemented

    def __ge__(self, other: "Card") -> bool:
        return not self < other if isinstance(other, Card) else NotImplemented

    def __or__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask | other._mask)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return CARD_NAMES[self._mask]


class Cards(_Masked):
    """A `Cards` is an immutable set of cards, as in `Cards("As 2s 3s")`. A loop goes suit by suit, ace to king."""

    __slots__ = ("_mask",)
    _slot = "_mask"

    @python_form(_without_parsing)
    def __init__(self, cards: str | Card | Iterable[Card] = "") -> None:
        if isinstance(cards, Card):
            self._mask = cards._mask
        else:
            self._mask = sum(parse_cards(cards if isinstance(cards, str) else set(cards)))

    @property
    @python_form(_memo_by_mask)
    def highest(self) -> Card:
        """Returns the highest card, by rank and then by suit. Raises ValueError if the set is empty."""
        if not self._mask:
            raise ValueError("there is no highest of no cards")
        return as_card(masks.highest_card(self._mask))

    @property
    @python_form(_memo_by_mask)
    def lowest(self) -> Card:
        """Returns the lowest card, by rank and then by suit. Raises ValueError if the set is empty."""
        if not self._mask:
            raise ValueError("there is no lowest of no cards")
        return as_card(masks.lowest_card(self._mask))

    @property
    @python_form(_memo_by_mask)
    def points(self) -> int:
        """Returns the sum of the cards' points, with the ace at 1. `points(view, cards)` follows `ace_points`."""
        return masks.pips(self._mask)

    @python_form(_part_of_rank)
    def of_rank(self, rank: int) -> "Cards":
        """Returns the cards of this set that have the given rank, from 1 to 13."""
        return as_cards(self._mask & masks.ACES << rank - 1 if 1 <= rank <= 13 else 0)

    @python_form(with_plain_ints)
    def of_suit(self, suit: int) -> "Cards":
        """Returns the cards of this set that have the given suit, from 0 to 3."""
        return as_cards(self._mask & masks.SUIT << 16 * suit if 0 <= suit <= 3 else 0)

    def __or__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask | other._mask)

    def __and__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask & other._mask)

    def __xor__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask ^ other._mask)

    def __sub__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask & ~other._mask)

    def __le__(self, other: "Cards") -> bool:
        return self._mask & ~other._mask == 0

    def __ge__(self, other: "Cards") -> bool:
        return other._mask & ~self._mask == 0

    def __contains__(self, card: Card) -> bool:
        return card._mask & self._mask == card._mask

    @python_form(lambda plain: lambda self: self._mask.bit_count())
    def __len__(self) -> int:
        return count_bits(self._mask)

    def __bool__(self) -> bool:
        return self._mask != 0

    @python_form(lambda plain: lambda self: iter(tuple(plain(self))))
    def __iter__(self) -> Iterator[Card]:
        rest = self._mask
        while rest:
            yield as_card(rest & -rest)
            rest &= rest - 1

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return (Cards, (str(self),)) if type(self) is Cards else super().__reduce_ex__(protocol)

    def __str__(self) -> str:
        return " ".join(card_names(self._mask))

    def __repr__(self) -> str:
        return f'Cards("{self}")'


def _new_cards(mask: int) -> Cards:
    cards = _new(Cards)
    cards._mask = mask
    return cards


as_card = converter(Card, {mask: wrapped(Card, mask) for mask in CARD_NAMES}.__getitem__)
as_cards = converter(Cards, _new_cards)

ALL_CARDS = as_cards(masks.DECK)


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
