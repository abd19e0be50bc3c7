"""Counts how many friends each card has in the hand and throws away the loneliest one."""

from rummysim.bot import PILE, STOCK


def count_friends(card, hand):
    friends = 0
    for other in hand:
        if other == card:
            continue
        if other.rank == card.rank:
            friends = friends + 1
        elif other.suit == card.suit:
            if other.rank == card.rank + 1 or other.rank == card.rank - 1:
                friends = friends + 1
    return friends


def draw(view):
    if count_friends(view.top, view.hand) >= 2:
        return PILE
    elif view.top in view.layoffs:
        return PILE
    else:
        return STOCK


def discard(view):
    worst_card = None
    worst_friends = float("inf")
    for card in view.allowed:
        friends = count_friends(card, view.hand)
        if friends < worst_friends:
            worst_card = card
            worst_friends = friends
        elif friends == worst_friends and card.points > worst_card.points:
            worst_card = card
    return worst_card
