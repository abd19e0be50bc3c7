import numpy as np

from rummysim.bot import *


def discard(view):
    a = np.zeros(2)
    a[0] = view.stock
    x = a[0] / a[1]
    v = 1 if x > 3 else 0
    return list(view.allowed)[int(v) % len(view.allowed)]
