"""What must not compile. Each obstacle is in the first line of its function."""

import functools
import random
import re
from fractions import Fraction

import numpy as np

CURES = {}
SEEN, FIXED = [], np.zeros(52)
FIXED.flags.writeable = False


def _cure(words):
    def note(function):
        CURES[function] = words
        return function

    return note


@_cure("change a copy")
def changing_a_read_only_array(view):
    FIXED[view.top.index] += 1


@_cure("keep state in Me")
def changing_a_library(view):
    np.pi = 3


@_cure("keep a copy")
def keeping_the_view_in_a_global(view):
    SEEN.append(view)


class _Plain:
    def method(self):
        return 1


@_cure("give it a value in the class body")
def adding_to_a_class(view):
    _Plain.count = 1


@_cure("keep the function in Me")
def replacing_a_method(view):
    _Plain.method = lambda self: 2


@_cure("build it from random()")
def a_rare_distribution(view):
    return np.random.zipf(2)


@_cure("build it from random()")
def the_systems_entropy(view):
    return random.SystemRandom().random()


@_cure("`if DEBUG:`")
def printing(view):
    print(view.hand)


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
