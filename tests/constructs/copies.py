"""`copy`."""

import copy
from collections import Counter, defaultdict, deque, namedtuple
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

Pair = namedtuple("Pair", "card seen")
START = {"counts": [[0] * 3 for _ in range(2)], "name": "start"}


@dataclass
class Plan:
    cards: list
    worth: float = 0.0


class Node:
    def __init__(self, value, children):
        self.value, self.children = value, children


def deep_copies_of_containers(view):
    hand = list(view.hand)
    groups = defaultdict(list)
    for card in hand:
        groups[card.suit].append(card)
    given = hand, groups, Counter(c.rank for c in hand), {c.index * 8 for c in hand}, Pair(view.top, [1])
    made = deepcopy(given)
    made[0].pop()
    made[1][view.top.suit].append(view.top)
    made[2][1] += 1
    made[3].add(3)
    made[4].seen.append(2)
    return given, made, deepcopy(view.hand), deepcopy(frozenset(hand)), deepcopy(tuple([[1]] + [[2]]))


def a_deep_copy_of_a_global(view):
    made = deepcopy(START)
    made["counts"][1][view.turn % 3] += 1
    return made, START


def deep_copies_of_objects(view):
    plan = Plan(list(view.hand))
    if view.turn % 2:
        plan.extra = deque([1, 2], maxlen=2)
    plan.grid = np.zeros((2, 2))
    made = deepcopy(plan)
    made.cards.pop()
    made.grid[0, 1] = made.worth = 1.5
    return plan.cards, plan.grid, plan.worth, made.cards, made.grid, list(getattr(made, "extra", ()))


def _values(node):
    return [node.value] + [value for child in node.children for value in _values(child)]


def a_deep_copy_of_a_tree(view):
    tree = Node(0, [])
    for card in view.hand:
        tree = Node(card.rank, [tree, Node(1, [])])
    made = deepcopy(tree)
    made.children[0].value = -1
    return _values(tree), _values(made)


def inexact_aliases_within_a_deep_copy(view):
    made = deepcopy([[0]] * (1 + view.turn % 2))
    made[0][0] = 1
    return made


def shallow_copies(view):
    plan = Plan(list(view.hand))
    made, rows, queue = copy.copy(plan), copy.copy([plan.cards]), copy.copy(deque([1], 1))
    made.worth = 2
    made.cards.pop()
    queue.append(2)
    return plan.worth, plan.cards, rows, list(queue), copy.copy({1: 2}), copy.copy({3}), copy.copy((view.top, "a"))
