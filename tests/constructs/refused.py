"""What must not compile. Each obstacle is in the first line of its function."""

import copy
import functools
import logging
import operator
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

import rummysim
from rummysim import bot
from rummysim.bot_api.view import as_view
from rummysim.engine.steps import unseen_by_mover
from rummysim.jit.compiler.runtime import sequences
from rummysim.jit.compiler.runtime.primitives import new_buffer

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
def stopping_in_the_debugger(view):
    breakpoint()


@_cure("only to be printed")
def a_format_with_a_width(view):
    return len("%5d" % view.turn)


@_cure("only to be printed")
def the_text_of_a_float_as_a_key(view):
    return {f"{view.random()}": 1}


@_cure("only to be printed")
def comparing_with_a_format(view):
    return str(view.top) == f"{view.turn:2}"


class _Loud:
    def __str__(self):
        return str(random.random())

    def __deepcopy__(self, memo):
        return self


@_cure("apply str() to it first")
def logging_what_has_its_own_text(view):
    logging.debug("%s", _Loud())


@_cure("build a new one")
def a_copy_of_its_own(view):
    return copy.deepcopy(_Loud())


@_cure("build a new one")
def a_copy_of_a_world(view):
    return copy.copy(bot.imagine(view, 1))


@_cure("write that step yourself")
def a_function_of_a_library(view):
    return re.findall("A.", str(view.hand))


@_cure("write that step yourself")
def a_class_of_a_library(view):
    return Fraction(view.turn, 3) > 1


@_cure("keep them in a list or a dictionary")
def the_order_of_a_set_of_objects(view):
    return list({_Plain() for card in view.hand})


@_cure("use ==")
def the_identity_of_numbers(view):
    return view.turn / 2 is view.random()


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


HIDDEN, _cached = defaultdict(as_view), functools.cache(as_view)


class _Operator:
    __neg__ = as_view


@dataclass
class _Factory:
    made: object = field(default_factory=as_view)


class _Forged:
    _stands_for, _state, _mask = list, 8, -1


@_cure("is not part of the bot API")
def playing_on_the_real_game(view):
    bot.World.finish(view)


@_cure("is not part of the bot API")
def a_method_of_the_type_of_a_world(view):
    type(bot.imagine(view, 1)).discard(view, view.top)


@_cure("is not part of the bot API")
def the_hands_before_the_end(view):
    return bot.HandEnd.hands.fget(view)


@_cure("is not part of the bot API")
def a_method_of_the_type_of_a_list(view):
    return type(view.discards)._at(view.discards, 99)


@_cure("is not part of the bot API")
def the_class_of_a_list(view):
    return [].__class__(5)


@_cure("is not part of the bot API")
def a_lists_constructor(view):
    [1].__init__(0)


@_cure("is not part of the bot API")
def a_lists_constructor_from_its_class(view):
    return list(map(list.__init__, [[1]], [0]))


@_cure("is not part of the bot API")
def a_private_name_by_getattr(view):
    return getattr([1], "_items")[99]


@_cure("is not part of the bot API")
def a_private_name_by_attrgetter(view):
    return operator.attrgetter("_state")(view)


@_cure("is not part of the bot API")
def a_private_name_of_a_library(view):
    return random._inst


@_cure("is not part of the bot API")
def a_private_name_of_a_generator(view):
    return random.Random(1)._words[999]


@_cure("does not know")
def a_primitive(view):
    return new_buffer(1, int)[999]


@_cure("is not part of the bot API")
def a_class_of_the_runtime(view):
    return sequences.Tuple([1], 999)


@_cure("is not part of the bot API")
def a_function_of_the_engine(view):
    return unseen_by_mover(view)


@_cure("is not part of the bot API")
def a_function_of_the_engine_passed_on(view):
    return list(map(as_view, [8]))


@_cure("is not part of the bot API")
def a_module_of_the_engine(view):
    return rummysim.bot_api.view.as_view(8)


@_cure("is not part of the bot API")
def a_function_of_the_engine_in_a_table(view):
    return HIDDEN[8]


@_cure("is not part of the bot API")
def a_function_of_the_engine_as_an_operator(view):
    return -_Operator()


@_cure("is not part of the bot API")
def a_function_of_the_engine_as_a_factory(view):
    return _Factory()


@_cure("is not part of the bot API")
def a_function_of_the_engine_in_a_cache(view):
    return _cached(8)


@_cure("make it a plain class")
def a_forged_view(view):
    return bot.deadwood(_Forged(), view.hand)


@_cure("make it a plain class")
def forged_cards(view):
    return bot.deadwood(view, _Forged)


@_cure("write that step yourself")
def constructing_the_type_of_a_view(view):
    return next(map(type, [view]))(8)


if hasattr(functools, "Placeholder"):
    _halved = functools.partial(divmod, functools.Placeholder, 2)

    @_cure("use a lambda")
    def a_placeholder(view):
        return _halved(view.turn)


STEPS = [abs, as_view]


@_cure("is not part of the bot API")
def a_function_of_the_engine_in_a_list(view):
    return [STEPS[1](8)]


@functools.cache
def _noise(turn):
    return random.random()


def a_cache_of_random_numbers(view):
    return _noise(view.turn)


NAMES = globals()


@_cure("name each variable")
def the_globals_as_a_dictionary(view):
    return NAMES["SEEN"]
