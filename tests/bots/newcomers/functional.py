"""One-ply expectation, as a pipeline of pure functions."""

from functools import partial, reduce
from itertools import combinations
from operator import itemgetter, or_

from rummysim.bot import PILE, STOCK, Cards, deadwood, loose


def compose(*fs):
    return reduce(lambda f, g: lambda x: f(g(x)), fs)


def mean(xs):
    xs = tuple(xs)
    return sum(xs) / len(xs) if xs else 0.0


def near(pair):
    a, b = pair
    return a.rank == b.rank or (a.suit == b.suit and abs(a.rank - b.rank) <= 2)


pairs = compose(tuple, partial(filter, near), lambda cs: combinations(cs, 2))


def paired(cards):
    return reduce(or_, map(Cards, pairs(cards)), Cards())


def expected(view, hand):
    return mean(map(lambda c: deadwood(view, hand | c), view.unseen))


def candidates(view):
    return (view.allowed & loose(view, view.hand)) - paired(view.hand) or view.allowed


def draw(view):
    now, then = map(partial(deadwood, view), (view.hand, view.hand | view.top))
    return PILE if then <= now else STOCK


def discard(view):
    scored = ((c, expected(view, view.hand - c)) for c in candidates(view))
    best, *_ = sorted(scored, key=itemgetter(1))
    return best[0]
