"""Plays as heuristic, but goes without one kind of move. `balance` plays it with each switch in turn."""

from rummysim.bot import STOCK, Card, Move, View, deadwood, loose, param

from . import gin_heuristic
from .gin_heuristic import GAMES  # noqa: F401


class Me(gin_heuristic.Me):
    no_taking: bool = param(False, about="take the discard")
    no_speculating: bool = param(False, about="take a discard that it cannot meld")
    no_knocking: bool = param(False, about="knock without gin")
    no_waiting: bool = param(False, about="play on when it could knock")
    no_caution: bool = param(False, about="choose a discard for its safety")


def draw(view: View, me: Me) -> Move:
    if me.no_taking or (me.no_speculating and view.top in loose(view, view.hand | view.top)):
        return STOCK
    return gin_heuristic.draw(view, me)


def discard(view: View, me: Me) -> Card:
    if me.no_caution:
        me.exposure = me.feeding = 0.0
    if me.no_waiting:
        surest = min(view.allowed, key=lambda card: deadwood(view, view.hand - card))
        if 0 < deadwood(view, view.hand - surest) <= view.knock_limit:
            return surest
    return gin_heuristic.discard(view, me)


def knock(view: View, me: Me) -> bool:
    if me.no_knocking and len(view.hand) == view.rules.hand_size and deadwood(view, view.hand):
        return False
    return me.no_waiting or gin_heuristic.knock(view, me)
