"""`random` and `numpy.random`."""

import random
from random import choice, shuffle

import numpy as np

from constructs.inputs import whole
from rummysim.bot import PILE, STOCK

random.seed(42)
FIXED, FREE, LATER = random.Random(42), random.Random(), random.Random()
LATER.seed(7)
FIXED.gauss(0, 1)
OLD_FIXED, OLD_FREE = np.random.RandomState(3), np.random.RandomState()
NEW_FIXED, NEW_FREE = np.random.default_rng(3), np.random.default_rng()
OLD_FIXED.randn(), NEW_FIXED.integers(5)
roll = FREE.randint


def fractions(view):
    return [random.random() for _ in range(200)], random.uniform(1, view.turn), view.random()


def whole_numbers(view):
    bits = [random.getrandbits(count) for count in (0, 1, 31, 32, 33, 63)]
    ranges = random.randrange(10), random.randrange(2**40), random.randrange(20, whole(view), -3)
    return bits, ranges, random.randint(-3, view.turn), roll(1, 6)


def choosing(view):
    cards = list(view.hand)
    shuffle(cards)
    return cards, choice(cards), choice("abc"), choice((STOCK, PILE)), choice(range(5)), choice(view.discards)


def samples(view):
    cards = list(view.unseen)
    return random.sample(cards, view.turn), random.sample(range(90), k=view.turn * 4), random.sample("abcdef", 2)


def weighted(view):
    cards = list(view.hand)
    weights = [card.rank / 3 for card in cards]
    by_sums = random.choices("ab", cum_weights=[1, 4], k=3)
    return random.choices(cards, weights)[0], random.choices(cards, k=3), by_sums, random.choices([1, 2], [0, 3])


def distributions(view):
    normal = random.gauss(1, 2), random.normalvariate(0, 0.5), random.expovariate(2)
    shaped = [random.betavariate(shape, 1 + view.turn) for shape in (0.3, 1, 2.5)]
    return normal, shaped, random.triangular(), random.triangular(0, 10, 2)


def errors_are_caught(view):
    try:
        return choice([card for card in view.hand if card.rank == 3])
    except IndexError:
        return random.random()


def generators_in_globals(view):
    old, new = (OLD_FIXED.randn(), OLD_FREE.rand()), (NEW_FIXED.integers(9), NEW_FREE.random())
    return FIXED.gauss(0, 1), FREE.random(), LATER.random(), old, new


def seeding_in_a_move(view):
    if view.turn == 2:
        random.seed(-view.stock << view.top.rank * 3)
        np.random.seed(view.stock)
    if view.turn == 5:
        random.seed()
        np.random.seed()
    return random.gauss(0, 1), np.random.randn()


def generators_made_in_a_move(view):
    key = view.stock << view.turn * 6
    seeded = random.Random(key).random(), np.random.RandomState(view.stock).rand(), np.random.default_rng(key).random()
    free = random.Random().random(), np.random.RandomState().rand(), np.random.default_rng().random()
    return seeded, free, random.Random(0.5).random()


class Me:
    copied = random.Random()
    copied_of_numpy = np.random.default_rng()

    def __init__(self):
        random.Random()
        self.free, self.fixed, self.shared = random.Random(), random.Random(1), FREE
        self.old, self.new = np.random.RandomState(), np.random.default_rng()
        self.direct, self.pick = np.random.Generator(np.random.PCG64()), random.choice


def generators_in_me(view, me):
    pythons = [one.random() for one in (me.copied, me.free, me.fixed, me.shared, FREE, random.Random())]
    numpys = me.copied_of_numpy.random(), me.old.rand(), me.new.random(), me.direct.random()
    return pythons, numpys, me.pick("abc"), random.random()


def _alike(source, view):
    cards, order = list(view.hand), np.arange(6) / 2
    source.shuffle(cards)
    source.shuffle(order)
    reals = source.random(), source.random(2), source.uniform(-1, 3), source.uniform(size=(2, 2))
    normal = source.normal(), source.normal(1, 2, 300), source.standard_normal(2)
    return cards, order, reals, normal, source.permutation(5), source.permutation([0.5, 2])


def _choices(source, view):
    cards = list(view.hand)
    chances = np.array([card.rank for card in cards]) / sum(card.rank for card in cards)
    one = source.choice(5), source.choice(cards), source.choice([STOCK, PILE], p=[0.25, 0.75]), source.choice([1, 2.5])
    weighed = source.choice(len(cards), p=chances), source.choice(len(cards), 3, p=chances)
    distinct = source.choice(9, 4, replace=False), source.choice(len(cards), size=3, replace=False, p=chances)
    return one, weighed, distinct, source.choice(np.arange(4) * 2, 3), source.choice(1), source.choice(3, replace=False)


def numpys_old_numbers(view):
    wholes = np.random.randint(5), np.random.randint(-3, 2**31), np.random.randint(0, 9, size=4), np.random.randint(1)
    return _alike(np.random, view), wholes, np.random.rand(), np.random.rand(2, 3), np.random.randn(3)


def numpys_old_choices(view):
    return _choices(np.random, view)


def numpys_new_numbers(view):
    wholes = NEW_FREE.integers(5), NEW_FREE.integers(3 << 30, size=9), NEW_FREE.integers(1, 6, endpoint=True)
    return _alike(NEW_FREE, view), wholes, NEW_FREE.integers(1), NEW_FREE.integers(2**32)


def numpys_new_choices(view):
    return _choices(NEW_FREE, view)


def arrays_of_cards(view):
    cards = list(view.hand)
    few, order = np.random.choice(cards, size=2, replace=False), NEW_FREE.permutation(cards)
    return list(few), few[0], len(few), view.top in order, order[:3].tolist(), cards


def importing_in_a_move(view):
    import random as source
    from copy import deepcopy

    return deepcopy([source.random()])


def numpys_old_distributions(view):
    shaped = [np.random.beta(a, b, 20) for a in (0.4, 1, 2.5) for b in (0.7, 1 + view.turn)]
    return shaped, np.random.beta(1, 1), np.random.exponential(2), np.random.exponential(size=3)


def a_choice_of_strings(view):
    word, words = np.random.choice(["stock", "pile"]), NEW_FREE.choice(("a", "bc"), 3, p=[0.5, 0.5])
    return (
        word,
        word == "pile",
        "pile" != word,
        {"pile": 1}.get(word),
        type(word) is str,
        type(str(word)) is str,
        [*words],
    )
