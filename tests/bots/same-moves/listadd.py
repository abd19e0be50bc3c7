from rummysim.bot import *


class Me:
    a = [1, 2]
    b = [3, 4]


def discard(view, me):
    both = me.a + me.b
    return list(view.allowed)[(len(both) + both[0]) % len(view.allowed)]
