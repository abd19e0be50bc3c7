"""Sets of cards that several of the bundled bots ask for."""

from collections.abc import Iterator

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


def to_throw(view: View, spare: Cards) -> Cards:
    """The discards to choose from: spare cards if there are any, and a joker only if there is nothing else."""
    naturals = view.allowed - view.jokers
    return spare & naturals or naturals or view.allowed


def opponents(view: View) -> Iterator[int]:
    """The seats of those who are still in."""
    return (seat for seat in range(view.players) if seat != view.seat and view.playing[seat])
