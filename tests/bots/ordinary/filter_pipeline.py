"""Narrows the possible discards through a chain of preferences, skipping any that would leave nothing."""

from collections.abc import Callable
from functools import partial, reduce
from operator import attrgetter

from rummysim.bot import PILE, STOCK, Card, Cards, layable, neighbours, same_rank

Rule = Callable[..., bool]


def not_layable(view, card: Card) -> bool:
    return card not in layable(view, view.hand)


def unpaired(view, card: Card) -> bool:
    return len(view.hand.of_rank(card.rank)) == 1


def unconnected(view, card: Card) -> bool:
    return not neighbours(view, Cards([card])) & view.hand


def not_wanted(view, card: Card) -> bool:
    return card not in same_rank(view.known) | neighbours(view, view.known)


def expensive(view, card: Card) -> bool:
    return card.points >= 7


RULES: tuple[Rule, ...] = (not_layable, unconnected, unpaired, not_wanted, expensive)


def narrow(view, cards: list[Card], rule: Rule) -> list[Card]:
    return list(filter(partial(rule, view), cards)) or cards


def draw(view):
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def discard(view) -> Card:
    survivors = reduce(partial(narrow, view), RULES, list(view.allowed))
    return max(survivors, key=attrgetter("points", "rank"))
