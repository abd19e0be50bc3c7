"""Holds melds for a rummy while a logistic hazard of an opponent going out stays low, and picks Pareto-best discards."""

import numpy as np

from rummysim.bot import BEST, GO_OUT, PILE, STOCK, deadwood, loose, outs, param

COEF = np.array([-0.6, 0.06, 0.4])  # hand size, turn, cards taken
INTERCEPT = 0.8


class Me:
    threshold: float = param(0.12, 0.0, 1.0, "Hazard above which melds are laid")


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def hazard(view):
    X = np.array([[view.hand_sizes[s], view.turn, len(view.known_by[s])] for s in range(view.players)])
    X = np.delete(X, view.seat, axis=0)
    return float(1 - np.prod(1 - sigmoid(X @ COEF + INTERCEPT)))


def draw(view):
    return STOCK if view.top in loose(view, view.hand | view.top) else PILE


def lay(view, me):
    return GO_OUT if view.rummy_possible and hazard(view) < me.threshold else BEST


def discard(view):
    cards = list(view.allowed)
    rests = [view.hand - c for c in cards]
    F = np.array([(-deadwood(view, r), len(outs(view, loose(view, r)) & view.unseen)) for r in rests])
    dominated = ((F[None, :, :] >= F[:, None, :]).all(axis=2) & (F[None, :, :] > F[:, None, :]).any(axis=2)).any(axis=1)
    front = np.where(~dominated)[0]
    h = hazard(view)
    utility = F[front] @ np.array([0.5 + h, 1.5 * (1 - h)])
    return cards[front[utility.argmax()]]
