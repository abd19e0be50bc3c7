"""These functions of the toolkit are for Indian rummy. In another game they raise ValueError."""

from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.masks import DECK
from rummysim.engine.multisets import copies_of, from_one_word
from rummysim.engine.solver import check_size
from rummysim.engine.state import Hand, OfHand
from rummysim.engine.tagged_masks import more_of, tagged
from rummysim.games.indian import solver
from rummysim.games.indian.distance import distance_of, improving_cards
from rummysim.games.indian.groups import from_rows, in_rows, pure_starts
from rummysim.games.indian.view import is_indian
from rummysim.jit.instructions import low_word


def _hand_for(view: OfHand, cards: Cards) -> Hand:
    if not is_indian(view._state):
        raise ValueError("this function of the toolkit is for Indian rummy")
    check_size(len(cards))
    return view._state


def _in_deck(hand: Hand, cards: int) -> Cards:
    return as_cards(tagged(cards & hand.rules.deck_once, copies_of(cards) & hand.rules.deck_more, hand.rules.tags))


def arrange(view: OfHand, cards: Cards) -> list[Cards]:
    """Returns the groups that leave the least points, a pure sequence first, without any that would still count.

    >>> arrange(indian, Cards("4h 5h 6h 9c 9d 9s Jc Kc 7s 2d"))
    [Cards("4h 5h 6h"), Cards("Jc Kc 7s"), Cards("9c 9d 9s")]
    """
    hand, once, more = _hand_for(view, cards), low_word(cards._mask), more_of(cards._mask)
    groups: list[Cards] = []
    while word := solver.group_of(hand, once, more, len(groups)):
        group, group_more = from_one_word(word, more)
        groups.append(as_cards(tagged(group, group_more, hand.rules.tags)))
    return groups


def best_discard(view: OfHand, cards: Cards, allowed: Cards | None = None) -> Card:
    """Returns the one of `cards` that leaves the least points, among those `allowed` or else those not just taken.

    >>> best_discard(indian, Cards("4h 5h 6h 9c 2d"))
    9c
    """
    hand, once = _hand_for(view, cards), low_word(cards._mask)
    among = once & (~hand.now.barred if allowed is None else low_word(allowed._mask))
    if not among:
        raise ValueError("none of these cards may be discarded")
    return as_card(tagged(solver.card_to_discard(hand, once, more_of(cards._mask), among), 0, hand.rules.tags))


def distance(view: OfHand, cards: Cards) -> int:
    """Returns how many more cards it takes, at the least, until 13 of them are a valid declaration.

    >>> distance(indian, Cards("4h 5h 6h 9c 9d 9s Jc Kc 7s 2d 3d 4d Kh"))
    1
    """
    return distance_of(_hand_for(view, cards), low_word(cards._mask), more_of(cards._mask))


def improving(view: OfHand, cards: Cards) -> Cards:
    """Returns the cards of the deck that would lower the `distance` of `cards`, whether or not they can be drawn.

    >>> Card("5d") in improving(indian, Cards("4h 5h 6h 9c 9d 9s Jc Kc 7s 2d 3d 4d Kh"))
    True
    """
    hand = _hand_for(view, cards)
    return _in_deck(hand, improving_cards(hand, low_word(cards._mask), more_of(cards._mask)))


def has_pure(view: OfHand, cards: Cards) -> bool:
    """Returns whether the cards hold a pure sequence.

    >>> has_pure(indian, Cards("6h 7h 8h")), has_pure(indian, Cards("6h 7s 8h"))
    (True, False)
    """
    _hand_for(view, cards)
    return pure_starts(low_word(cards._mask)) != 0


def pure_outs(view: OfHand, cards: Cards) -> Cards:
    """Returns the cards of the deck that make a pure sequence with two of `cards`, but for those among `cards`.

    >>> pure_outs(indian, Cards("Qh Kh"))
    Cards("Ah Ah Jh Jh")
    """
    naturals = low_word(cards._mask) & DECK
    rows = in_rows(naturals)
    pairs = rows & rows >> 1
    return _in_deck(_hand_for(view, cards), from_rows(pairs << 2 | pairs >> 1 | (rows & rows >> 2) << 1) & ~naturals)
