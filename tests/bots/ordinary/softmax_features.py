"""Samples its discard from a low-temperature softmax over a linear model of five card features."""

import numpy as np

from rummysim.bot import PILE, STOCK, layable, param

# points, same rank, adjacent, one gap, same rank held by an opponent
W = np.array([0.25, -2.2, -2.4, -1.1, -0.9])


class Me:
    temperature: float = param(0.15, 0.01, 2.0, "Softmax temperature")


def softmax(z):
    e = np.exp(z - z.max())
    return e / e.sum()


def design_matrix(view, cards):
    rank = np.array([c.rank for c in cards])[:, None]
    suit = np.array([c.suit for c in cards])[:, None]
    hand_rank = np.array([c.rank for c in view.hand])
    hand_suit = np.array([c.suit for c in view.hand])
    gap = np.abs(rank - hand_rank)
    suited = suit == hand_suit
    return np.column_stack(
        [
            np.minimum(rank.ravel(), 10),
            ((gap == 0) & ~suited).sum(axis=1),
            ((gap == 1) & suited).sum(axis=1),
            ((gap == 2) & suited).sum(axis=1),
            np.isin(rank.ravel(), [c.rank for c in view.known]),
        ]
    )


def draw(view):
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def discard(view, me):
    cards = list(view.allowed)
    p = softmax(design_matrix(view, cards) @ W / me.temperature)
    i = np.searchsorted(np.cumsum(p), view.random())
    return cards[min(i, len(cards) - 1)]
