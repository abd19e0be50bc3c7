"""Draws and discards uniformly at random, and knocks and shows as greedy does. A fixed baseline."""

from rummysim.bot import PILE, STOCK, Card, Move, View, pick

GAMES = ["gin"]


def draw(view: View) -> Move:
    return PILE if view.random_below(2) else STOCK


def discard(view: View) -> Card:
    return pick(view, view.allowed)
