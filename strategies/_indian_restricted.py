"""Plays as heuristic, but goes without one kind of move. `balance` plays it with each switch in turn."""

from rummysim.bot import STOCK, Card, Move, View, param

from . import indian_heuristic
from .indian_heuristic import GAMES  # noqa: F401


class Me(indian_heuristic.Me):
    no_taking: bool = param(False, about="take the discard")
    no_first_drop: bool = param(False, about="drop before its first draw")
    no_middle_drop: bool = param(False, about="drop after its first draw")
    no_shedding: bool = param(False, about="choose a discard for its points")


def drop(view: View, me: Me) -> bool:
    return not (me.no_middle_drop if view.draws else me.no_first_drop) and indian_heuristic.drop(view, me)


def draw(view: View, me: Me) -> Move:
    return STOCK if me.no_taking else indian_heuristic.draw(view, me)


def discard(view: View, me: Me) -> Card:
    if me.no_shedding:
        me.points = me.urgency = 0.0
    return indian_heuristic.discard(view, me)
