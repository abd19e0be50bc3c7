"""Builds a posterior over the next player's cards from takes and throws, and trades its own outs against feeding them."""

import numpy as np

from rummysim.bot import PILE, STOCK, layable, outs


def mask(cards):
    m = np.zeros((4, 13), dtype=bool)
    m[[c.suit for c in cards], [c.rank - 1 for c in cards]] = True
    return m


def related(m):
    padded = np.pad(m.astype(int), ((0, 0), (1, 1)))
    return padded[:, :-2] + padded[:, 2:] + m.sum(axis=0)


def posterior(view):
    opp = view.next_seat
    known = mask(view.known_by[opp])
    refused = mask(view.thrown_by[opp]) | mask(view.passed_by[opp])
    odds = mask(view.unseen) * np.exp(0.7 * related(known) - 0.4 * related(refused))
    hidden = view.hand_sizes[opp] - known.sum()
    p = np.clip(hidden * odds / (odds.sum() + 1e-9), 0, 1)
    p[known] = 1.0
    return p


def danger(p):
    q = np.pad(p, ((0, 0), (2, 2)))
    run = q[:, :-4] * q[:, 1:-3] + q[:, 1:-3] * q[:, 3:-1] + q[:, 3:-1] * q[:, 4:]
    trips = ((p.sum(axis=0) - p) ** 2 - ((p**2).sum(axis=0) - p**2)) / 2
    return run + trips


def draw(view):
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def discard(view):
    d = danger(posterior(view))
    cards = list(view.allowed)
    risk = np.array([d[c.suit, c.rank - 1] for c in cards])
    live = np.array([len(outs(view, view.hand - c) & view.unseen) for c in cards])
    pips = np.array([c.points for c in cards])
    return cards[np.argmax(np.round(pips + 3 * live - 10 * risk, 6))]
