"""The champion as `advise` and `review` ask it: it plays no move, but writes down what it thinks of each option."""

import numpy as np

from rummysim.bot import ALL_CARDS, BEST, STOCK, Card, Cards, Move, View, loose

from ._features import OPTION, SITUATION
from ._judge import MOST_OPTIONS, Judge, Options, empty_layers

GAMES = ["basic", "gin"]
# Sets of cards go in and out as numbers with a bit for each `card.index`.
ASKED, KIND, COUNT, FAVOURITE = range(4)
USUAL = -1  # In place of the cards that are asked about.


class Me(Judge):
    first, second, last = empty_layers()
    numbers = np.zeros(4, np.int64)
    cards = np.zeros(MOST_OPTIONS, np.int64)
    ratings = np.zeros(MOST_OPTIONS)
    # Of the discard or showing asked about, or else of its favourite.
    inputs = np.zeros(SITUATION + OPTION, np.float32)

    def asked(self, usual: Cards) -> Cards:
        bits = int(self.numbers[ASKED])
        return usual if bits == USUAL else Cards(card for card in ALL_CARDS if bits >> card.index & 1)

    def write(self, options: Options, favourite: int, described: int = -1) -> None:
        self.numbers[KIND], self.numbers[COUNT], self.numbers[FAVOURITE] = options.kind, options.count, favourite
        for option in range(options.count):
            self.cards[option] = sum(1 << card.index for card in options.cards[option])
            self.ratings[option] = options.ratings[option]
        for place in range(SITUATION):
            self.inputs[place] = self.situation.values[place]
        start = OPTION * (favourite if described < 0 else described)
        for place in range(OPTION):
            self.inputs[SITUATION + place] = options.inputs.values[start + place]


def draw(view: View, me: Me) -> Move:
    me.write(me.weigh_draws(view), me.draws.best())
    return STOCK


def lay(view: View, me: Me) -> Move:
    favourite = me.weigh_lays(view).best()
    me.add_lay(view, me.asked(Cards()))
    me.rate(me.commits)
    me.write(me.commits, favourite)
    return BEST


def discard(view: View, me: Me) -> Card:
    me.look(view, view.hand)
    own = me.shortlist(view, view.hand, view.allowed)
    options = me.weigh_discards(view, view.hand, own | me.asked(view.allowed))
    listed = [option for option in range(options.count) if options.cards[option] <= own]
    favourite = options.finish if options.finish >= 0 else max(listed, key=lambda n: options.ratings[n])
    card = me.asked(Cards())
    asked = [option for option in range(options.count) if options.cards[option] == card]
    me.write(options, favourite, asked[0] if asked else -1)
    return view.allowed.highest


def knock(view: View, me: Me) -> bool:
    me.write(me.weigh_knock(view), me.commits.best())
    return True


def show(view: View, me: Me) -> Move:
    me.write(me.weigh_show(view, me.asked(loose(view, view.hand))), 0)
    return BEST
