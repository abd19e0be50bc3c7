# I found it easier to turn the cards into strings like in lab 2
from rummysim.bot import BEST, PILE, STOCK, Card

RANKS = "A23456789TJQK"
VALUES = {"A": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6": 6, "7": 7, "8": 8, "9": 9, "T": 10, "J": 10, "Q": 10, "K": 10}
DEBUG = False


def to_strings(cards):
    return str(cards).split()


def count_friends(name, hand):
    r = name[0]
    s = name[1]
    friends = 0
    for other in hand:
        if other == name:
            continue
        if other.startswith(r):
            friends += 2
        if other.endswith(s):
            dist = abs(RANKS.index(other[0]) - RANKS.index(r))
            if dist == 1:
                friends += 2
            elif dist == 2:
                friends += 1
    return friends


def draw(view):
    hand = to_strings(view.hand)
    top = str(view.top)
    if DEBUG:
        print("my hand is " + ", ".join(hand) + " and top is " + top)
    if top in to_strings(view.layoffs):
        return PILE
    if count_friends(top, hand) >= 4:
        return PILE
    else:
        return STOCK


def lay(view):
    return BEST


def discard(view):
    hand = to_strings(view.hand)
    scores = {}
    for name in to_strings(view.allowed):
        scores[name] = count_friends(name, hand) * 5 - VALUES[name[0]]
    worst = min(scores, key=scores.get)
    if DEBUG:
        print("scores:", scores, "->", worst)
    return Card(worst)
