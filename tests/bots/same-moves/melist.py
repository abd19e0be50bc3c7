from rummysim.bot import *


class Me:
    w = [0] * 14


def discard(view, me):
    me.w[view.hand.highest.rank] += 0.5
    me.w[view.hand.lowest.rank] += 0.75
    return max(view.allowed, key=lambda c: c.points - 5 * me.w[c.rank])
