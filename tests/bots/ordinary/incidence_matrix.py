"""Uses a meld-by-card incidence matrix to work out each card's chance of ending up in a meld."""

from itertools import combinations

import numpy as np

from rummysim.bot import PILE, STOCK

ids = np.arange(52).reshape(4, 13)
runs = [ids[s, r : r + 3] for s in range(4) for r in range(11)]
sets = [ids[list(trio), r] for r in range(13) for trio in combinations(range(4), 3)]
TRIPLES = np.array(runs + sets)
M = np.eye(52)[TRIPLES].sum(axis=1)  # (96, 52)
POINTS = np.tile(np.clip(np.arange(1, 14), 1, 10), 4)


def idx(cards):
    return np.array([13 * c.suit + c.rank - 1 for c in cards], dtype=int)


def draw(view):
    held = np.bincount(idx(view.hand), minlength=52)
    two_of_three = M @ held == 2
    completes = M[two_of_three][:, idx([view.top])].any()
    return PILE if completes or view.top in view.layoffs else STOCK


def discard(view):
    p = np.zeros(52)
    p[idx(view.unseen)] = min(0.5, 6 / max(len(view.unseen), 1))
    p[idx(view.hand)] = 1.0
    p_meld = p[TRIPLES].prod(axis=1)
    p_stuck = np.prod(1 - M * p_meld[:, None], axis=0)
    cards = list(view.allowed)
    return cards[np.argmax((p_stuck * (POINTS + 12))[idx(cards)])]
