"""Collects pairs early, gets pickier in the middle, and dumps points late in the hand."""

from rummysim.bot import BEST, GO_OUT, PILE, STOCK, can_go_out, layable, loose


def get_phase(view):
    smallest = 100
    for seat in range(view.players):
        if seat != view.seat:
            if view.hand_sizes[seat] < smallest:
                smallest = view.hand_sizes[seat]
    if smallest <= 3 or view.stock < 8:
        return "late"
    elif view.turn < 6:
        return "early"
    else:
        return "middle"


def draw(view):
    phase = get_phase(view)
    if view.top in layable(view, view.hand | view.top):
        return PILE
    if phase == "late" and view.top.points <= 2 and view.hand.highest.points >= 9:
        return PILE
    return STOCK


def lay(view):
    if can_go_out(view, view.hand):
        return GO_OUT
    if get_phase(view) == "early":
        return GO_OUT
    return BEST


def discard(view):
    phase = get_phase(view)
    if phase == "early":
        bonus = 12
    elif phase == "middle":
        bonus = 6
    elif phase == "late":
        bonus = 1
    scores = {}
    for card in view.allowed:
        scores[card] = card.points
        if card not in loose(view, view.hand):
            scores[card] -= 100
        for other in view.hand:
            if other.rank == card.rank and other.suit != card.suit:
                scores[card] -= bonus
            elif other.suit == card.suit and abs(other.rank - card.rank) == 1:
                scores[card] -= bonus
    return max(scores, key=scores.get)
