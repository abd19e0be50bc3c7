# I wrote my own meld finder before I saw that there is a toolkit. It works so I kept it.
import copy
import itertools

from rummysim.bot import BEST, NOTHING, PILE, STOCK, Cards, fits, layoff, meld


def is_set(cards):
    return len(set(c.rank for c in cards)) == 1


def is_run(cards):
    if len({c.suit for c in cards}) != 1:
        return False
    ranks = sorted(c.rank for c in cards)
    return ranks == list(range(ranks[0], ranks[0] + len(ranks)))


def all_melds(hand):
    found = []
    for n in range(3, 6):
        for combo in itertools.combinations(hand, n):
            if is_set(combo) or is_run(combo):
                found.append(list(combo))
    return found


def solve(hand):
    """returns (leftover points, list of melds)"""
    best = sum([c.points for c in hand])
    best_melds = []
    for m in all_melds(hand):
        rest = copy.copy(hand)
        for c in m:
            rest.remove(c)
        score, melds = solve(rest)
        if score < best:
            best = score
            best_melds = [m] + melds
    return best, best_melds


def draw(view):
    hand = list(view.hand)
    before, _ = solve(hand)
    after, _ = solve(hand + [view.top])
    if after < before or view.top in view.layoffs:
        return PILE
    return STOCK


def lay(view):
    hand = list(view.hand)
    if len(hand) <= 5:
        return BEST  # going out has too many edge cases
    score, melds = solve(hand)
    if len(melds) > 0 and view.may_meld:
        return meld(Cards(melds[0]))
    if view.may_lay_off:
        for c in hand:
            for i in range(len(view.table)):
                if fits(view, c, i):
                    return layoff(c, i)
    return NOTHING


def discard(view):
    hand = list(view.hand)
    options = []
    for c in view.allowed:
        test = copy.deepcopy(hand)
        test.remove(c)
        options.append((solve(test)[0], c))
    options.sort()
    return options[0][1]
