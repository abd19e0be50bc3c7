"""The champion as `advise` and `review` ask it: it plays its move, and writes down what it thinks of each option."""

import numpy as np

from rummysim.bot import BEST, GO_OUT, PILE, STOCK, Card, Cards, Move, View, best_of, loose

from ._features import OPTION, SITUATION
from ._judge import MOST_OPTIONS, Judge, Options, empty_layers

GAMES = ["basic", "gin"]
# A set of cards goes in and out as a row of counts, by `card.index`.
IS_ASKED, KIND, COUNT, FAVOURITE = range(4)


class Me(Judge):
    first, second, last = empty_layers()
    numbers = np.zeros(4, np.int64)
    wanted = np.zeros(53, np.int8)  # The cards that are asked about, if IS_ASKED is set. Each decision clears that.
    cards = np.zeros((MOST_OPTIONS, 53), np.int8)
    ratings = np.zeros(MOST_OPTIONS)
    inputs = np.zeros(SITUATION + OPTION, np.float32)  # Of the option asked about, or else of its favourite.

    def asked(self, view: View, usual: Cards) -> Cards:
        if not self.numbers[IS_ASKED]:
            return usual
        found = Cards()
        for card in view.deck:
            if self.wanted[card.index]:
                found |= card
                self.wanted[card.index] -= 1
        self.numbers[IS_ASKED] = 0
        return found

    def write(self, view: View, options: Options, favourite: int, about: Cards | None = None) -> Cards:
        """Returns the cards of its favourite."""
        asked, described = self.asked(view, options.cards[favourite]) if about is None else about, favourite
        self.numbers[KIND], self.numbers[COUNT], self.numbers[FAVOURITE] = options.kind, options.count, favourite
        for option in range(options.count):
            self.cards[option] = 0
            for card in options.cards[option]:
                self.cards[option, card.index] += 1
            self.ratings[option] = options.ratings[option]
            described = option if options.cards[option] == asked else described
        for place in range(SITUATION):
            self.inputs[place] = self.situation.values[place]
        for place in range(OPTION):
            self.inputs[SITUATION + place] = options.inputs.values[OPTION * described + place]
        return options.cards[favourite]


def draw(view: View, me: Me) -> Move:
    return PILE if me.write(view, me.weigh_draws(view), me.draws.best()) else STOCK


def lay(view: View, me: Me) -> Move:
    favourite = me.weigh_lays(view).best()
    about = me.asked(view, me.commits.cards[favourite])
    me.add_lay(view, about)
    me.rate(me.commits)
    laid = me.write(view, me.commits, favourite, about)
    return GO_OUT if laid == view.hand else best_of(laid)


def discard(view: View, me: Me) -> Card:
    me.look(view, view.hand)
    own = me.shortlist(view, view.hand, view.allowed)
    options = me.weigh_discards(view, view.hand, own)
    thrown = options.cards[options.best()]
    if own != view.allowed:
        me.weigh_discards(view, view.hand, view.allowed)
    return me.write(view, options, options.cards.index(thrown)).highest


def knock(view: View, me: Me) -> bool:
    return bool(me.write(view, me.weigh_knock(view), me.commits.best()))


def show(view: View, me: Me) -> Move:
    me.write(view, me.weigh_show(view, me.asked(view, loose(view, view.hand))), 0)
    return BEST
