"""This module works out which knocks a player's deadwood allows."""

from rummysim.engine.masks import first_card
from rummysim.engine.melds import layable, points
from rummysim.engine.solver import left_after_laying
from rummysim.engine.state import Hand
from rummysim.games.gin.rules import own_rules
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import inline


@inline
def _never_melded(hand: Hand, cards: int) -> int:
    return cards & ~layable(hand.rules, cards, 0, 0)


@inline
def melds_down_to(hand: Hand, cards: int, limit: int) -> bool:
    """Returns whether melding `cards` can leave at most `limit` points. The table must offer no lay-offs."""
    if points(hand.rules, _never_melded(hand, cards)) > limit:
        return False
    return points(hand.rules, left_after_laying(hand, cards)) <= limit


@inline
def knocking_cards(hand: Hand, held: int, allowed: int) -> int:
    """Returns the cards of `allowed` that a player who holds `held` may discard to knock."""
    found = 0
    while allowed:
        card = first_card(allowed)
        allowed ^= card
        found |= card if melds_down_to(hand, held ^ card, gin_of(hand).knock_limit) else 0
    return found


@inline
def is_big_gin(hand: Hand, held: int) -> bool:
    return own_rules(hand).big_gin_bonus != 0 and melds_down_to(hand, held, 0)
