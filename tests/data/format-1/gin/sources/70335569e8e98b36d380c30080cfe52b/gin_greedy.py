"""Takes a discard that melds, throws what leaves the least deadwood, and knocks at once. A fixed baseline."""

from rummysim.bot import ALL_CARDS, BEST, PILE, STOCK, Card, Cards, Move, View, deadwood, layable, loose, points

GAMES = ["gin"]
TENS = Cards(card for card in ALL_CARDS if card.points == 10)


def draw(view: View) -> Move:
    return PILE if view.top in layable(view, view.hand | view.top) or view.must_knock else STOCK


def dearest(view: View, cards: Cards) -> Card:
    """The one with the most points, and of those the first in a loop."""
    best, most = cards.lowest, 0
    for card in cards:
        if points(view, card) > most:
            best, most = card, points(view, card)
    return best


def discard(view: View) -> Card:
    """Of equally good cards it takes one that is in no meld, and then the dearest."""
    usable = layable(view, view.hand)
    lonely = view.allowed - usable
    # No discard saves more than its own points, and a loose card saves just that.
    if view.rules.ace_points == 1:
        for card in lonely & TENS:
            return card
    spare = loose(view, view.hand)
    best = dearest(view, lonely or view.allowed)
    if lonely and not spare & usable:  # No card is wanted twice, so breaking a meld cannot help.
        return best
    now, rest = points(view, spare), view.allowed & usable
    least = now - points(view, best) if lonely else 1000
    while rest:
        card = dearest(view, rest)
        if now - points(view, card) >= least:
            break
        left = deadwood(view, view.hand - card)
        if left < least:
            best, least = card, left
        rest -= card
    return best


def knock(view: View) -> bool:
    return True


def show(view: View) -> Move:
    return BEST
