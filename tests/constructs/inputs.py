"""Values that the compiler cannot know beforehand."""

import numpy as np


def whole(view, size=20):
    return view.random_below(2 * size + 1) - size


def real(view, size=10):
    return (view.random() - 0.5) * 2 * size


def nearly_real(view):
    return (view.random() - 0.5) * 20 * (1 + 2**-52)


def real_of_numpy(view):
    return np.float64((view.random() - 0.5) * 20)


def wholes(view, most=12, size=20):
    return [whole(view, size) for _ in range(view.random_below(most + 1))]


def reals(view, count):
    return [real(view) for _ in range(count)]
