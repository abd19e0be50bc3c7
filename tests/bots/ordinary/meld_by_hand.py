"""Looks for runs first, then sets, then lay-offs, lays them one by one and throws the biggest single."""

from rummysim.bot import NOTHING, Cards, card_of, fits, layoff, meld


def find_run(hand):
    for suit in range(4):
        run = []
        for rank in range(1, 14):
            if card_of(rank, suit) in hand:
                run.append(card_of(rank, suit))
            else:
                if len(run) >= 3:
                    return run
                run = []
        if len(run) >= 3:
            return run
    return None


def find_set(hand):
    groups = {}
    for card in hand:
        if card.rank not in groups:
            groups[card.rank] = []
        groups[card.rank].append(card)
    for rank in groups:
        if len(groups[rank]) >= 3:
            return groups[rank]
    return None


def lay(view):
    if view.may_meld:
        run = find_run(view.hand)
        if run != None:
            return meld(Cards(run))
        my_set = find_set(view.hand)
        if my_set != None:
            return meld(Cards(my_set))
    if view.may_lay_off:
        for card in view.hand:
            for i in range(len(view.table)):
                if fits(view, card, i):
                    return layoff(card, i)
    return NOTHING


def discard(view):
    singles = []
    for card in view.allowed:
        alone = True
        for other in view.hand:
            if other != card and other.rank == card.rank:
                alone = False
            if other.suit == card.suit and abs(other.rank - card.rank) == 1:
                alone = False
        if alone:
            singles.append(card)
    if len(singles) == 0:
        return max(view.allowed)
    return max(singles)
