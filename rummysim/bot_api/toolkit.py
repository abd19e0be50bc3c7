"""The toolkit answers the usual questions about cards, under the view's house rules and with its melds on the table."""

from rummysim.bot_api.view import View, all_copies, card_in, cards_of
from rummysim.engine import masks, melds, random_streams, seam, solver
from rummysim.engine.cards import Card, Cards, as_card, as_cards
from rummysim.engine.multisets import from_one_word
from rummysim.engine.steps import wide_points
from rummysim.engine.tagged_masks import all_like, more_of, without_copies
from rummysim.engine.wide_melds import wide_outs, window
from rummysim.engine.width import may_be_wide
from rummysim.jit.instructions import low_word


def _left(view: View, cards: Cards) -> tuple[int, int]:
    solver.check_size(len(cards))
    return from_one_word(seam.left_of(view._state, low_word(cards._mask), more_of(cards._mask)), more_of(cards._mask))


def points(view: View, cards: Card | Cards) -> int:
    """Returns the points that the cards count when caught in hand, under the house rules for aces and jokers.

    >>> points(view, Cards("7h Kd"))
    17
    """
    if may_be_wide(view._state):
        return wide_points(view._state, low_word(cards._mask), more_of(cards._mask))
    return melds.points(view._state.rules, without_copies(cards._mask))


def loose(view: View, cards: Cards) -> Cards:
    """Returns the cards that the best lay-down of `cards` would leave in hand: in Indian rummy, those that count.

    >>> loose(view, Cards("As 2s 3s 7h Kd"))
    Cards("Kd 7h")
    """
    if may_be_wide(view._state):
        once, more = _left(view, cards)
        return cards_of(view._state, once, more)
    return as_cards(solver.left_after_laying(view._state, without_copies(cards._mask)))


def melded(view: View, cards: Cards) -> Cards:
    """Returns the cards that the best lay-down of `cards` would lay, in melds or as lay-offs.

    >>> melded(view, Cards("As 2s 3s 7h Kd"))
    Cards("As 2s 3s")
    """
    return cards - loose(view, cards)


def deadwood(view: View, cards: Cards) -> int:
    """Returns the points that the best lay-down of `cards` would leave in hand, or the `cap` if that is less.

    >>> deadwood(view, Cards("As 2s 3s 7h Kd"))
    17
    """
    if may_be_wide(view._state):
        once, more = _left(view, cards)
        least, cap = wide_points(view._state, once, more), view._state.rules.cap
        return cap if 0 < cap < least else least
    return melds.points(view._state.rules, solver.left_after_laying(view._state, without_copies(cards._mask)))


def layable(view: View, cards: Cards) -> Cards:
    """Returns the part of `cards` that fits some meld or lay-off, perhaps not all at once. It is quicker than `melded`.

    >>> layable(view, Cards("3c 3d As 2s 3s 9h"))
    Cards("3c 3d As 2s 3s")
    """
    if may_be_wide(view._state):
        return cards & all_copies(
            view._state, seam.layable_of(view._state, low_word(cards._mask), more_of(cards._mask))
        )
    now = view._state.now
    return as_cards(melds.layable(view._state.rules, without_copies(cards._mask), now.run_ends, now.fourths))


def can_go_out(view: View, cards: Cards) -> bool:
    """Returns whether a player who holds `cards` after drawing can lay them all, or all but a discard.

    >>> can_go_out(view, Cards("As 2s 3s Kd"))
    True
    """
    if may_be_wide(view._state):
        solver.check_size(len(cards))
        return seam.goes_out_with(view._state, low_word(cards._mask), more_of(cards._mask)) != 0
    return solver.goes_out(view._state, without_copies(cards._mask))


def outs(view: View, cards: Cards) -> Cards:
    """Returns the other cards that would make a meld with two of `cards`, whether or not they can still be drawn.

    >>> outs(view, Cards("5h 6h"))
    Cards("4h 7h")
    """
    if may_be_wide(view._state):
        return all_copies(view._state, wide_outs(view._state, low_word(cards._mask), more_of(cards._mask)))
    return as_cards(melds.completing(view._state.rules, without_copies(cards._mask)))


def same_rank(cards: Card | Cards) -> Cards:
    """Returns every card that has the rank of one of `cards`, including `cards` themselves.

    >>> same_rank(Card("5h"))
    Cards("5c 5d 5h 5s")
    """
    return as_cards(all_like(cards._mask, masks.same_rank(low_word(cards._mask) & masks.DECK)))


def neighbours(view: View, cards: Card | Cards) -> Cards:
    """Returns every card that is one rank above or below one of `cards`, in the same suit.

    >>> neighbours(view, Card("5h"))
    Cards("4h 6h")
    """
    mask, high = low_word(cards._mask) & masks.DECK, view._state.rules.high_aces
    return all_copies(view._state, (mask << 1 | mask >> 1) & masks.DECK | mask >> 12 & high | (mask & high) << 12)


def is_meld(view: View, cards: Cards) -> bool:
    """Returns whether the cards are exactly one set or one run.

    >>> is_meld(view, Cards("5c 5d 5h"))
    True
    """
    if may_be_wide(view._state):
        return seam.is_meld_of(view._state, low_word(cards._mask), more_of(cards._mask)) != 0
    return melds.is_meld(view._state.rules, without_copies(cards._mask))


def fits(view: View, card: Card, number: int) -> bool:
    """Returns whether `card` extends the meld `view.table[number]`. In gin rummy, the meld must also be open to you.

    >>> view.table[0], fits(view, Card("Jc"), 0)
    (Cards("8c 9c Tc"), True)
    """
    if may_be_wide(view._state):
        return (
            bool(view.table[number]) and seam.accepts(view._state, low_word(card._mask), number % len(view.table)) != 0
        )
    accepted = without_copies(card._mask) & melds.accepted_by(view._state.rules, view.table[number]._mask) != 0
    return accepted and seam.may_add_to(view._state, view.laid_by[number]) != 0


def _with_jokers(view: View, naturals: Cards, size: int, jokers: list[Card], found: list[Cards]) -> None:
    if size - len(naturals) <= len(jokers):
        cards = naturals | Cards(jokers[: size - len(naturals)])
        if is_meld(view, cards) and cards not in found:
            found.append(cards)


def _wide_melds_in(view: View, cards: Cards) -> list[Cards]:
    found: list[Cards] = []
    for suit in range(4):
        for start in range(13):
            for length in range(3, 14):
                run = cards & cards_of(view._state, window(view._state.rules, start, length) << 16 * suit, 0)
                _with_jokers(view, run, length, [*(cards - run & view.jokers)], found)
    for rank in range(1, 14):
        alike = [*cards.of_rank(rank) - view.jokers]
        for chosen in range(1, 1 << len(alike)):
            naturals = Cards([card for place, card in enumerate(alike) if chosen >> place & 1])
            for size in range(max(len(naturals), 3), len(naturals) + len(cards & view.jokers) + 1):
                _with_jokers(view, naturals, size, [*(cards & view.jokers)], found)
    return found


def melds_in(view: View, cards: Cards) -> list[Cards]:
    """Returns every meld among the cards, including the shorter parts of long melds: runs first, then sets.

    A joker stands only for a card that is not among them.

    >>> melds_in(view, Cards("3c 3d As 2s 3s"))
    [Cards("As 2s 3s"), Cards("3c 3d 3s")]
    """
    if may_be_wide(view._state):
        return _wide_melds_in(view, cards)
    rules, mask = view._state.rules, without_copies(cards._mask)
    found: list[Cards] = []
    for start in as_cards(melds.run_starts(rules, mask)):
        run, last = start._mask, start._mask
        while True:
            last = last >> 12 if last & masks.ACES << 12 else last << 1
            if last & run or not last & mask:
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


def pick(view: View, cards: Cards) -> Card:
    """Returns one of the cards, chosen uniformly with your seat's random stream. Raises ValueError for no cards.

    >>> pick(view, view.allowed) in view.hand
    True
    """
    if not cards:
        raise ValueError("there is nothing to pick from no cards")
    if may_be_wide(view._state):
        place = random_streams.below(view._state.rng[view.seat], len(cards))
        for card in cards:
            if not place:
                return card_in(view._state, low_word(card._mask))
            place -= 1
    return as_card(random_streams.any_card(without_copies(cards._mask), view._state.rng[view.seat]))
