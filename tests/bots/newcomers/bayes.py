"""A statistician's opponent model: log-odds that each card is in the next player's hand."""

import math
from collections import Counter
from statistics import fmean

from rummysim.bot import ALL_CARDS, Cards, neighbours, outs, param, same_rank


class Me:
    fear: float = param(4, 0, 30, "cost of feeding the opponent")
    hope: float = param(3, 0, 10, "worth of a live out")


def related(view, card):
    one = Cards([card])
    return (same_rank(one) | neighbours(view, one)) - card


def posterior(view):
    evidence = Counter()
    for move in view.history:
        if move.seat != view.next_seat:
            continue
        if move.took_discard:
            evidence.update({c: 1.2 for c in related(view, move.card)})
        elif move.discarded:
            evidence.subtract({c: 0.7 for c in related(view, move.card)})
    hidden = view.hand_sizes[view.next_seat] - len(view.known_by[view.next_seat])
    weights = {c: math.exp(evidence[c]) for c in view.unseen}
    z = math.fsum(weights.values()) or 1.0
    p = dict.fromkeys(ALL_CARDS, 0.0)
    p.update({c: min(1.0, hidden * w / z) for c, w in weights.items()})
    p.update((c, 1.0) for c in view.known_by[view.next_seat])
    return p


def discard(view, me):
    p = posterior(view)

    def utility(card):
        risk = fmean(p[c] for c in related(view, card))
        live = sum(1 - p[c] for c in outs(view, view.hand - card) & view.unseen)
        return 0.5 * card.points + me.hope * live - me.fear * risk

    return max(view.allowed, key=utility)
