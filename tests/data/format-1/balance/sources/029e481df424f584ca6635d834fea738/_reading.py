"""What the cards that were taken, passed and thrown say about those that are hidden."""

import numpy as np

from rummysim.bot import ALL_CARDS, Card, Cards, View, layable, neighbours, outs, points, same_rank

from ._cards import drawable, let_go, near, spare_cards

_KNOWN = 3.0  # How much likelier a card that was taken is to be part of a meld than one that is just unseen.
_MOST_POINTS = 25
_HORIZON = 14  # The draws, of all players, that it looks ahead to.


class Reading:
    """Of the next player's hand, and of the stock."""

    def __init__(self) -> None:
        self.live = self.theirs = self.possible = self.declined = self.meldable = Cards()
        self.coveted = self.spurned = self.shown = self.bait = self.beside_declined = Cards()
        self.ahead = Cards()  # What may be drawn soon: before a restock, the pile too.
        self.helping = self.finishing = Cards()  # What the cards that the next player surely holds are waiting for.
        self.lacking = 0  # Its cards that are not known to meld.
        self.sets = np.zeros(53)  # By card: the weight of the pairs that the next player may hold to meld it.
        self.runs = np.zeros(53)
        self.in_stock = np.zeros(53)  # 1 for an average live card.
        self.at_most = np.zeros(_MOST_POINTS + 1)  # By points: the share of the stock that counts no more.
        self.support = 0.0  # Of a live card, on average.

    def in_run(self, card: Card) -> float:
        return _KNOWN if card in self.theirs else 0.45 if card in self.beside_declined else 1.0

    def weigh(self, view: View, card: Card) -> None:
        alike = (same_rank(card) & self.possible) - card
        known, unknown = len(alike & self.theirs), len(alike - self.theirs)
        pairs = unknown * (unknown - 1) / 2 + _KNOWN * known * (unknown + 2 * (known - 1))
        self.sets[card.index] = pairs * (0.25 if same_rank(card) & self.declined else 1.0)
        runs = other_side = 0.0
        for beside in neighbours(view, card) & self.possible:
            weight = self.in_run(beside)
            runs, other_side = runs + weight * other_side, weight
            for beyond in (neighbours(view, beside) & self.possible) - card:
                runs += weight * self.in_run(beyond)
        self.runs[card.index] = runs

    def wanted(self, card: Card) -> float:
        return float(self.sets[card.index] + self.runs[card.index])

    def update(self, view: View) -> None:
        self.live = drawable(view)
        self.theirs = view.known_by[view.next_seat] | (view.unseen - self.live if view.players == 2 else Cards())
        self.possible, self.declined = view.unseen | self.theirs, let_go(view, view.next_seat)
        self.meldable, self.beside_declined = layable(view, self.possible), neighbours(view, self.declined)
        self.coveted = near(view, view.known)
        self.spurned = near(view, let_go(view, (view.seat - 1) % view.players))
        self.shown, self.bait = near(view, view.known_by[view.seat]), same_rank(view.thrown_by[view.seat])
        for card in self.live | view.hand | (view.top if view.pile else Cards()):
            self.weigh(view, card)
        self.weigh_stock(view)
        self.look_past_restock(view)
        self.solve_their_hand(view)

    def solve_their_hand(self, view: View) -> None:
        spare, hidden = len(spare_cards(view, self.theirs)), view.hand_sizes[view.next_seat] - len(self.theirs)
        self.lacking, self.helping, self.finishing = spare + hidden, Cards(), Cards()
        for card in (outs(view, self.theirs) | view.layoffs) - view.on_table - self.theirs:
            after = len(spare_cards(view, self.theirs | card))
            if after <= spare:
                self.helping |= card
            if after + max(hidden - 1, 0) <= 1:
                self.finishing |= card

    def look_past_restock(self, view: View) -> None:
        comes = not view.rules.gin and view.restocks < view.rules.max_restocks
        later, self.ahead = max(1 - view.stock / _HORIZON, 0.0) * comes, self.live
        if later:
            self.ahead |= view.pile
            for card in self.live & ALL_CARDS:
                self.in_stock[card.index] *= 1 - later
            for card in view.pile:
                self.in_stock[card.index] = later * max(len(self.live), 4) / len(view.pile)

    def weigh_stock(self, view: View) -> None:
        """The longer a player has been choosing, the more its hand is made of cards that meld."""
        count = max(len(self.live), 1)
        self.support = sum(self.wanted(card) for card in self.live) / count
        floor, held = 12 / (1 + view.turn / view.players), max(1 - view.stock / count, 0.0)
        odds, total = held / (1.001 - held) / (floor + self.support), 1e-9
        for card in self.live:
            self.in_stock[card.index] = 1 / (1 + odds * (floor + self.wanted(card)))
            total += self.in_stock[card.index]
        for value in range(_MOST_POINTS + 1):
            self.at_most[value] = 0
        for card in self.live:
            self.in_stock[card.index] = count / total * (1 / (1 + odds * (floor + self.wanted(card))))
            self.at_most[min(points(view, card), _MOST_POINTS)] += self.in_stock[card.index] / count
        for value in range(_MOST_POINTS):
            self.at_most[value + 1] += self.at_most[value]
