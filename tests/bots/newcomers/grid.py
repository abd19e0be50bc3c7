"""Treat the hand as a 4x13 image and score cards by expected meld completions."""

import numpy as np

from rummysim.bot import PILE, STOCK, deadwood, param

POINTS = np.minimum(np.arange(1, 14), 10)
KERNEL = np.array([0.4, 1.0, 0.0, 1.0, 0.4])


class Me:
    w_points: float = param(0.12, 0, 1, "weight of pips")
    w_live: float = param(0.5, 0, 2, "weight of live neighbours")


def grid(cards):
    g = np.zeros((4, 13))
    for c in cards:
        g[c.suit, c.rank - 1] = 1
    return g


def affinity(g):
    runs = np.array([np.convolve(row, KERNEL, mode="same") for row in g])
    sets = g.sum(axis=0, keepdims=True) - g
    return runs + sets


def values(view, me):
    held = affinity(grid(view.hand))
    live = affinity(grid(view.unseen)) / 5.8
    return held * (1 + me.w_live * live) - me.w_points * POINTS[None, :]


def draw(view, me):
    if deadwood(view, view.hand | view.top) <= deadwood(view, view.hand):
        return PILE
    v = values(view, me)
    mine = v[grid(view.hand) > 0]
    return PILE if v[view.top.suit, view.top.rank - 1] > np.percentile(mine, 90) + 0.5 else STOCK


def discard(view, me):
    cards = list(view.allowed)
    v = values(view, me).ravel()
    return cards[int(np.argmin(v[[c.index for c in cards]]))]
