import math

from rummysim.bot import *


def discard(view):
    return max(view.allowed, key=lambda c: c.points - math.log(len(outs(view, view.hand - c) & same_rank(c))))
