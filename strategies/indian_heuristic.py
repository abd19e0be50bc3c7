"""Goes for a declaration by the most live outs, minds its points as the hand goes on, and drops a poor hand."""

from rummysim.bot import (
    PILE,
    STOCK,
    Card,
    Cards,
    Move,
    View,
    deadwood,
    distance,
    has_pure,
    improving,
    neighbours,
    param,
    pure_outs,
    same_rank,
)

from ._sloppy import ABOUT, blur, leans_to

GAMES = ["indian"]
_A_STEP, _HOTTEST = 40, 60  # In outs: what one card less of distance is worth, and the blur at its most.


class Me:
    hopeless: float = param(7.0, 3, 10, "Drops a first hand whose weakness, mostly its distance, is this much")
    impure: float = param(2.5, 0, 4, "Weakness for having no pure sequence")
    crowd: float = param(0.3, 0, 1, "Weakness for each further opponent")
    lateness: float = param(0.1, 0, 1, "Weakness for each of its draws, when it thinks of a later drop")
    stubborn: float = param(3.5, 0, 6, "How much more weakness it takes to drop later")
    purity: float = param(1.5, 0, 4, "Worth, in outs, of each live card that would make its first pure sequence")
    points: float = param(0.45, 0, 1.5, "Cost of each point, in outs")
    urgency: float = param(0.12, 0, 0.3, "What is added to that for each of its draws")
    feeding: float = param(1.5, 0, 6, "Cost of a discard that is near a card that the next player took")
    luck: float = param(4.0, 0, 40, "What a card from the stock is worth, against taking the discard")
    sloppiness: float = param(0.0, 0, 1, ABOUT, tuned=False)


def worth(view: View, me: Me, kept: Cards) -> float:
    live = len(improving(view, kept) & view.unseen)
    purity = 12 if has_pure(view, kept) else len(pure_outs(view, kept) & view.unseen)
    haste = me.points + me.urgency * view.draws
    return live + me.purity * purity - _A_STEP * distance(view, kept) - haste * deadwood(view, kept)


def candidates(view: View, me: Me, hand: Cards, allowed: Cards) -> Cards:
    """The discards that cost no distance."""
    naturals, least, found = allowed - view.jokers or allowed, distance(view, hand), Cards()
    for card in naturals:
        if card not in found and (me.sloppiness or distance(view, hand - card) == least):
            found |= card
    return found or naturals


def drop(view: View, me: Me) -> bool:
    opponents = sum(view.playing) - 1
    weakness = distance(view, view.hand) + me.impure * (not has_pure(view, view.hand)) + me.crowd * (opponents - 1)
    if deadwood(view, view.hand) <= view.drop_cost:
        return False
    return weakness + me.lateness * view.draws >= me.hopeless + me.stubborn * (view.draws > 0)


def draw(view: View, me: Me) -> Move:
    with_top = view.hand | view.top
    if distance(view, with_top) == distance(view, view.hand) and deadwood(view, with_top) >= deadwood(view, view.hand):
        gain = 0.0
    else:
        kept = candidates(view, me, with_top, view.hand - view.top - view.top)
        gain = max(worth(view, me, with_top - card) for card in kept) - worth(view, me, view.hand)
    return PILE if leans_to(view, me.sloppiness, _HOTTEST / 4, gain - me.luck) else STOCK


def discard(view: View, me: Me) -> Card:
    taken = view.known_by[view.next_seat] - view.jokers
    wanted = same_rank(taken) | neighbours(view, taken)

    def merit(card: Card) -> float:
        return worth(view, me, view.hand - card) - me.feeding * (card in wanted) + blur(view, me.sloppiness, _HOTTEST)

    return max(candidates(view, me, view.hand, view.allowed), key=merit)
