"""Keeps the hand as few cards from a declaration as it can, and then its points as low. After arXiv 2601.00024."""

from rummysim.bot import PILE, STOCK, Card, Move, View, distance, loose, param, points

GAMES = ["indian"]


class Me:
    hopeless: int = param(5, 2, 13, "Drops a first hand that is this many cards from a declaration")


def drop(view: View, me: Me) -> bool:
    return view.draws == 0 and distance(view, view.hand) >= me.hopeless


def draw(view: View) -> Move:
    return PILE if distance(view, view.hand | view.top) < distance(view, view.hand) else STOCK


def discard(view: View) -> Card:
    def cost(card: Card) -> int:
        kept = view.hand - card
        return 1000 * distance(view, kept) + points(view, loose(view, kept))

    return min(view.allowed - view.jokers or view.allowed, key=cost)
