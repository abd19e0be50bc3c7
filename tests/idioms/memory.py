"""A class with parameters, memory and the history."""

from rummysim.bot import Cards, param


class Me:
    fear: float = param(2, 0, 5)
    polite = param(True)

    def __init__(self):
        self.wanted = [0] * 14
        self.last = None
        self.thrown = Cards()
        self.hand = -1

    def notice(self, view):
        if view.hand_number != self.hand:
            self.hand, self.thrown = view.hand_number, Cards()
        for move in view.history[-6:]:
            if move.took_discard and move.seat != view.seat:
                self.wanted[move.card.rank] += 1


def discard(view, me):
    me.notice(view)

    def merit(card):
        again = me.last is not None and me.last.rank == card.rank
        return card.points - me.fear * me.wanted[card.rank] * me.polite + again + len(me.thrown.of_suit(card.suit))

    card = max(view.allowed, key=merit)
    me.last = card
    me.thrown |= card
    return card
