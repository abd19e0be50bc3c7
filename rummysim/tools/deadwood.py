"""`deadwood` counts the points that a hand of cards cannot lay."""

from collections.abc import Iterable

from rummysim.common.errors import InputError
from rummysim.engine import melds, solver
from rummysim.engine.cards import Card, card_names, parse_cards
from rummysim.engine.state import Hand, house_rules
from rummysim.runs.options import RulesGiven, read_rules

CardsGiven = str | Iterable[str | Card]


def deadwood(hand: CardsGiven, table: Iterable[CardsGiven] = (), rules: RulesGiven = None) -> int:
    """Returns the fewest points left in `hand` after one turn of laying, by a player who has not laid before.

    >>> rummysim.deadwood("As 2s 3s 7h Kd", table=["4h 5h 6h"])
    10
    """
    state = Hand(rules=house_rules(read_rules(rules), 2))
    cards = sum(parse_cards(hand))
    laid = [sum(parse_cards(meld)) for meld in ([table] if isinstance(table, str) else table or ())]
    parse_cards([name for group in (cards, *laid) for name in card_names(group)])
    if cards.bit_count() > solver.MOST_CARDS:
        raise InputError(f"The limit for a hand is {solver.MOST_CARDS} cards, and this has {cards.bit_count()}.")
    for meld in laid:
        if not melds.is_meld(state.rules, meld):
            raise InputError(f"{' '.join(card_names(meld))} is not a set or a run under these rules.")
        if melds.is_set(meld):
            state.now.fourths |= melds.accepted_by(state.rules, meld)
        else:
            state.now.run_ends |= melds.accepted_by(state.rules, meld)
    return melds.points(state.rules, solver.left_after_laying(state, cards))
