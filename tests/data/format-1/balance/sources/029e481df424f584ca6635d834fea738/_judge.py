"""Lists the options of a decision, and rates each with a small neural network that sees it and the situation."""

from pathlib import Path
from typing import Any

import numpy as np

from rummysim.bot import (
    BEST,
    GO_OUT,
    PILE,
    STOCK,
    Card,
    Cards,
    Move,
    View,
    best_of,
    can_go_out,
    deadwood,
    loose,
    melded,
    param,
    same_rank,
)

from ._cards import spare_cards
from ._features import (
    KEPT,
    OPTION,
    SITUATION,
    Inputs,
    describe_kept,
    describe_laid,
    describe_situation,
    describe_spare,
    describe_thrown,
)
from ._knocks import wins_the_game
from ._network import NARROW, WIDE, Network
from ._reading import Reading
from ._sloppy import ABOUT, blur

# Each of the first three has a network. To lay in Basic Rummy and to knock in gin share theirs.
DRAW, DISCARD, COMMIT, SHOW = range(4)
MOST_OPTIONS = 14
_HOTTEST = 12.0


def empty_layers() -> tuple[Any, Any, Any]:
    first, second = np.zeros((3, SITUATION + OPTION, WIDE), np.float32), np.zeros((3, WIDE + 1, NARROW), np.float32)
    return first, second, np.zeros((3, NARROW), np.float32)


def load_layers(path: Path) -> tuple[Any, Any, Any]:
    with np.load(path) as stored:
        return stored["first"], stored["second"], stored["last"]


class Options:
    """Those of one kind of decision."""

    def __init__(self, kind: int) -> None:
        self.kind, self.count = kind, 0
        self.finish = -1  # The one that goes out, goes gin, wins the game by a knock or takes a joker, if there is one.
        self.cards = [Cards()] * MOST_OPTIONS  # What each takes, throws or lays.
        self.inputs = Inputs(MOST_OPTIONS * OPTION)
        self.ratings = np.zeros(MOST_OPTIONS)

    def clear(self) -> None:
        self.count, self.finish, self.inputs.filled = 0, -1, 0

    def add(self, cards: Cards, finishes: bool, acts: bool = False) -> None:
        """Closes the option whose inputs have just been put."""
        if acts:
            while self.inputs.filled % OPTION < OPTION - 1:
                self.inputs.put(0.0)
            self.inputs.put(1.0)
        self.inputs.pad(OPTION)
        self.cards[self.count], self.finish = cards, self.count if finishes else self.finish
        self.count += 1

    def best(self) -> int:
        """It never lets the end of a hand go by."""
        if self.finish >= 0:
            return self.finish
        return max(range(self.count), key=lambda option: self.ratings[option])


class Judge:
    """A subclass gives the weights. It remembers nothing that its view does not show."""

    sloppiness: float = param(0.0, 0, 1, ABOUT, tuned=False)
    first: Any
    second: Any
    last: Any

    def __init__(self) -> None:
        self.seen, self.situation = Reading(), Inputs(SITUATION)
        self.draws, self.discards, self.commits, self.shows = (Options(kind) for kind in range(4))
        self.held_back = Cards()  # The hand whose discards were rated for a decision not to lay.
        self.network = Network()

    def rate(self, options: Options) -> None:
        kind, network = options.kind, self.network
        network.see_situation(self.first, kind, self.situation.values)
        for option in range(options.count):
            network.see_option(self.first, kind, options.inputs.values, option * OPTION)
            options.ratings[option] = network.rating(self.second, self.last, kind)

    def choose(self, view: View, options: Options) -> int:
        if options.finish >= 0:
            return options.finish
        return max(range(options.count), key=lambda n: options.ratings[n] + blur(view, self.sloppiness, _HOTTEST))

    def look(self, view: View, hand: Cards) -> None:
        self.seen.update(view)
        describe_situation(view, self.seen, hand, self.situation)

    def shortlist(self, view: View, hand: Cards, allowed: Cards) -> Cards:
        """The discards that break no meld. Near the end of a hand, a long meld may lose a card."""
        spare = len(spare_cards(view, hand))
        most = spare if spare <= 3 and not self.sloppiness else spare - 1
        found = Cards()
        for card in allowed - view.jokers:
            if card not in found and len(spare_cards(view, hand - card)) <= most:
                found |= card
        return found or allowed - view.jokers or allowed

    def should_knock(self, view: View, hand: Cards, thrown: Cards) -> bool:
        """More points are worth nothing once a knock wins the game, but the networks would often wait for them."""
        return not self.sloppiness and deadwood(view, hand - thrown) <= view.knock_limit and wins_the_game(view, thrown)

    def weigh_discards(self, view: View, hand: Cards, candidates: Cards) -> Options:
        options = self.discards
        options.clear()
        for card in candidates:
            kept, thrown = hand - card, Cards() | card
            describe_kept(view, self.seen, kept, thrown, options.inputs)
            describe_thrown(view, self.seen, kept, thrown, options.inputs)
            options.add(thrown, bool(view.rules.gin) and not loose(view, kept))
        if view.rules.gin and options.finish < 0:
            least = min(range(options.count), key=lambda n: deadwood(view, hand - options.cards[n]))
            options.finish = least if self.should_knock(view, hand, options.cards[least]) else -1
        self.rate(options)
        return options

    def weigh_draws(self, view: View) -> Options:
        """The hand as it is, and the hand with the top card less its best discard."""
        options, top, with_top = self.draws, Cards() | view.top, view.hand | view.top
        self.look(view, view.hand)
        allowed = with_top if view.rules.rediscard and view.rules.gin else view.hand
        discards = self.weigh_discards(view, with_top, self.shortlist(view, with_top, allowed))
        options.clear()
        describe_kept(view, self.seen, view.hand, Cards(), options.inputs)
        describe_thrown(view, self.seen, view.hand, Cards() if view.may_draw_stock else top, options.inputs)
        options.add(Cards(), False)
        options.inputs.repeat(discards.inputs, discards.best() * OPTION, OPTION - 2)
        options.inputs.put(view.top not in spare_cards(view, with_top))
        is_sure = discards.finish >= 0 if view.rules.gin else can_go_out(view, with_top) or view.top in view.jokers
        options.add(top, is_sure, acts=True)
        self.rate(options)
        return options

    def add_lay(self, view: View, laid: Cards) -> None:
        """To lay the whole hand stands for going out, with or without a discard."""
        options, laid = self.commits, view.hand if len(view.hand - laid) <= 1 else laid
        for option in range(options.count):
            if options.cards[option] == laid:
                return
        options.inputs.repeat(self.discards.inputs, self.discards.best() * OPTION, KEPT)
        describe_laid(view, self.seen, laid, options.inputs)
        options.add(laid, laid == view.hand)

    def weigh_lays(self, view: View) -> Options:
        """Nothing, everything, only lay-offs, all but new runs, or all but lay-offs."""
        self.look(view, view.hand)
        self.weigh_discards(view, view.hand, self.shortlist(view, view.hand, view.allowed))
        self.commits.clear()
        self.add_lay(view, Cards())
        if can_go_out(view, view.hand):
            self.add_lay(view, view.hand)
        everything, sets = melded(view, view.hand), Cards()
        for card in everything:
            if len(same_rank(card) & everything) >= 3:
                sets |= card
        layoffs = everything & view.layoffs
        # Under must_discard the toolkit keeps a card back from whatever it is given, so it gets one to keep.
        kept = Cards() | (view.hand - everything).highest if view.rules.must_discard else Cards()
        for cards in (everything, layoffs, (sets | layoffs) & everything, everything - layoffs):
            self.add_lay(view, melded(view, cards | kept))
        self.rate(self.commits)
        return self.commits

    def weigh_knock(self, view: View) -> Options:
        """To play on, and to knock."""
        options, thrown = self.commits, Cards() if len(view.hand) > view.rules.hand_size else Cards() | view.top
        self.look(view, view.hand)
        options.clear()
        describe_kept(view, self.seen, view.hand, thrown, options.inputs)
        describe_thrown(view, self.seen, view.hand, thrown, options.inputs)
        options.add(Cards(), False)
        options.inputs.repeat(options.inputs, 0, KEPT)
        options.add(view.hand, not loose(view, view.hand) or self.should_knock(view, view.hand, Cards()), acts=True)
        self.rate(options)
        return options

    def weigh_show(self, view: View, left: Cards) -> Options:
        """There is nothing to choose in a showdown, but there is still a chance to win."""
        self.look(view, view.hand)
        self.shows.clear()
        describe_spare(view, left, self.shows.inputs)
        self.shows.add(left, False)
        return self.shows

    def discards_worth_a_thought(self, view: View) -> Cards:
        return self.shortlist(view, view.hand, view.allowed)


def draw(view: View, me: Judge) -> Move:
    me.held_back = Cards()
    return PILE if me.choose(view, me.weigh_draws(view)) else STOCK


def lay(view: View, me: Judge) -> Move:
    laid = me.commits.cards[me.choose(view, me.weigh_lays(view))]
    me.held_back = Cards() if laid else view.hand
    return GO_OUT if laid == view.hand else best_of(laid)


def discard(view: View, me: Judge) -> Card:
    candidates = me.discards_worth_a_thought(view)
    if me.held_back != view.hand or len(candidates) != me.discards.count:
        me.look(view, view.hand)
        me.weigh_discards(view, view.hand, candidates)
    me.held_back = Cards()
    return me.discards.cards[me.choose(view, me.discards)].highest


def knock(view: View, me: Judge) -> bool:
    return me.choose(view, me.weigh_knock(view)) == 1


def show(view: View, me: Judge) -> Move:
    me.choose(view, me.weigh_show(view, loose(view, view.hand)))
    return BEST
