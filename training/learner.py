"""The champion as a learner: its weights are memory, it explores, and it writes every decision down."""

import math

import numpy as np

from rummysim.bot import GO_OUT, PILE, STOCK, Card, Move, View, best_of, can_go_out
from rummysim.bundled import champion
from rummysim.bundled._features import OPTION, SITUATION
from rummysim.bundled.champion import DISCARD, DRAW, LAY, NARROW, WIDE

MOST_DECISIONS = 120_000
MOST_ROWS = 5 * MOST_DECISIONS
KIND, SEAT, OPTIONS, CHOSEN = range(4)


class Me(champion.Me):  # type: ignore[misc]
    first = np.zeros((3, SITUATION + OPTION, WIDE), np.float32)
    second = np.zeros((3, WIDE + 1, NARROW), np.float32)
    last = np.zeros((3, NARROW), np.float32)
    decided = 0
    written = 0
    decisions = np.zeros((MOST_DECISIONS, 4), np.int64)
    situations = np.zeros((MOST_DECISIONS, SITUATION), np.float32)
    rows = np.zeros((MOST_ROWS, OPTION), np.float32)


def explore(view: View, me: Me, kind: int) -> int:
    """Picks an option with a chance that follows the softmax of the ratings: the Gumbel-max trick."""
    chosen = max(
        range(me.count), key=lambda option: float(me.ratings[option]) - math.log(-math.log(view.random() + 1e-300))
    )
    me.decisions[me.decided, KIND], me.decisions[me.decided, SEAT] = kind, view.seat
    me.decisions[me.decided, OPTIONS], me.decisions[me.decided, CHOSEN] = me.count, chosen
    for source in range(SITUATION):
        me.situations[me.decided, source] = me.situation[source]
    for option in range(me.count):
        for source in range(OPTION):
            me.rows[me.written + option, source] = me.options[option, source]
    me.decided += 1
    me.written += me.count
    return chosen


def draw(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand | view.top):
        return PILE
    champion.weigh_draws(view, me, (me.first, me.second, me.last))
    return PILE if explore(view, me, DRAW) else STOCK


def lay(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand):
        return GO_OUT
    champion.weigh_lays(view, me, (me.first, me.second, me.last))
    return best_of(champion.lay_choice(view, explore(view, me, LAY)))


def discard(view: View, me: Me) -> Card:
    candidates = champion.weigh_discards(view, me, (me.first, me.second, me.last), view.hand, view.allowed)
    card: Card = champion.nth(candidates, explore(view, me, DISCARD))
    return card
