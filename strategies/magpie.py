"""Takes every discard that pairs with a loose card, and throws the cards that have no partner."""

from rummysim.bot import PILE, STOCK, Card, Cards, Move, View, loose, neighbours, same_rank


def partners(view: View, card: Card, cards: Cards) -> int:
    return len((same_rank(card) | neighbours(view, card)) & cards - card)


def draw(view: View) -> Move:
    left = loose(view, view.hand | view.top)
    return PILE if view.top not in left or partners(view, view.top, left) else STOCK


def discard(view: View) -> Card:
    return min(view.allowed, key=lambda card: (partners(view, card, view.hand), -card.points))
