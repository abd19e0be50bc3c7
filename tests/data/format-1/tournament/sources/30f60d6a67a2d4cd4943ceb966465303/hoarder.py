"""Never lays until it can go out, so every hand that it wins is a rummy."""

from rummysim.bot import GO_OUT, Card, Move, View, loose, outs


def lay(view: View) -> Move:
    return GO_OUT


def discard(view: View) -> Card:
    spare = loose(view, view.hand)
    choices = spare & view.allowed or view.allowed
    return max(choices, key=lambda card: (len(outs(view, spare - card) & view.unseen), card.points))
