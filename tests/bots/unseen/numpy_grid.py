"""
Assignment 3. The hand is a 4x13 matrix (suit x rank), and I get a heat map
of useful cards by convolving the rows, like in the image processing unit.
"""

import numpy as np

from rummysim.bot import BEST, PILE, STOCK, layable

KERNEL = np.array([0.4, 1.0, 0.0, 1.0, 0.4])
POINTS = np.minimum(np.arange(1, 14), 10)


def to_matrix(cards):
    m = np.zeros((4, 13))
    for c in cards:
        m[c.suit, c.rank - 1] = 1
    return m


def heatmap(view):
    hand = to_matrix(view.hand)
    live = to_matrix(view.unseen)
    runs = np.array([np.convolve(row, KERNEL, mode="same") for row in hand])
    sets = (hand.sum(axis=0) - hand) * live.sum(axis=0) * 0.6
    heat = runs + sets - 0.08 * POINTS
    assert heat.shape == (4, 13)
    return heat


def draw(view):
    t = view.top
    if t in layable(view, view.hand | t):
        return PILE
    heat = heatmap(view)
    avg = heat[to_matrix(view.unseen) == 1].mean()
    return PILE if heat[t.suit, t.rank - 1] > avg + 1.8 else STOCK


def lay(view):
    return BEST


def discard(view):
    heat = heatmap(view) + np.random.normal(0, 0.01, size=(4, 13))  # break ties
    heat[to_matrix(view.allowed) == 0] = np.inf
    s, r = np.unravel_index(np.argmin(heat), heat.shape)
    for c in view.allowed:
        if c.suit == s and c.rank == r + 1:
            return c
