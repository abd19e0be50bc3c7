"""Counts live outs and safe discards, and knocks early or else plays for gin and undercuts."""

from rummysim.bot import (
    PILE,
    STOCK,
    Card,
    Cards,
    Move,
    View,
    deadwood,
    loose,
    neighbours,
    outs,
    param,
    points,
    same_rank,
)

from ._sloppy import ABOUT, blur, leans_to

GAMES = ["gin"]
_HOTTEST = 16  # In points: the blur at its most.


class Me:
    outs: float = param(0.19, 0, 0.6, "Worth of each point that a live card would save, at the first turn")
    fading: float = param(0.16, 0, 0.3, "The share of that which goes with each turn of its own")
    melding: float = param(1.63, 0, 4, "Worth, in points, of each live card that would join a meld")
    loose: float = param(6.14, 0, 8, "Cost of each card outside melds, beyond its points")
    exposure: float = param(1.05, 0, 3, "Cost of each meld of three that the opponent might make with a discard")
    feeding: float = param(2.77, 0, 10, "What is added for each card of that meld that the opponent is known to hold")
    spurned: float = param(0.82, 0, 1, "How much less a card counts there if the opponent let its kind go")
    speculation: float = param(10.8, 0, 15, "Takes a discard that does not meld if it improves the hand by this much")
    limit: float = param(25.9, 0, 30, "The most deadwood with which it would knock, at the first turn")
    patience: float = param(3.38, 0, 5, "How far that falls with each turn of its own")
    hope: float = param(5.11, 0, 6, "How far it falls for each live card that would make gin")
    closing: float = param(12.7, 0, 30, "How far it rises when a usual knock would win the game")
    last_call: int = param(2, 2, 12, "Knocks in any case with this few cards in the stock")
    sloppiness: float = param(0.0, 0, 1, ABOUT, tuned=False)


def live_outs(view: View, cards: Cards) -> Cards:
    return outs(view, cards) & view.unseen


def turns_left(view: View) -> int:
    """Its own after this one, until `max_turns`."""
    return (view.rules.max_turns - view.turn - 1) // 2


def any_win_will_do(view: View) -> bool:
    lead = view.scores[view.seat] - view.scores[view.next_seat]
    is_last = view.hand_number + 1 == view.rules.max_hands
    return view.scores[view.seat] + 1 >= view.rules.target or (is_last and lead >= 0)


def burden(view: View, me: Me, kept: Cards) -> float:
    """The deadwood of these cards, less what the next draws may save."""
    spare = loose(view, kept)
    now, saved, joining = points(view, spare), 0, 0
    for card in live_outs(view, kept):
        after = loose(view, kept | card)
        if card not in after:
            saved, joining = saved + max(now - points(view, after), 0), joining + 1
    trust = me.outs * (1 - me.fading) ** (view.turn // 2)
    return now + (me.loose * len(spare) - trust * saved - me.melding * joining) * min(turns_left(view) / 4, 1.0)


def danger(view: View, me: Me, card: Card) -> float:
    """How many melds the opponent might make with this card. With none it is a safe discard."""
    let_go = view.thrown_by[view.next_seat] | view.passed_by[view.next_seat]
    possible = view.unseen | view.known
    alike, beside = same_rank(card) & possible - card, neighbours(view, card) & possible
    beyond = neighbours(view, beside) & possible - card
    sets = len(alike) * (len(alike) - 1) // 2 * (1 - me.spurned * bool(same_rank(card) & let_go))
    runs = (len(beyond) + (len(beside) == 2)) * (1 - me.spurned * bool(neighbours(view, card) & let_go))
    known = len(alike & view.known) * (len(alike) > 1) + len((beside | beyond) & view.known) * (runs > 0)
    return me.exposure * (sets + runs) + me.feeding * known


def cost(view: View, me: Me, hand: Cards, card: Card) -> float:
    return burden(view, me, hand - card) + danger(view, me, card)


def candidates(view: View, me: Me, hand: Cards, allowed: Cards) -> Cards:
    """Close to gin, it may pay to break a long meld. That is not left to chance."""
    spare = loose(view, hand) & allowed
    return spare if len(spare) > (0 if me.sloppiness else 2) else allowed


def draw(view: View, me: Me) -> Move:
    if view.must_knock:
        return PILE
    with_top = view.hand | view.top
    if me.sloppiness and len(loose(view, with_top)) <= 1 and any(not loose(view, with_top - c) for c in view.hand):
        return PILE
    after = min(burden(view, me, with_top - card) for card in candidates(view, me, with_top, view.hand))
    gain = burden(view, me, view.hand) - after
    margin = gain - (me.speculation if view.top in loose(view, with_top) else 0)
    return PILE if leans_to(view, me.sloppiness, _HOTTEST, margin) else STOCK


def discard(view: View, me: Me) -> Card:
    choices = candidates(view, me, view.hand, view.allowed)
    surest = min(choices, key=lambda card: deadwood(view, view.hand - card))
    kept = view.hand - surest
    if deadwood(view, kept) <= view.knock_limit and would_knock(view, me, kept):
        return surest
    return min(choices, key=lambda card: cost(view, me, view.hand, card) - blur(view, me.sloppiness, _HOTTEST))


def would_knock(view: View, me: Me, kept: Cards) -> bool:
    left = deadwood(view, kept)
    if not left or view.stock <= me.last_call or not turns_left(view) or any_win_will_do(view):
        return True
    for_gin = sum(len(loose(view, kept | card)) <= 1 for card in live_outs(view, kept))
    usual_gain = 25 - left - view.turn // 2
    closing = me.closing * (view.scores[view.seat] + usual_gain >= view.rules.target)
    return left <= me.limit + closing - me.patience * (view.turn // 2) - me.hope * for_gin


def knock(view: View, me: Me) -> bool:
    if len(view.hand) > view.rules.hand_size:
        return view.rules.big_gin_bonus >= view.rules.gin_bonus
    return would_knock(view, me, view.hand)
