"""Depth-1 expectimax: average over every card I could draw next."""

import math
from functools import lru_cache
from statistics import mean

from rummysim.bot import PILE, STOCK

# cards are bits of an int, bit = card.index
MELDS = []
for suit in range(4):
    for start in range(11):
        for length in (3, 4, 5):
            if start + length <= 13:
                MELDS.append(((1 << length) - 1) << (13 * suit + start))
for rank in range(13):
    four = sum(1 << (13 * s + rank) for s in range(4))
    MELDS.append(four)
    MELDS.extend(four ^ (1 << (13 * s + rank)) for s in range(4))


def to_mask(cards):
    mask = 0
    for c in cards:
        mask |= 1 << c.index
    return mask


def bits(mask):
    return [i for i in range(52) if mask >> i & 1]


@lru_cache(maxsize=None)
def cost(mask):
    # +5 per card because the point is to go out
    best = sum(min(i % 13 + 1, 10) + 5 for i in bits(mask))
    for m in MELDS:
        if mask & m == m:
            best = min(best, cost(mask & ~m))
    return best


def max_node(mask):
    return min((cost(mask ^ (1 << i)) for i in bits(mask)), default=0)


def chance_node(mask, unseen):
    if not unseen:
        return cost(mask)
    return mean(max_node(mask | 1 << c.index) for c in unseen)


def draw(view):
    if view.top in view.layoffs:
        return PILE
    mask = to_mask(view.hand)
    take = max_node(mask | 1 << view.top.index)
    return PILE if take < chance_node(mask, view.unseen) - 2 else STOCK


def discard(view):
    mask = to_mask(view.hand)
    best, best_value = None, math.inf
    for card in view.allowed:
        if (value := chance_node(mask ^ 1 << card.index, view.unseen)) < best_value:
            best, best_value = card, value
    return best
