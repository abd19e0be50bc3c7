"""Draws and discards uniformly at random, and never drops. A fixed baseline."""

from rummysim.bot import PILE, STOCK, Card, Move, View, pick

GAMES = ["indian"]


def draw(view: View) -> Move:
    return PILE if view.random_below(2) else STOCK


def discard(view: View) -> Card:
    return pick(view, view.allowed)
