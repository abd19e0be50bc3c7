"""A loop that keeps the best card so far, starting from None."""

from rummysim.bot import PILE, STOCK, deadwood


def draw(view):
    if deadwood(view, view.hand | view.top) < deadwood(view, view.hand):
        return PILE
    return STOCK


def discard(view):
    best, lowest = None, float("inf")
    for card in view.allowed:
        if (left := deadwood(view, view.hand - card)) < lowest:
            best, lowest = card, left
    return best
