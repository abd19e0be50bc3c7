"""Globals that change during a game."""

import types
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from rummysim.bot import Cards

count, last, seen = 0, None, Cards()
recent = [1, 2]


def _count():
    return count


def rebound_globals(view):
    global count, last, seen
    before = _count(), last
    count += 0.5 if view.turn == 3 else 1
    last, seen = view.top, seen | view.hand
    return before, _count(), seen


def a_global_that_is_made_late(view):
    global late, count
    if not count:
        late = [view.turn]
    count += 1
    late.append(view.stock)
    return late


def a_list_that_is_changed_and_replaced(view):
    global recent
    recent.append(view.top)
    if len(recent) > 4:
        recent = recent[-2:]
    recent += [str(view.top) + "!"]
    return recent


WANTED, RANKS, SUITS, QUEUE = defaultdict(list), Counter(), set(), deque(maxlen=3)
STATS = {"turns": 0, "tops": []}


def containers(view):
    for card in view.hand:
        WANTED[card.index].append(view.turn)
    RANKS.update(card.rank for card in view.hand)
    SUITS.add(view.top.suit)
    QUEUE.append(view.top)
    STATS["turns"] += 1
    STATS["tops"].append(view.top)
    return WANTED, RANKS.most_common(3), SUITS, list(QUEUE), STATS


GRID = np.zeros((4, 13))
ROW = GRID[1]
INNER, PRICES = [0], [3, 4]
OUTER = {"both": (INNER, PRICES)}


def aliases(view):
    GRID[view.top.suit, view.top.rank - 1] += 1
    ROW[0] += 0.5
    INNER[0] += view.turn
    return GRID, ROW, OUTER, OUTER["both"][0] is INNER


TABLE = [[0] * 3 for _ in range(2)]


def rows_that_are_replaced(view):
    if view.turn == 4:
        TABLE[0] = [1] * 3
    TABLE[view.turn % 2][view.top.rank % 3] += 1
    return TABLE


@dataclass
class Tracker:
    turns: int = 0
    cards: list = field(default_factory=list)


TRACKER = Tracker()


def objects(view):
    TRACKER.turns += 1
    TRACKER.cards.append(view.top)
    TRACKER.newest = Tracker(view.turn)
    return TRACKER.turns, TRACKER.cards, TRACKER.newest.turns


class Counted:
    made = 0
    log = []

    def __init__(self):
        Counted.made += 1
        self.log.append(self.made)

    @classmethod
    def twice(cls):
        return 2 * cls.made


class Child(Counted):
    def inherited(self):
        return super().made


def class_attributes(view):
    before = Child.made
    child = Child()
    return before, child.made, child.inherited(), Child.twice(), Counted.log


def _note(card, cards=[]):
    cards.append(card)
    return cards


def default_arguments(view):
    return _note(view.top), _note(view.top, [])


helper = types.ModuleType("helper")
helper.total = 0
_note.calls = 0


def attributes_of_modules_and_functions(view):
    helper.total += view.stock
    _note.calls += 1
    return helper.total, _note.calls


class Me:
    def __init__(self):
        self.inner, self.prices, self.own = INNER, PRICES, [0]


def a_global_in_me(view, me):
    me.inner.append(view.turn)
    INNER[0] += me.prices[1]
    me.own[0] += 1
    return me.inner, INNER, me.own, OUTER


def an_attribute_that_a_function_gets_late(view):
    if not hasattr(_count, "turns"):
        _count.turns = []
    _count.turns.append(view.turn)
    return _count.turns, getattr(_count, "never", 0)


def a_class_reached_through_an_object(view):
    made = Counted()
    made.__class__.made += 2
    return type(made).made, made.__class__.__name__
