# multi armed bandit - every hand pick a play style with thompson sampling
import random

import numpy

import rummysim.bot as rb
from rummysim.bot import BEST, GO_OUT, PILE, STOCK

# how often a card of each rank ended up melded (I tallied 40 hands in a spreadsheet)
MELD_RATE = [0.21, 0.27, 0.33, 0.35, 0.36, 0.38, 0.40, 0.37, 0.34, 0.30, 0.27, 0.22, 0.17]

styles = {
    "lowball": lambda view, c: c.points,
    "middle": lambda view, c: -MELD_RATE[c.rank - 1],
    "outs": lambda view, c: len(rb.outs(view, view.hand - c) & view.unseen),
}


class Me:
    wins = {"lowball": 1, "middle": 1, "outs": 3}
    losses = {"lowball": 1, "middle": 1, "outs": 1}
    current = None
    hold = False


def choose_style(me):
    samples = {}
    for name in styles:
        samples[name] = numpy.random.beta(me.wins[name], me.losses[name])
    me.current = sorted(samples.items(), key=lambda kv: kv[1])[-1][0]
    me.hold = random.randrange(10) == 0
    print("using style {} (hold={})".format(me.current, me.hold))


def draw(view, me):
    if me.current == None:
        choose_style(me)
    if view.top in rb.melded(view, view.hand | view.top):
        return PILE
    return STOCK


def lay(view, me):
    if me.hold and view.turn < 10:
        return GO_OUT
    return BEST


def discard(view, me):
    options = [c for c in view.allowed if c in rb.loose(view, view.hand)]
    if not options:
        options = list(view.allowed)
    vals = [styles[me.current](view, c) for c in options]
    ties = [options[i] for i in range(len(options)) if vals[i] == max(vals)]
    return random.choice(ties)


def hand_ended(view, me):
    if me.current is None:
        return
    if view.winner == view.seat:
        me.wins[me.current] += 1
    else:
        me.losses[me.current] += 1
    me.current = None
