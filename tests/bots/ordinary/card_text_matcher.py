"""Reads the cards as text and keeps the ones whose letters match or come next in the order."""

from rummysim.bot import BEST, PILE, STOCK

ORDER = "A23456789TJQK"


def get_names(cards):
    names = []
    for card in cards:
        names.append(str(card))
    return names


def has(names, position, suit):
    if position < 0 or position > 12:
        return False
    return ORDER[position] + suit in names


def how_good(name, names):
    position = ORDER.index(name[0])
    suit = name[1]
    good = 0
    for n in names:
        if n[0] == name[0] and n != name:
            good += 2
    if has(names, position - 1, suit):
        good += 2
        if has(names, position - 2, suit):
            good += 2
    if has(names, position + 1, suit):
        good += 2
        if has(names, position + 2, suit):
            good += 2
    return good


def draw(view):
    if how_good(str(view.top), get_names(view.hand)) >= 4 or view.top in view.layoffs:
        return PILE
    return STOCK


def lay(view):
    return BEST


def discard(view):
    names = get_names(view.hand)
    answer = None
    lowest = 1000
    for card in view.allowed:
        value = how_good(str(card), names) * 10 - card.points
        if value < lowest:
            lowest = value
            answer = card
    return answer
