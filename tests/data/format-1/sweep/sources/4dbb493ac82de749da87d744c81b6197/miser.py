"""Keeps only low cards, so that it is never caught with much."""

from rummysim.bot import PILE, STOCK, Move, View, loose, param


class Me:
    low: int = param(3, 1, 10, "Takes any discard of this many points or fewer")


def draw(view: View, me: Me) -> Move:
    left = loose(view, view.hand | view.top)
    if view.top not in left:
        return PILE
    return PILE if view.top.points <= me.low < left.highest.points else STOCK
