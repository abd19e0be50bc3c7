"""Holds its melds back until an opponent gets close, and discards by a weighted score."""

from rummysim.bot import (
    BEST,
    GO_OUT,
    NOTHING,
    PILE,
    STOCK,
    Card,
    Cards,
    Move,
    View,
    can_go_out,
    layable,
    outs,
    param,
    points,
)

from ._cards import opponents, spare_cards, to_throw
from ._sloppy import ABOUT, blur, leans_to

# In points: the blur at its most, and what it is worth to take a card that it can lay, and to hold its melds back.
_HOTTEST, _A_MELD, _A_RUMMY = 24, 16, 1


class Me:
    speculation: int = param(3, 1, 9, "Takes a discard that it cannot lay if that adds this many live outs")
    alarm: int = param(3, 0, 10, "Lays its melds once an opponent holds this few cards")
    patience: int = param(20, 0, 40, "Lays its melds after this many turns of its own")
    risk: int = param(90, 0, 100, "Lays its melds once they are worth this many points")
    endgame: int = param(0, 0, 10, "Lays its melds once it has this few loose cards")
    outs: float = param(3.09, 0, 10, "Worth, in points, of each live card that would meld with a discard")
    points: float = param(0.76, -1, 2, "How much it wants to be rid of each point")
    urgency: float = param(1.81, -1, 3, "What is added to that once it would lay")
    sloppiness: float = param(0.0, 0, 1, ABOUT, tuned=False)


def fewest_cards(view: View) -> int:
    """The smallest of the opponents' hands."""
    return min(view.hand_sizes[seat] for seat in opponents(view))


def turns_left(view: View) -> int:
    """Its own after this one, until a stalemate, if everyone draws from the stock."""
    turns = view.rules.max_turns - view.turn - 1
    return (min(turns, view.stock) if view.restocks >= view.rules.max_restocks else turns) // view.players


def counts_points(view: View) -> bool:
    """Whether the lowest hand will soon score, so that points matter more than going out."""
    return bool(view.rules.stalemate_to_lowest) and turns_left(view) < 3 + len(spare_cards(view, view.hand))


def must_lay(view: View) -> bool:
    """Whether the house rules make it useless to hold melds back."""
    return bool(view.rules.one_meld_per_turn or (view.rules.stalemate_to_lowest and turns_left(view) < 2))


def lowers_points(view: View) -> bool:
    """Whether the top card would save more points than an average one from the stock."""
    dearest = 0
    for card in spare_cards(view, view.hand):
        dearest = max(dearest, points(view, card))
    return points(view, view.top) <= min(dearest - 3, 4)


def in_a_hurry(view: View, me: Me) -> bool:
    return must_lay(view) or fewest_cards(view) <= me.alarm or view.turn >= me.patience * view.players


def live_outs(view: View, cards: Cards) -> int:
    return len(outs(view, cards) & view.unseen)


def worth_of_top(view: View, me: Me) -> float:
    """Beside a card from the stock."""
    if view.top in view.jokers:
        return float(_A_MELD)
    with_top = view.hand | view.top
    usable = layable(view, with_top)
    if view.top in usable:
        return -1.0 if view.top in spare_cards(view, with_top) else float(_A_MELD)
    if counts_points(view):
        return _A_MELD / (2 if lowers_points(view) else -2)
    spare = view.hand - usable
    return 8 * (live_outs(view, spare | view.top) - live_outs(view, spare) - me.speculation + 0.5)


def draw(view: View, me: Me) -> Move:
    if me.sloppiness and can_go_out(view, view.hand | view.top):
        return PILE
    return PILE if leans_to(view, me.sloppiness, _HOTTEST, worth_of_top(view, me)) else STOCK


def lay(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand):
        return GO_OUT
    usable = layable(view, view.hand)
    if usable.points >= me.risk or len(view.hand - usable) <= me.endgame or in_a_hurry(view, me):
        return BEST
    # One who has begun to lay goes on.
    holds_back = leans_to(view, me.sloppiness, _HOTTEST, _A_RUMMY) and (view.rummy_possible or not me.sloppiness)
    return NOTHING if holds_back else BEST


def discard(view: View, me: Me) -> Card:
    spare = spare_cards(view, view.hand)
    haste = me.points + me.urgency * in_a_hurry(view, me) + 4 * counts_points(view)

    def merit(card: Card) -> float:
        return (
            haste * points(view, card) + me.outs * live_outs(view, spare - card) + blur(view, me.sloppiness, _HOTTEST)
        )

    return max(to_throw(view, spare), key=merit)
