"""Follows the move history to keep a fading heat map of what opponents want, and avoids feeding it."""

from rummysim.bot import PILE, STOCK, layable, outs, param


class Me:
    decay: float = param(0.9, 0.5, 1.0, "How much heat survives each turn")
    fear: float = param(2.5, 0, 10, "Weight of heat in the discard")

    def __init__(self):
        self.reset(-1)

    def reset(self, hand_number):
        self.hand_number = hand_number
        self.cursor = 0
        self.heat = [[0.0] * 14 for _ in range(4)]

    def splash(self, card, amount):
        for suit in range(4):
            self.heat[suit][card.rank] += amount
        for rank in range(max(1, card.rank - 2), min(13, card.rank + 2) + 1):
            if rank != card.rank:
                self.heat[card.suit][rank] += amount / abs(rank - card.rank)

    def observe(self, view):
        if view.hand_number != self.hand_number:
            self.reset(view.hand_number)
        for move in view.history[self.cursor :]:
            if move.seat == view.seat:
                continue
            if move.took_discard:
                self.splash(move.card, 1.5)
            elif move.discarded:
                self.heat = [[h * self.decay for h in row] for row in self.heat]
                self.splash(move.card, -0.5)
        self.cursor = len(view.history)


def draw(view, me):
    me.observe(view)
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def discard(view, me):
    me.observe(view)

    def score(card):
        live = len(outs(view, view.hand - card) & view.unseen)
        return card.points + 3 * live - me.fear * me.heat[card.suit][card.rank]

    return max(view.allowed, key=score)
