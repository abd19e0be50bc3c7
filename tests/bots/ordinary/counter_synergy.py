"""Scores each card by rank counts and suit proximity, and sheds the one with the least synergy."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rummysim.bot import PILE, STOCK, Card

GAP_VALUE: dict[int, float] = {1: 2.0, 2: 1.0}


def synergy(cards: Iterable[Card]) -> dict[Card, float]:
    cards = list(cards)
    rank_counts = Counter(card.rank for card in cards)
    by_suit: defaultdict[int, list[int]] = defaultdict(list)
    for card in cards:
        by_suit[card.suit].append(card.rank)
    return {
        card: 2.0 * (rank_counts[card.rank] - 1)
        + sum(GAP_VALUE.get(abs(card.rank - rank), 0.0) for rank in by_suit[card.suit])
        for card in cards
    }


def draw(view):
    if view.top in view.layoffs:
        return PILE
    scores = synergy([*view.hand, view.top])
    return PILE if scores.pop(view.top) >= 3 and min(scores.values()) < 3 else STOCK


def discard(view) -> Card:
    scores = synergy(view.hand)
    dead_ranks = Counter(card.rank for card in view.pile | view.on_table)
    return min(view.allowed, key=lambda c: (scores[c] - 0.5 * dead_ranks[c.rank], -c.points, c.suit))
