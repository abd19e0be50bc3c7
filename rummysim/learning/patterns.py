"""This module names what is wrong with a decision, in words that an author can act on."""

from rummysim.bot_api.toolkit import loose, neighbours, outs, points, same_rank
from rummysim.bot_api.view import View, as_view, cards_of
from rummysim.engine.cards import Cards
from rummysim.engine.multisets import Multiset
from rummysim.engine.state import Hand

OTHER = "misjudges the end of a hand"  # The networks would have chosen alike, but playing the hand out shows a cost.


def _draw(view: View, taken: Cards, better: Cards) -> str:
    melds = view.top not in loose(view, view.hand | view.top)
    if taken:
        return (
            "takes a discard that melds, where the stock is better" if melds else "takes the discard without melding it"
        )
    return "leaves a discard that would meld" if melds else "leaves a discard that would improve its hand"


def _lay(view: View, laid: Cards, better: Cards) -> str:
    if view.hand in (laid, better):
        return "goes out too soon" if laid == view.hand else "does not go out when it can"
    if laid - better and better - laid:
        return "lays the wrong melds"
    return "lays melds too soon" if laid - better else "holds melds back too long"


def _discard(view: View, thrown: Cards, better: Cards) -> str:
    spare, known = loose(view, view.hand), view.known_by[view.next_seat] - view.jokers
    wanted = view.layoffs | same_rank(known) | neighbours(view, known)
    kept_outs, better_outs = (len(outs(view, spare - card) & view.unseen) for card in (thrown, better))
    faults = {
        "throws a joker": thrown & view.jokers,
        "throws a card that it could meld": better & spare and not thrown & spare,
        "throws a card that the next player can use": thrown & wanted and not better & wanted,
        "breaks up cards that could become a meld": kept_outs < better_outs,
        "keeps cards for a meld that is not worth the wait": kept_outs > better_outs,
        "keeps a high card, and throws a lower one": points(view, thrown) < points(view, better),
        "throws a high card that is worth keeping": points(view, thrown) > points(view, better),
    }
    return next((name for name, holds in faults.items() if holds), "throws the wrong one of two cards that count alike")


_NAMERS = {
    "drop": lambda view, chosen, better: (
        "drops a hand worth playing" if chosen else "plays on with a hand worth dropping"
    ),
    "draw": _draw,
    "lay": _lay,
    "discard": _discard,
    "knock": lambda view, chosen, better: "knocks too soon" if chosen else "plays on when it should knock",
    "show": lambda view, chosen, better: "shows its hand with more deadwood than it must",
}


def pattern_of(hand: Hand, decision: str, chosen: Multiset, better: Multiset) -> str:
    """Returns the pattern of a decision that cost something. The options are cards, as in `decisions_in`."""
    if chosen == better:
        return OTHER
    return str(_NAMERS[decision](as_view(hand), cards_of(hand, *chosen), cards_of(hand, *better)))
