#!/usr/bin/env python3
# Scripter: lay melds by hand, longest first; remember recent discards and follow their ranks.
from collections import deque, namedtuple

from rummysim.bot import NOTHING, PILE, STOCK, Card, fits, layable, layoff, meld, melds_in

ORDER = "A23456789TJQK"
Row = namedtuple("Row", "score name")


class Me:
    def __init__(self):
        self.recent = deque(maxlen=4)


def draw(view, me):
    me.recent.append(str(view.top)[0])
    return PILE if view.top in layable(view, view.hand | view.top) else STOCK


def lay(view, me):
    found = sorted(melds_in(view, view.hand), key=len)
    if found and view.may_meld:
        return meld(found.pop())
    if view.may_lay_off:
        for n, _ in enumerate(view.table):
            card = next((c for c in view.hand if fits(view, c, n)), None)
            if card:
                return layoff(card, n)
    return NOTHING


def discard(view, me):
    names = str(view.hand).split()
    by_rank = {}
    for r, s in names:
        by_rank.setdefault(r, set()).add(s)
    rows = []
    for name in str(view.allowed).split():
        r, s = name
        i = ORDER.index(r)
        score = i - 8 * (len(by_rank[r]) - 1)
        score -= 8 * sum("%s%s" % (x, s) in names for x in ORDER[max(0, i - 1) : i + 2] if x != r)
        if r in me.recent:
            score += 3
        rows.append(Row(score, name))
    return Card(sorted(rows)[-1].name)
