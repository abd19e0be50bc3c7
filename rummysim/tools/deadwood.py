"""`deadwood` counts the points that a hand of cards cannot lay."""

from collections.abc import Iterable

from rummysim.bot_api import toolkit
from rummysim.bot_api.view import as_view, cards_of
from rummysim.common.errors import InputError
from rummysim.engine.cards import Card, check_copies, parse_cards, words_of
from rummysim.engine.game_type import game_for
from rummysim.engine.moves import cards_in, names_in
from rummysim.engine.multisets import cards_listed, multiset_of
from rummysim.engine.parsing import parse_meld
from rummysim.engine.snapshot import put_meld
from rummysim.engine.solver import MOST_CARDS
from rummysim.engine.state import MOST_MELDS, Hand, house_rules
from rummysim.engine.wide_melds import wild_cards
from rummysim.runs.options import RulesGiven, read_rules
from rummysim.tools.position import cut_for

CardsGiven = str | Iterable[str | Card]


def deadwood(hand: CardsGiven, table: Iterable[CardsGiven] = (), rules: RulesGiven = None, wild: object = None) -> int:
    """Returns the fewest points left in `hand` after one turn of laying, by a player who has not laid before.

    In Indian rummy these are the hand's least points, up to the cap, and `wild` is the wild rank.

    >>> rummysim.deadwood("As 2s 3s 7h Kd", table=["4h 5h 6h"])
    10
    """
    house = read_rules(rules)
    state, cards = Hand(rules=house_rules(house, 2)), parse_cards(hand)
    melds = [table] if isinstance(table, str) else table or ()
    laid = [parse_meld(words_of(meld) if isinstance(meld, str) else list(meld)) for meld in melds]
    check_copies(
        [*cards, *(card for meld in laid for card in cards_listed(*cards_in(meld)))], house.decks, house.jokers
    )
    if len(cards) > MOST_CARDS or len(laid) > MOST_MELDS:
        raise InputError(
            f"The limit is {MOST_CARDS} cards in a hand, and this has {len(cards)}, and {MOST_MELDS} melds."
        )
    state.now.wild = wild_cards(cut_for(house, wild, []))
    for meld in laid:
        if not (game_for(house).has_table and put_meld(state, meld, 1)):
            raise InputError(f"{' '.join(names_in(meld))} is not a set or a run on the table under these rules.")
    return toolkit.deadwood(as_view(state), cards_of(state, *multiset_of(cards)))
