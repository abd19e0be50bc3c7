from rummysim.bot import *


class Me:
    a = [0, 0]
    g = [[0] * 4] * 13


def discard(view, me):
    me.a[0] += 1
    v = me.g[1][0] + me.a[0]
    me.g[0][0] += 1
    return list(view.allowed)[int(v) % len(view.allowed)]
