from rummysim.bot import *


class Me:
    seen = [False] * 14


def discard(view, me):
    me.seen[view.hand.highest.rank] += 1
    return max(view.allowed, key=lambda c: c.points - 2 * me.seen[c.rank])
