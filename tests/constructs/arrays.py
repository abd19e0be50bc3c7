import numpy as np

from constructs.inputs import real, reals, whole, wholes

_SOURCE = np.random.default_rng(1)
HIDDEN, OUTPUT, BIAS = _SOURCE.normal(size=(16, 52)), _SOURCE.normal(size=16), _SOURCE.normal(size=16)
SINGLE = HIDDEN.astype(np.float32)


def _vector(view, size):
    return np.array(reals(view, size))


def _held(view):
    held = np.zeros(52)
    held[[card.index for card in view.hand]] = 1
    return held


def a_small_network(view):
    hidden = np.tanh(HIDDEN @ _held(view) + BIAS)
    return hidden @ OUTPUT, np.dot(np.maximum(hidden, 0), OUTPUT), HIDDEN.T @ hidden, HIDDEN.dot(_held(view))


def a_network_in_single_precision(view):
    hidden = np.tanh(SINGLE @ _held(view).astype(np.float32) * 0.3)
    return hidden, hidden.sum(), hidden.mean(), float(hidden[0]), hidden[1] + 0.1, np.exp(hidden)


def a_softmax(view):
    scores = _vector(view, len(view.hand))
    chances = np.exp((scores - scores.max()) / 0.7)
    chances /= chances.sum()
    return chances, np.searchsorted(np.cumsum(chances), view.random()), int(np.argmax(chances))


def sums_keep_numpys_order(view):
    a = _vector(view, 1 + view.random_below(300))
    return a.sum(), a.mean(), a.std(), a.var(), a[::2].sum(), np.linalg.norm(a), a @ a, np.prod(a[:9])


def sums_along_an_axis(view):
    a = _vector(view, 52).reshape(4, 13)
    return a.sum(), a.sum(axis=0), a.sum(axis=1), a.mean(1, keepdims=True), a.max(axis=0), a.argmin(axis=1), a.cumsum(1)


def functions_of_each_item(view):
    a = _vector(view, 11)
    return np.log(np.abs(a)), np.log1p(a * a), np.sqrt(abs(a)), np.sign(a), np.floor(a), np.round(a, 1), np.exp(a[0])


def powers(view):
    a = np.abs(_vector(view, 11))
    return a**2, a**0.5, a**1.7, 0.9 ** np.arange(view.turn + 2), np.arange(5) ** 2, a[0] ** 3


def arrays_of_ints_stay_ints(view):
    a = np.zeros(4, int)
    a[0], a[1] = real(view), True
    a[2] += 0.6
    return a, a / 2, a // 2, a % 3, a * 0.5, a > 0, -a


def a_float_does_not_fit_in_place(view):
    a = np.arange(3)
    a += 0.5 if view.turn % 2 else 1
    return a


def inexact_small_ints_wrap(view):
    a = np.full(3, 100, np.int8)
    return int((a + a * (view.turn % 2))[0])


def division_by_zero(view):
    a = np.array([1.0, 0.0, -1.0]) / whole(view, 1)
    return a, np.isnan(a), a.max(), np.argmax(a), np.where(np.isfinite(a), a, 0)


def inexact_whole_division_by_zero(view):
    return np.arange(3) // whole(view, 1)


def views_share_memory(view):
    a = _vector(view, 12)
    grid, tail, own = a.reshape(3, -1), a[8:], a.copy()
    grid[:, 0] = 0
    tail *= 2
    grid.T[1] += 1
    a[1:] = a[:-1]
    return a, own


def masks_and_lists_of_places(view):
    a, places = _vector(view, 9), [view.random_below(9) for _ in range(4)]
    a[places] += 1
    a[a < -5] = 0
    return a, a[a > 0], a[places], np.flatnonzero(a > 1), np.where(a > 0)[0], np.count_nonzero(a), (a > 0).sum()


def a_grid_of_cards(view):
    grid = np.zeros((4, 13), dtype=bool)
    for card in view.hand:
        grid[card.suit, card.rank - 1] = True
    runs = grid[:, :-1] & grid[:, 1:]
    return runs.sum(), grid.any(axis=0), (~grid).all(), grid.sum(0)[None, :] * grid, np.argwhere(grid), grid.ravel()


def an_index_out_of_range(view):
    return OUTPUT[whole(view, 30)]


def joining(view):
    a, b = _vector(view, 3), np.arange(3)
    return (
        np.concatenate([a, b]),
        np.stack([a, a]),
        np.vstack((a, b)),
        np.append(a, 1),
        np.outer(a, b),
        np.hstack([a, a]),
    )


def shifting(view):
    a = _vector(view, 13)
    return np.roll(a, whole(view)), np.pad(a, 2), np.diff(a), np.clip(a, -1, 2), np.delete(a, 3), a[::-1]


def convolutions(view):
    a = _vector(view, 13)
    return np.convolve(a, [0.3, 1, 0.1], mode="same"), np.convolve(a, a[:5]), np.convolve(a, np.ones(3), "valid")


def sorting(view):
    a = np.array([*wholes(view, 20, 3), 1])
    return np.sort(a), np.argsort(a, kind="stable"), np.unique(a), np.bincount(abs(a), minlength=3), np.isin(a, [1, 2])


def inexact_ties_in_numpys_own_order(view):
    return np.argsort(np.array([*wholes(view, 30, 40), 1]))


def making_arrays(view):
    rows = np.array([[card.rank, card.suit / 2, card.rank > 5] for card in view.hand])
    return rows, rows @ [1, 2, 3], np.full(2, view.turn), np.ones_like(rows), np.eye(2), rows.tolist(), rows.shape


def evenly_spaced_numbers(view):
    return np.linspace(0, real(view), 2 + view.turn), np.tile(np.arange(3), 2), np.repeat(np.arange(3), view.turn)


def numpys_numbers(view):
    x, n = _vector(view, 2)[0], np.arange(9)[view.turn]
    return x + 1, n + 0.5, n // 2, n > 3, round(x), round(x, 2), int(x), max(x, 0), [1, 2][n % 2], x.item(), -n, n / 2


def quantiles(view):
    a = _vector(view, 1 + view.random_below(20))
    return np.percentile(a, 25), np.percentile(a, view.random_below(101)), np.quantile(a, view.random())


def weighted_means(view):
    a = _vector(view, 16)
    return np.average(a, weights=abs(BIAS)), np.median(a), np.dot(a, a) / (np.linalg.norm(a) + 1e-9)
