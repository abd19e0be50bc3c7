"""Look-up tables as a NumPy array, a list and a dictionary."""

import math

import numpy as np

from rummysim.bot import KING, Card, Cards

WORTH = np.linspace(1, 2, 52)
BY_RANK = [0, 3, 4, 5, 5.5, 6, 6, 6, 5, 5, 4, 3, 2, 1]
BY_SUIT = {0: 0.1, 1: 0.2, 2: 0.3, 3: 0.4}
LUCKY = Cards("7h 7s")


def worth(card):
    return WORTH[card.index] + BY_RANK[card.rank] + math.sqrt(BY_SUIT[card.suit]) - (card.rank == KING)


def discard(view):
    suits = np.zeros(4)
    for card in view.hand:
        suits[card.suit] += 1
    if Card("Qs") in view.allowed:
        return Card("Qs")
    return min(view.allowed - LUCKY or view.allowed, key=lambda card: worth(card) + suits[card.suit])
