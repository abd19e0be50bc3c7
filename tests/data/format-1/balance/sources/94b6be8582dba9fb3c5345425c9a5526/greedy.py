"""Lays all it can, takes a discard that costs no points, and throws its highest card. A fixed baseline."""

from rummysim.bot import BEST, PILE, STOCK, Card, Move, View, deadwood, layable


def draw(view: View) -> Move:
    # A card that cannot be laid only adds points, unless must_discard needs one to keep back.
    with_top = view.hand | view.top
    if view.top not in layable(view, with_top) and not view.rules.must_discard:
        return STOCK
    return PILE if deadwood(view, with_top) <= deadwood(view, view.hand) else STOCK


def lay(view: View) -> Move:
    return BEST


def discard(view: View) -> Card:
    return view.allowed.highest
