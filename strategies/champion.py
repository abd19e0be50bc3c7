"""Rates every draw, lay-down and discard with small neural networks that it learned by playing.

Each network sees the situation and one option, and the option with the highest rating is played.
`python -m training.champion` makes the weights.
"""

from pathlib import Path
from typing import Any

import numpy as np

from rummysim.bot import GO_OUT, PILE, STOCK, Card, Cards, Move, View, best_of, can_go_out, loose, melded, same_rank

from ._features import OPTION, SITUATION, describe_hand, describe_lay, describe_situation

DRAW, LAY, DISCARD = 0, 1, 2
WIDE, NARROW = 64, 32  # The units of the two hidden layers.
MOST_OPTIONS = 14

with np.load(Path(__file__).with_name("champion.npz")) as stored:
    NETWORKS = (stored["first"], stored["second"], stored["last"])


class Me:
    """Scratch space for one decision. The champion remembers nothing that its view does not show."""

    count = 0
    situation = np.zeros(SITUATION, np.float32)
    options = np.zeros((MOST_OPTIONS, OPTION), np.float32)
    ratings = np.zeros(MOST_OPTIONS, np.float32)
    context = np.zeros(WIDE, np.float32)
    wide = np.zeros(WIDE, np.float32)
    narrow = np.zeros(NARROW, np.float32)


def rate_options(me: Me, networks: Any, kind: int) -> None:
    """Plain loops over 32-bit numbers: they vectorise, and give the same bits on every machine."""
    first, second, last = networks
    zero = np.float32(0)
    for unit in range(WIDE):
        me.context[unit] = zero
    for source in range(SITUATION):
        signal = me.situation[source]
        for unit in range(WIDE):
            me.context[unit] += signal * first[kind, source, unit]
    for option in range(me.count):
        for unit in range(WIDE):
            me.wide[unit] = me.context[unit]
        for source in range(OPTION):
            signal = me.options[option, source]
            for unit in range(WIDE):
                me.wide[unit] += signal * first[kind, SITUATION + source, unit]
        for unit in range(NARROW):
            me.narrow[unit] = second[kind, WIDE, unit]
        for source in range(WIDE):
            signal = max(me.wide[source], zero)
            for unit in range(NARROW):
                me.narrow[unit] += signal * second[kind, source, unit]
        me.ratings[option] = zero
        for unit in range(NARROW):
            me.ratings[option] += max(me.narrow[unit], zero) * last[kind, unit]


def favourite(me: Me) -> int:
    return max(range(me.count), key=lambda option: me.ratings[option])


def nth(cards: Cards, number: int) -> Card:
    return next(card for place, card in enumerate(cards) if place == number)


def weigh_discards(view: View, me: Me, networks: Any, hand: Cards, allowed: Cards) -> Cards:
    """Rates the discards worth a thought, and returns them. Close to going out, it may break a meld."""
    spare = loose(view, hand)
    candidates = spare & allowed if len(spare & allowed) > 3 else allowed
    describe_situation(view, hand, me.situation)
    me.count = 0
    for card in candidates:
        describe_hand(view, hand - card, Cards() | card, me.options[me.count])
        me.count += 1
    rate_options(me, networks, DISCARD)
    return candidates


def weigh_draws(view: View, me: Me, networks: Any) -> None:
    """Option 0 is the hand as it is; option 1 the hand with the top card, less its best discard."""
    weigh_discards(view, me, networks, view.hand | view.top, view.hand)
    best = favourite(me)
    for source in range(OPTION):
        me.options[1, source] = me.options[best, source]
    describe_hand(view, view.hand, Cards(), me.options[0])
    describe_situation(view, view.hand, me.situation)
    me.count = 2
    rate_options(me, networks, DRAW)


def lay_choice(view: View, option: int) -> Cards:
    """Nothing, everything, only lay-offs, all but new runs, or all but lay-offs."""
    everything = melded(view, view.hand)
    sets = Cards(card for card in everything if len(same_rank(card) & everything) >= 3)
    return melded(
        view,
        (Cards(), everything, everything & view.layoffs, sets | everything & view.layoffs, everything - view.layoffs)[
            option
        ],
    )


def weigh_lays(view: View, me: Me, networks: Any) -> None:
    describe_situation(view, view.hand, me.situation)
    me.count = 5
    for option in range(me.count):
        describe_lay(view, lay_choice(view, option), me.options[option])
    rate_options(me, networks, LAY)


def draw(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand | view.top):
        return PILE
    weigh_draws(view, me, NETWORKS)
    return PILE if favourite(me) else STOCK


def lay(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand):
        return GO_OUT
    weigh_lays(view, me, NETWORKS)
    return best_of(lay_choice(view, favourite(me)))


def discard(view: View, me: Me) -> Card:
    candidates = weigh_discards(view, me, NETWORKS, view.hand, view.allowed)
    return nth(candidates, favourite(me))
