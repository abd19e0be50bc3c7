"""Takes a discard that adds no points, throws what leaves the fewest, and never drops. A fixed baseline."""

from rummysim.bot import PILE, STOCK, Card, Move, View, best_discard, layable, loose, points

GAMES = ["indian"]


def drop(view: View) -> bool:
    return False


def draw(view: View) -> Move:
    with_top = view.hand | view.top
    if view.top not in layable(view, with_top):
        return STOCK
    return PILE if points(view, loose(view, with_top)) <= points(view, loose(view, view.hand)) else STOCK


def discard(view: View) -> Card:
    return best_discard(view, view.hand)
