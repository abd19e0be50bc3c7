"""Lists, sorting, slices, any, all and sum."""

from rummysim.bot import PILE, STOCK


def draw(view):
    mates = [card for card in view.hand if card.rank == view.top.rank]
    close = any(card.suit == view.top.suit and abs(card.rank - view.top.rank) == 1 for card in view.hand)
    return PILE if len(mates) >= 2 or (mates and close and view.top.rank in [1, 2, 3]) else STOCK


def discard(view):
    ranked = sorted(view.allowed, key=lambda card: (card.points, card.suit), reverse=True)
    for card in ranked[:3]:
        if all(other.rank != card.rank for other in view.hand - card):
            return card
    return min(ranked, key=lambda card: sum(1 for other in view.hand if other.suit == card.suit))
