"""Plays as heuristic, but goes without one kind of move. `balance` plays it with each switch in turn."""

from rummysim.bot import (
    BEST,
    GO_OUT,
    NOTHING,
    STOCK,
    Card,
    Cards,
    Move,
    View,
    can_go_out,
    layable,
    meld,
    melds_in,
    param,
    points,
)

from . import heuristic
from ._cards import spare_cards, to_throw


class Me(heuristic.Me):
    no_taking: bool = param(False, about="take the discard")
    no_speculating: bool = param(False, about="take a discard that it cannot lay")
    no_holding: bool = param(False, about="hold a meld back")
    no_early_laying: bool = param(False, about="lay before it can go out")
    no_laying_off: bool = param(False, about="lay off")
    no_hoping: bool = param(False, about="keep a high card in the hope of a meld")


def longest_meld(view: View, cards: Cards) -> Cards:
    return max(melds_in(view, cards), key=len, default=Cards())


def unmelded(view: View, cards: Cards) -> Cards:
    while found := longest_meld(view, cards):
        cards -= found
    return cards


def draw(view: View, me: Me) -> Move:
    with_top = view.hand | view.top
    if me.no_taking or (me.no_speculating and view.top not in layable(view, with_top)):
        return STOCK
    if me.no_laying_off and view.top in view.layoffs and view.top in unmelded(view, with_top):
        return STOCK
    return heuristic.draw(view, me)


def lay_melds_only(view: View, me: Me) -> Move:
    cards, left = longest_meld(view, view.hand), len(unmelded(view, view.hand))
    if not (cards and view.may_meld) or (view.rules.must_discard and cards == view.hand):
        return NOTHING
    # With fewer than three cards left, and no lay-offs, it could hardly go out.
    return meld(cards) if left <= 1 or (left > 3 and heuristic.in_a_hurry(view, me)) else NOTHING


def lay(view: View, me: Me) -> Move:
    if me.no_laying_off:
        return lay_melds_only(view, me)
    if can_go_out(view, view.hand):
        return GO_OUT
    return BEST if me.no_holding else NOTHING if me.no_early_laying else heuristic.lay(view, me)


def discard(view: View, me: Me) -> Card:
    if me.no_hoping:
        return max(to_throw(view, spare_cards(view, view.hand)), key=lambda card: points(view, card))
    if me.no_laying_off:
        spare = unmelded(view, view.hand)
        return max(
            to_throw(view, spare),
            key=lambda card: me.points * points(view, card) + me.outs * heuristic.live_outs(view, spare - card),
        )
    return heuristic.discard(view, me)
