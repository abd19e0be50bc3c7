"""It plays as heuristic, but throws some cards at random. Stored strategy files that set `mistakes` get this bot."""

from rummysim.bot import Card, View, param, pick

from . import gin_heuristic
from .gin_heuristic import GAMES, draw, knock  # noqa: F401


class Me(gin_heuristic.Me):
    mistakes: float = param(0.0, 0, 1, "The share of its discards that are random", tuned=False)


def discard(view: View, me: Me) -> Card:
    if me.mistakes and view.random() < me.mistakes:
        return pick(view, view.allowed)
    return gin_heuristic.discard(view, me)
