"""Chooses each meld and lay-off itself."""

from rummysim.bot import NOTHING, fits, layoff, meld, melds_in


def lay(view):
    spare = len(view.hand) - view.rules.must_discard
    melds = [cards for cards in melds_in(view, view.hand) if len(cards) <= spare]
    if melds and view.may_meld:
        return meld(max(melds, key=len))
    for number in range(len(view.table)):
        for card in view.hand:
            if view.may_lay_off and spare and fits(view, card, number):
                return layoff(card, number)
    return NOTHING
