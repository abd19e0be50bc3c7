from rummysim.bot import *


class Me:
    n = [0] * 14


def discard(view, me):
    before = me.n[:]
    me.n[view.hand.highest.rank] += 3
    return max(view.allowed, key=lambda c: c.points - before[c.rank])
