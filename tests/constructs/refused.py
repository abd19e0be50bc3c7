"""What must not compile. Each obstacle is in the first line of its function."""

import functools
import random
import re
from collections import defaultdict
from fractions import Fraction

import numpy as np

CURES = {}
SEEN, TABLE, COUNTS = [], defaultdict(int), np.zeros(52)


def _cure(words):
    def note(function):
        CURES[function] = words
        return function

    return note


@_cure("keep state in Me")
def changing_a_global_list(view):
    SEEN.append(view.top)


@_cure("keep state in Me")
def changing_a_global_array(view):
    COUNTS[view.top.index] += 1


@_cure("keep state in Me")
def reading_a_global_defaultdict(view):
    return TABLE[view.turn]


@_cure("keep state in Me")
def changing_a_default(view, seen=[]):
    seen.append(1)


@_cure("use view.random()")
def unseeded_random_numbers(view):
    return random.random()


@_cure("use view.random()")
def numpys_random_numbers(view):
    return np.random.rand()


@_cure("`if DEBUG:`")
def printing(view):
    print(view.hand)


@_cure("view.random_below(len(items))")
def an_unseeded_choice(view):
    return random.choice([1, 2])


@_cure("use an f-string")
def a_format_with_a_width(view):
    return "%5d" % view.turn


@_cure("write that step yourself")
def a_function_of_a_library(view):
    return re.findall("A.", str(view.hand))


@_cure("write that step yourself")
def a_class_of_a_library(view):
    return Fraction(view.turn, 3) > 1


@_cure("keep them in a list or a dictionary")
def the_order_of_a_set_of_strings(view):
    return list({str(card) for card in view.hand})


@_cure("use ==")
def the_identity_of_numbers(view):
    return view.turn * 100 is view.stock


@_cure("is not part of the bot API")
def hidden_cards(view):
    return view._state.stock[51]


@_cure("make lists of the others")
def two_generators_in_step(view):
    return list(zip((view.random() for _ in view.hand), (view.random() for _ in view.hand)))


@functools.cache
def _by_view(view):
    return view.turn


@_cure("take the cache off")
def a_cache_with_the_view_in_its_key(view):
    return _by_view(view)
