"""`Card` and `Cards`: the names that bots use for the engine's bit masks."""

import re
from collections.abc import Iterable, Iterator

from rummysim.engine import masks
from rummysim.errors import InputError, quoted
from rummysim.native.machine import count_bits, lowest_bit
from rummysim.native.marks import Value, converter, inline

RANKS = "A23456789TJQK"
SUITS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
ACE, JACK, QUEEN, KING = 1, 11, 12, 13

CARD_NAMES = {1 << 16 * suit + rank: RANKS[rank] + SUITS[suit] for suit in range(4) for rank in range(len(RANKS))}
_BY_NAME = {name.lower(): mask for mask, name in CARD_NAMES.items()}
# Pasted suit symbols may be hollow, and may carry an invisible emoji selector.
_PLAIN_SUITS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def parse_card(text: object) -> int:
    if isinstance(text, str):
        name = text.strip().lower().translate(_PLAIN_SUITS).replace("10", "t")
        if name in _BY_NAME:
            return _BY_NAME[name]
    raise InputError(f"{quoted(text)} is not a card. Write the rank, then the suit: As, Td, 10d, 9c, K♥.")


def words_of(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,]+", text) if word]


def parse_cards(names: str | Iterable[object]) -> list[int]:
    """The masks of cards that are all different, in the order given."""
    seen: dict[int, None] = {}
    for name in words_of(names) if isinstance(names, str) else names:
        card = name._mask if isinstance(name, Card) else parse_card(name)
        if card in seen:
            raise InputError(f"{CARD_NAMES[card]} is there twice, and the deck has only one.")
        seen[card] = None
    return list(seen)


def card_names(cards: int) -> list[str]:
    return [str(card) for card in as_cards(cards)]


class Card(Value):
    """One card, as in `Card("Td")`. Cards compare by rank with the ace lowest, then by suit."""

    __slots__ = ("_mask",)
    _slot = "_mask"
    _mask: int

    def __init__(self, name: str) -> None:
        self._mask = parse_card(name)

    @property
    def rank(self) -> int:
        """1 for an ace, up to 13 for a king."""
        return (lowest_bit(self._mask) & 15) + 1

    @property
    def suit(self) -> int:
        """CLUBS, DIAMONDS, HEARTS or SPADES: 0 to 3."""
        return lowest_bit(self._mask) >> 4

    @property
    def points(self) -> int:
        """Its pips, with the ace at 1. `points(view, card)` follows the house rule `ace_points`."""
        rank = self.rank
        return rank if rank < 10 else 10

    @property
    def index(self) -> int:
        """0 to 51, for tables of your own: `13 * suit + rank - 1`."""
        return 13 * self.suit + self.rank - 1

    def __lt__(self, other: "Card") -> bool:
        return 4 * self.rank + self.suit < 4 * other.rank + other.suit

    def __gt__(self, other: "Card") -> bool:
        return other < self

    def __le__(self, other: "Card") -> bool:
        return not other < self

    def __ge__(self, other: "Card") -> bool:
        return not self < other

    def __or__(self, other: "Card | Cards") -> "Cards":
        return as_cards(self._mask | other._mask)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return CARD_NAMES[self._mask]


class Cards(Value):
    """A set of cards that never changes, as in `Cards("As 2s 3s")`. Loops go suit by suit, ace to king."""

    __slots__ = ("_mask",)
    _slot = "_mask"
    _element = Card
    _mask: int

    def __init__(self, cards: str | Card | Iterable[Card] = "") -> None:
        if isinstance(cards, Card):
            self._mask = cards._mask
        else:
            self._mask = sum(parse_cards(cards if isinstance(cards, str) else set(cards)))

    @property
    def highest(self) -> Card:
        if not self._mask:
            raise ValueError("there is no highest of no cards")
        return as_card(masks.highest_card(self._mask))

    @property
    def lowest(self) -> Card:
        if not self._mask:
            raise ValueError("there is no lowest of no cards")
        return as_card(masks.lowest_card(self._mask))

    @property
    def points(self) -> int:
        """Their pips, with the ace at 1."""
        return masks.pips(self._mask)

    def of_rank(self, rank: int) -> "Cards":
        return as_cards(self._mask & masks.ACES << rank - 1 if 1 <= rank <= 13 else 0)

    def of_suit(self, suit: int) -> "Cards":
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
        return card._mask & ~self._mask == 0

    def __len__(self) -> int:
        return count_bits(self._mask)

    def __bool__(self) -> bool:
        return self._mask != 0

    def __iter__(self) -> Iterator[Card]:
        rest = self._mask
        while rest:
            yield as_card(rest & -rest)
            rest &= rest - 1

    def __str__(self) -> str:
        return " ".join(card_names(self._mask))

    def __repr__(self) -> str:
        return f'Cards("{self}")'


as_card = converter(Card)
as_cards = converter(Cards)

ALL_CARDS = as_cards(masks.DECK)


@inline
def card_of(rank: int, suit: int) -> Card:
    """The card of a rank from 1 to 13 and a suit from 0 to 3."""
    if not (1 <= rank <= 13 and 0 <= suit <= 3):
        raise ValueError("a rank is 1 to 13, and a suit 0 to 3")
    return as_card(1 << 16 * suit + rank - 1)
