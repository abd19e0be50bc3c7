"""The champion as `advise` and `review` ask it: it plays its move, and writes down what it thinks of each option."""

import numpy as np

from rummysim.bot import ALL_CARDS, BEST, GO_OUT, PILE, STOCK, Card, Cards, Move, View, best_of, loose

from ._features import OPTION, SITUATION
from ._judge import MOST_OPTIONS, Judge, Options, empty_layers

GAMES = ["basic", "gin"]
# Sets of cards go in and out as numbers with a bit for each `card.index`.
ASKED, KIND, COUNT, FAVOURITE = range(4)
USUAL = -1  # In place of the cards that are asked about. Each decision puts it back.


class Me(Judge):
    first, second, last = empty_layers()
    numbers = np.full(4, USUAL)
    cards = np.zeros(MOST_OPTIONS, np.int64)
    ratings = np.zeros(MOST_OPTIONS)
    inputs = np.zeros(SITUATION + OPTION, np.float32)  # Of the option asked about, or else of its favourite.

    def asked(self, usual: Cards) -> Cards:
        bits = int(self.numbers[ASKED])
        return usual if bits == USUAL else Cards(card for card in ALL_CARDS if bits >> card.index & 1)

    def write(self, options: Options, favourite: int) -> Cards:
        """Returns the cards of its favourite."""
        asked, described = self.asked(options.cards[favourite]), favourite
        self.numbers[KIND], self.numbers[COUNT], self.numbers[FAVOURITE] = options.kind, options.count, favourite
        self.numbers[ASKED] = USUAL
        for option in range(options.count):
            self.cards[option] = sum(1 << card.index for card in options.cards[option])
            self.ratings[option] = options.ratings[option]
            described = option if options.cards[option] == asked else described
        for place in range(SITUATION):
            self.inputs[place] = self.situation.values[place]
        for place in range(OPTION):
            self.inputs[SITUATION + place] = options.inputs.values[OPTION * described + place]
        return options.cards[favourite]


def draw(view: View, me: Me) -> Move:
    return PILE if me.write(me.weigh_draws(view), me.draws.best()) else STOCK


def lay(view: View, me: Me) -> Move:
    favourite = me.weigh_lays(view).best()
    me.add_lay(view, me.asked(Cards()))
    me.rate(me.commits)
    laid = me.write(me.commits, favourite)
    return GO_OUT if laid == view.hand else best_of(laid)


def discard(view: View, me: Me) -> Card:
    me.look(view, view.hand)
    own = me.shortlist(view, view.hand, view.allowed)
    options = me.weigh_discards(view, view.hand, own)
    thrown = options.cards[options.best()]
    if own != view.allowed:
        me.weigh_discards(view, view.hand, view.allowed)
    return me.write(options, options.cards.index(thrown)).highest


def knock(view: View, me: Me) -> bool:
    return bool(me.write(me.weigh_knock(view), me.commits.best()))


def show(view: View, me: Me) -> Move:
    me.write(me.weigh_show(view, me.asked(loose(view, view.hand))), 0)
    return BEST
