# HW3 rummy bot
# idea: get rid of big cards asap so if i lose i dont lose by much
import random

from rummysim.bot import *


def draw(view):
    top = view.top
    if top in layable(view, view.hand | top):
        return PILE
    if top.rank <= 2 and random.random() < 0.5:  # small cards are basically free
        return PILE
    return STOCK


def lay(view):
    return BEST


def discard(view):
    biggest = 0
    choices = []
    for c in view.allowed:
        if c.points > biggest:
            biggest = c.points
            choices = [c]
        elif c.points == biggest:
            choices.append(c)
    # print(choices)
    return random.choice(choices)
