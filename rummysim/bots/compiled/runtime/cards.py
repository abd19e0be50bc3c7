"""These functions let compiled code make cards from their names, and names from cards."""

from typing import Any

from rummysim.engine.cards import RANKS, SUITS, Card, Cards, as_cards, card_of
from rummysim.jit.compiler.runtime import output, sets
from rummysim.jit.compiler.runtime.primitives import ADDITIONS, bail, by_kind, is_known, replaces, static

_NAMES = "".join(rank + suit for suit in SUITS for rank in RANKS) + "Jk"


@replaces(Card)
@by_kind
def make_card(name: Any) -> Any:
    if is_known(name):
        return static(Card, name)
    # Any other spelling of a card is left to Python.
    if not isinstance(name, str) or len(name) != 2 or name[0] not in RANKS or name[1] not in SUITS:
        bail()
    return card_of(RANKS.find(name[0]) + 1, SUITS.find(name[1]))


@by_kind
def _checked(card: Any) -> Any:
    if not isinstance(card, Card):
        bail()
    return card


def _from_names(names: Any) -> Any:
    found = as_cards(0)
    for name in names:
        if Card(name) in found:
            bail()
        found |= Card(name)
    return found


@replaces(Cards)
@by_kind
def make_cards(cards: Any = "") -> Any:
    if is_known(cards):
        return static(Cards, cards)
    if isinstance(cards, Card | Cards):
        return as_cards(cards._mask)
    if isinstance(cards, str):
        return _from_names(cards.split())
    found = as_cards(0)
    for card in sets.in_any_order(cards):
        found |= Card(card) if isinstance(card, str) and Card(card) not in found else _checked(card)
    return found


@replaces(repr)
@by_kind
def exact_text(value: Any, /) -> Any:
    if isinstance(value, output.Caught):
        return str(value)
    if isinstance(value, Card) or type(value) is int or type(value) is bool or value is None:
        return str(value)
    if type(value) is list or type(value) is tuple:
        inner = ", ".join([exact_text(item) for item in value])
        return "[" + inner + "]" if type(value) is list else "(" + inner + (",)" if len(value) == 1 else ")")
    if type(value) is str and not isinstance(value, output.Unwritten):
        needs_escapes = any(not 32 <= ord(letter) < 127 or letter in "'\\" for letter in value)
        return output.Unwritten() if needs_escapes else "'" + value + "'"
    output.check_text(value, "__repr__", True)
    return output.Unwritten()


class _CardMethods:
    def __str__(self: Any) -> Any:
        return _NAMES[2 * self.index : 2 * self.index + 2]


class _CardsMethods:
    def __str__(self: Any) -> Any:
        return " ".join(str(card) for card in self)


ADDITIONS.update({Card: _CardMethods, Cards: _CardsMethods})
