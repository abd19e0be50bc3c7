"""Recursively splits the hand into melds, half-melds and junk, and minimises the draws still needed."""

from rummysim.bot import PILE, STOCK, Cards, is_meld

HALF, JUNK = 1.0, 1.3


def linked(a, b):
    return a.rank == b.rank or (a.suit == b.suit and abs(a.rank - b.rank) <= 2)


def solve(view, cards, memo):
    if not cards:
        return 0.0
    if cards in memo:
        return memo[cards]
    first, rest = cards[0], cards[1:]
    best = solve(view, rest, memo) + (0 if first in view.layoffs else JUNK + first.points / 50)
    for i, second in enumerate(rest):
        if not linked(first, second):
            continue
        without = rest[:i] + rest[i + 1 :]
        best = min(best, HALF + (first.points + second.points) / 100 + solve(view, without, memo))
        for j in range(i, len(without)):
            if is_meld(view, Cards([first, second, without[j]])):
                best = min(best, solve(view, without[:j] + without[j + 1 :], memo))
    memo[cards] = best
    return best


def distance(view, hand, memo):
    return solve(view, tuple(sorted(hand)), memo)


def draw(view):
    memo = {}
    now = distance(view, view.hand, memo)
    with_top = distance(view, view.hand | view.top, memo)
    return PILE if with_top < now - 0.7 or view.top in view.layoffs else STOCK


def discard(view):
    memo = {}
    return min(view.allowed, key=lambda card: distance(view, view.hand - card, memo))
