import numpy as np

from rummysim.bot import *


def bump(a=np.zeros(1)):
    a[0] += 1
    return a[0]


def discard(view):
    v = bump()
    return list(view.allowed)[int(v) % len(view.allowed)]
