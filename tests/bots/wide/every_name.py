"""Plays soundly, but chooses its discard by a checksum of all that the API says. So any difference shows in the games."""

from rummysim.bot import *

GAMES = ["basic", "indian"]


def mixed(total, cards):
    for card in cards:
        total = (31 * total + card.index + card.rank + card.suit + (card == JOKER)) % 1_000_003
    return total + len(cards)


def checksum(view):
    hand, total = view.hand, view.turn + sum(view.playing) + sum(view.scores) % 7
    for cards in (
        hand | view.pile, hand - view.pile, hand & view.unseen, hand ^ view.known, hand | hand, view.deck - hand,
        view.jokers, view.on_table, hand.of_rank(7), hand.of_suit(1), same_rank(hand), loose(view, hand),
        outs(view, hand), neighbours(view, hand), Cards(list(hand)[::2]), view.known_by[view.next_seat],
    ):  # fmt: skip
        total = mixed(total, cards)
    for move in view.history[-3:]:
        total += move.seat + 2 * move.dropped + 3 * move.swapped + 5 * move.discarded
    for cards in view.table:
        total = mixed(total, cards)
    return total + points(view, hand) + deadwood(view, hand) + (view.allowed <= hand) + len({hand, hand - JOKER})


def lay(view):
    return [BEST, NOTHING, best_of(Cards()), best_of(view.hand - JOKER), BEST][view.turn % 5]


def discard(view):
    spare = list(view.allowed & loose(view, view.hand) or view.allowed)
    return spare[checksum(view) % len(spare)]
