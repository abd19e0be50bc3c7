import dataclasses
import enum
from abc import ABC, abstractmethod
from collections import namedtuple
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from constructs.inputs import real, whole
from rummysim import bot
from rummysim.bot import Card, Cards


class Phase(enum.Enum):
    EARLY = enum.auto()
    LATE = enum.auto()

    @property
    def weight(self):
        return 0.5 if self is Phase.EARLY else 2


class Level(enum.IntEnum):
    LOW = -1
    HIGH = 3


PATIENCE = {Phase.EARLY: 3, Phase.LATE: 0.5}


def enums(view):
    phase = Phase.EARLY if view.turn < 4 else Phase.LATE
    return phase, phase.name, phase.value, phase.weight, phase is Phase.LATE, phase == 1, PATIENCE[phase], list(Phase)


def enums_of_numbers(view):
    level = Level(whole(view, 3)) if view.turn % 2 else Level["HIGH"]
    return level * 2, level > 0, level == 3, max(level, Level.LOW), [1, 2, 3, 4][level], {3: 1}.get(level), -level


Pair = namedtuple("Pair", "low high", defaults=[0])


class Option(NamedTuple):
    score: float
    card: Card

    def doubled(self):
        return self._replace(score=self.score * 2)


def named_tuples(view):
    options = [Option(whole(view, 2), card=card) for card in view.hand]
    score, card = best = max(options)
    return best.doubled(), score, card, best[1], sorted(options), Pair(1) == (1, 0), Pair(high=2, low=score).low


@dataclass(order=True)
class Tally:
    count: int = 0
    cards: list = field(default_factory=list, compare=False)

    def __post_init__(self):
        self.double = 2 * self.count


@dataclass(frozen=True)
class Key:
    rank: int
    red: bool = False


def data_classes(view):
    a, b = Tally(whole(view, 1)), Tally()
    alias = b
    alias.count += 0.5 * (view.turn % 2)
    alias.cards.append(view.top)
    return a < b, a == b, a.cards, b.cards, a.double, b.count, alias is b


def frozen_data_classes(view):
    counts = {}
    for card in view.hand:
        key = Key(card.rank // 5, card.suit in (1, 2))
        counts[key] = counts.get(key, 0) + 1
    return [(key.rank, key.red, count) for key, count in counts.items()]


def replacing_fields(view):
    changed = dataclasses.replace(Key(view.turn, True), rank=0.5)
    return changed.rank, changed.red


class Rule(ABC):
    weight = 1

    def __init__(self, bias):
        self.bias = bias

    @abstractmethod
    def judge(self, card): ...

    def __call__(self, card):
        return self.weight * self.judge(card) + self.bias

    @classmethod
    def plain(cls):
        return cls(0)


class High(Rule):
    def judge(self, card):
        return card.rank


class Red(Rule):
    weight = 0.5

    def __init__(self, bias):
        super().__init__(bias + 1)

    @staticmethod
    def judge(card):
        return card.suit in (1, 2)


RULES = [High(1), Red(0.25)]


def inheritance(view):
    rules = [*RULES, Red(real(view)), High.plain()]
    return [rule(view.top) for rule in rules], [isinstance(rule, Red) for rule in rules]


class Base:
    def __init__(self, value):
        self.__value = value

    def __doubled(self):
        return 2 * self.__value

    def shown(self):
        return self.__doubled()


class Derived(Base):
    def __init__(self, value):
        super().__init__(value)
        self.__value = -0.5


def private_names(view):
    made = Derived(view.turn)
    return made.shown(), made._Derived__value, hasattr(made, "__value")


class Vector:
    def __init__(self, x):
        self.x = x

    def __add__(self, other):
        return Vector(self.x + other.x)

    def __lt__(self, other):
        return self.x < other.x

    def __len__(self):
        return abs(self.x)

    def __iter__(self):
        yield self.x


def special_methods(view):
    a, b = Vector(whole(view, 2)), Vector(whole(view, 2))
    return (a + b).x, a > b, bool(a), list(b), a == b, sorted([a, b])[0].x


def attributes_come_later(view):
    box = Vector(0)
    if view.turn % 2:
        box.y = 0.5
    return hasattr(box, "y"), getattr(box, "y", None), box.y


class Node:
    def __init__(self, value, rest):
        self.value, self.rest = value, rest


def linked_objects(view):
    node, values = None, []
    for card in view.hand:
        node = Node(card, node)
    while node:
        values.append(node.value)
        node = node.rest
    return values


def cards(view):
    hand, top = view.hand, view.top
    return list(hand), str(hand), hand | top, top | hand.lowest, hand ^ view.pile, Cards([top, top]), hand == top, top


def cards_are_compared(view):
    first = view.hand.lowest
    return first is min(view.hand), first is not view.top, Card(str(first)) == first, view.pile <= view.hand | view.top


def the_views_lists(view):
    moves = [(m.seat, m.cards, m.discarded and m.card, m.took_discard, m.melded and m.meld) for m in view.history]
    sizes = view.hand_sizes
    return (
        moves,
        view.discards[-3:],
        list(reversed(view.discards)),
        min(sizes),
        sizes.index(max(sizes)),
        list(view.table),
    )


def the_toolkit(view):
    cards = view.hand | view.top
    found = bot.loose(view, cards), bot.deadwood(view, cards), bot.outs(view, cards), bot.melds_in(view, cards)
    return found, bot.neighbours(view, cards), bot.points(view, view.top), bot.pick(view, cards)


def two_worlds(view):
    first, second = bot.imagine(view, 1), bot.imagine(view, 2)
    first.draw(bot.STOCK)
    hand = first.mover_view.hand
    second.finish()
    return hand, first.mover_view.hand, first.over, second.winner, second.points


@dataclass
class Reading:
    worth: float
    count: object


def inexact_equality_of_data_classes(view):
    worth = float("nan") if view.turn % 2 else 0.5
    first, second = Reading(worth, np.int64(view.turn)), Reading(worth, view.turn + view.top.suit // 2)
    return first == first, first == second, first != second, first in [first], first in [second]


@dataclass(frozen=True)
class Secret:
    _rank: int
    suit: int = 0


def private_fields_of_data_classes(view):
    first = Secret(view.top.rank)
    return first == Secret(5), dataclasses.replace(first, suit=1)._rank, first in {Secret(3)}
