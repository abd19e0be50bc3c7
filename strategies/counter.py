"""Plays like heuristic, but reads the opponents' hands from what they took, passed and threw."""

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

from . import heuristic
from ._cards import drawable, let_go, near, opponents, spare_cards, to_throw


class Me:
    speculation: float = param(2.57, 0, 8, "Takes a discard that it cannot lay if that adds this many live outs")
    alarm: int = param(3, 0, 10, "Lays its melds once an opponent holds this few cards")
    patience: float = param(17.04, 0, 40, "Lays its melds after this many turns of its own")
    suspicion: float = param(3.42, 0, 8, "Each discard that an opponent has kept counts as this many turns")
    survival: float = param(10.25, 0, 40, "Its patience while its hand could lose the whole game")
    outs: float = param(4.42, 0, 10, "Worth, in points, of each live card that would meld with a discard")
    points: float = param(0.46, -1, 2, "How much it wants to be rid of each point, with two players")
    urgency: float = param(1.26, -1, 3, "What is added to that once it would lay")
    prospects: float = param(1.38, 0, 3, "Worth of each live card that would pair with a loose one")
    coveted: float = param(0.56, 0, 1, "How much less an out counts if an opponent collects its kind")
    spurned: float = param(0.02, 0, 1, "How much more an out counts if an opponent let its kind go")
    feeding: float = param(16.31, 0, 30, "Cost of a discard that the next player can surely lay")
    helping: float = param(5.44, 0, 15, "Cost of a discard that is near a card that the next player took")
    exposure: float = param(0.88, 0, 4, "Cost of each card that the next player might meld a discard with")


def live_outs(view: View, me: Me, cards: Cards) -> float:
    live = outs(view, cards) & drawable(view)
    coveted = live & near(view, view.known)
    spurned = live & near(view, let_go(view, (view.seat - 1) % view.players))
    return len(live) - me.coveted * len(coveted) + me.spurned * len(spurned)


def danger(view: View, me: Me, card: Card) -> float:
    """What it may cost to show this card to the next player."""
    taken = view.known_by[view.next_seat]
    possible = view.unseen - near(view, let_go(view, view.next_seat))
    cost = me.exposure * len(near(view, card) & possible) + me.helping * len(near(view, card) & taken)
    return cost + me.feeding * (card in view.layoffs | outs(view, taken))


def in_a_hurry(view: View, me: Me) -> bool:
    if heuristic.must_lay(view) or heuristic.fewest_cards(view) <= me.alarm:
        return True
    at_stake = points(view, view.hand) * view.rules.rummy_multiplier
    fatal = any(
        view.scores[view.seat if view.rules.penalty_scoring else seat] + at_stake >= view.rules.target
        and not view.has_laid[seat]
        for seat in opponents(view)
    )
    # At a fuller table a rummy pays more, and each opponent is less likely to be the one who goes out.
    elapsed = view.turn / view.players + me.suspicion * len(view.known) / (view.players - 1)
    return elapsed >= (me.survival if fatal else me.patience) * (view.players - 1)


def draw(view: View, me: Me) -> Move:
    with_top = view.hand | view.top
    spare = spare_cards(view, view.hand)
    if view.top in view.jokers:
        return PILE
    if view.top in layable(view, with_top):
        return PILE if len(spare_cards(view, with_top)) <= len(spare) else STOCK
    if heuristic.counts_points(view):
        return PILE if heuristic.lowers_points(view) else STOCK
    gain = live_outs(view, me, spare | view.top) - live_outs(view, me, spare)
    return PILE if gain > me.speculation else STOCK


def lay(view: View, me: Me) -> Move:
    if can_go_out(view, view.hand):
        return GO_OUT
    return BEST if in_a_hurry(view, me) else NOTHING


def discard(view: View, me: Me) -> Card:
    spare = spare_cards(view, view.hand)
    haste = me.points * (view.players == 2) + me.urgency * in_a_hurry(view, me) + 8 * heuristic.counts_points(view)

    def merit(card: Card) -> float:
        kept = me.outs * live_outs(view, me, spare - card)
        lost = me.prospects * len(near(view, card) & drawable(view))
        return haste * points(view, card) + kept - lost - danger(view, me, card)

    return max(to_throw(view, spare), key=merit)
