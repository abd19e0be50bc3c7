"""The toolkit answers the usual questions about cards, under the view's house rules and with its melds on the table."""

from rummysim.bot_api.view import View
from rummysim.engine import masks, melds, random_streams, seam, solver
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.jit.decorators import inline


@inline
def points(view: View, cards: Card | Cards) -> int:
    """Returns the points that the cards count when caught in hand, under the house rule `ace_points`.

    >>> points(view, Cards("7h Kd"))
    17
    """
    return melds.points(view._state.rules, cards._mask)


@inline
def loose(view: View, cards: Cards) -> Cards:
    """Returns the cards that the best lay-down of `cards` would leave in hand.

    >>> loose(view, Cards("As 2s 3s 7h Kd"))
    Cards("Kd 7h")
    """
    return as_cards(solver.left_after_laying(view._state, cards._mask))


@inline
def melded(view: View, cards: Cards) -> Cards:
    """Returns the cards that the best lay-down of `cards` would lay, in melds or as lay-offs.

    >>> melded(view, Cards("As 2s 3s 7h Kd"))
    Cards("As 2s 3s")
    """
    return as_cards(cards._mask & ~solver.left_after_laying(view._state, cards._mask))


@inline
def deadwood(view: View, cards: Cards) -> int:
    """Returns the points that the best lay-down of `cards` would leave in hand.

    >>> deadwood(view, Cards("As 2s 3s 7h Kd"))
    17
    """
    return melds.points(view._state.rules, solver.left_after_laying(view._state, cards._mask))


@inline
def layable(view: View, cards: Cards) -> Cards:
    """Returns the part of `cards` that fits some meld or lay-off, perhaps not all at once. It is quicker than `melded`.

    >>> layable(view, Cards("3c 3d As 2s 3s 9h"))
    Cards("3c 3d As 2s 3s")
    """
    now = view._state.now
    return as_cards(melds.layable(view._state.rules, cards._mask, now.run_ends, now.fourths))


@inline
def can_go_out(view: View, cards: Cards) -> bool:
    """Returns whether a player who holds `cards` after drawing can lay them all, or all but a discard.

    >>> can_go_out(view, Cards("As 2s 3s Kd"))
    True
    """
    return solver.goes_out(view._state, cards._mask)


@inline
def outs(view: View, cards: Cards) -> Cards:
    """Returns the other cards that would make a meld with two of `cards`, whether or not they can still be drawn.

    >>> outs(view, Cards("5h 6h"))
    Cards("4h 7h")
    """
    return as_cards(melds.completing(view._state.rules, cards._mask))


@inline
def same_rank(cards: Card | Cards) -> Cards:
    """Returns every card that has the rank of one of `cards`, including `cards` themselves.

    >>> same_rank(Card("5h"))
    Cards("5c 5d 5h 5s")
    """
    return as_cards(masks.same_rank(cards._mask))


@inline
def neighbours(view: View, cards: Card | Cards) -> Cards:
    """Returns every card that is one rank above or below one of `cards`, in the same suit.

    >>> neighbours(view, Card("5h"))
    Cards("4h 6h")
    """
    mask, high = cards._mask, view._state.rules.high_aces
    return as_cards((mask << 1 | mask >> 1) & masks.DECK | mask >> 12 & high | (mask & high) << 12)


@inline
def is_meld(view: View, cards: Cards) -> bool:
    """Returns whether the cards are exactly one set or one run.

    >>> is_meld(view, Cards("5c 5d 5h"))
    True
    """
    return melds.is_meld(view._state.rules, cards._mask)


@inline
def fits(view: View, card: Card, number: int) -> bool:
    """Returns whether `card` extends the meld `view.table[number]`. In gin rummy, the meld must also be open to you.

    >>> view.table[0], fits(view, Card("Jc"), 0)
    (Cards("8c 9c Tc"), True)
    """
    accepted = card._mask & melds.accepted_by(view._state.rules, view.table[number]._mask) != 0
    return accepted and seam.may_add_to(view._state, view.laid_by[number]) != 0


@inline
def melds_in(view: View, cards: Cards) -> list[Cards]:
    """Returns every meld among the cards, including the shorter parts of long melds: runs first, then sets.

    >>> melds_in(view, Cards("3c 3d As 2s 3s"))
    [Cards("As 2s 3s"), Cards("3c 3d 3s")]
    """
    rules = view._state.rules
    found: list[Cards] = []
    for start in as_cards(melds.run_starts(rules, cards._mask)):
        run, last = start._mask, start._mask
        while True:
            last = last >> 12 if last & masks.ACES << 12 else last << 1
            if last & run or not last & cards._mask:
                break
            run |= last
            if melds.is_meld(rules, run) and as_cards(run) not in found:
                found.append(as_cards(run))
    for rank in range(1, 14):
        alike = cards.of_rank(rank)
        if len(alike) >= 3:
            found.append(alike)
        if len(alike) == 4:
            for card in alike:
                found.append(alike - card)
    return found


@inline
def pick(view: View, cards: Cards) -> Card:
    """Returns one of the cards, chosen uniformly with your seat's random stream. Raises ValueError for no cards.

    >>> pick(view, view.allowed) in view.hand
    True
    """
    if not cards:
        raise ValueError("there is nothing to pick from no cards")
    return as_card(random_streams.any_card(cards._mask, view._state.rng[view.seat]))
