# My rummy bot for CS101
# idea: keep cards that have "friends", throw away the lonely ones
from rummysim.bot import *

turns_played = 0


def count_friends(card, hand):
    friends = 0
    for i in range(len(hand)):
        other = hand[i]
        if other == card:
            continue
        if str(other)[0] == str(card)[0]:
            friends = friends + 1
        if str(other)[1] == str(card)[1]:
            if abs(other.rank - card.rank) == 1:
                friends = friends + 1
            elif abs(other.rank - card.rank) == 2:
                friends = friends + 0.5
    return friends


def draw(view):
    hand = []
    for c in view.hand:
        hand.append(c)
    if view.top in view.layoffs:
        return PILE
    if count_friends(view.top, hand) >= 2:
        return PILE
    else:
        return STOCK


def discard(view):
    hand = list(view.hand)
    worst = None
    worst_score = 999
    for card in hand:
        if card not in view.allowed:
            continue
        score = count_friends(card, hand) * 10 - card.points
        if worst == None or score < worst_score:
            worst = card
            worst_score = score
    # print("throwing", worst)
    return worst
