"""Matches the hand against every three-card meld that is still possible and keeps the best-covered cards."""

from itertools import combinations, product

from rummysim.bot import PILE, STOCK, Card

Key = tuple[int, int]
RANKS, SUITS = range(1, 14), range(4)

TEMPLATES: list[frozenset[Key]] = [
    *(frozenset((rank, suit) for suit in trio) for rank in RANKS for trio in combinations(SUITS, 3)),
    *(frozenset((low + step, suit) for step in range(3)) for suit, low in product(SUITS, range(1, 12))),
]
PROGRESS_VALUE = {1: 1, 2: 6, 3: 30}


def keys(cards) -> set[Key]:
    return {(card.rank, card.suit) for card in cards}


def draw(view):
    held, top = keys(view.hand), (view.top.rank, view.top.suit)
    completes = any(template - held == {top} for template in TEMPLATES)
    return PILE if completes or view.top in view.layoffs else STOCK


def discard(view) -> Card:
    held = keys(view.hand)
    reachable = held | keys(view.unseen)
    viable = [template for template in TEMPLATES if template <= reachable and template & held]

    def worth(card: Card) -> float:
        key = card.rank, card.suit
        return sum(PROGRESS_VALUE[len(t & held)] for t in viable if key in t) - 0.6 * card.points

    return min(view.allowed, key=worth)
