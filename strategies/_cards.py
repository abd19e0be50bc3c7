"""Sets of cards that several of the bundled bots ask for."""

from rummysim.bot import Card, Cards, View, layable, loose, neighbours, same_rank


def near(view: View, cards: Card | Cards) -> Cards:
    return same_rank(cards) | neighbours(view, cards)


def drawable(view: View) -> Cards:
    """After a restock, the stock holds only old discards. Any other unseen card is in a hand."""
    return view.unseen & view.restocked if view.restocks else view.unseen


def let_go(view: View, seat: int) -> Cards:
    return view.thrown_by[seat] | view.passed_by[seat]


def spare_cards(view: View, cards: Cards) -> Cards:
    """Under one_meld_per_turn `loose` also has the melds that must wait for a later turn."""
    return cards - layable(view, cards) if view.rules.one_meld_per_turn else loose(view, cards)
