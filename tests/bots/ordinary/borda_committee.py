"""Lets several weighted heuristics rank the discards and settles the matter by Borda count."""

from collections import Counter

from rummysim.bot import PILE, STOCK, Card, deadwood, neighbours, outs, same_rank

VOTERS = []


def voter(weight: int):
    def register(func):
        VOTERS.append((weight, func))
        return func

    return register


@voter(weight=2)
def sheds_points(view, card: Card) -> int:
    return -deadwood(view, view.hand - card)


@voter(weight=4)
def keeps_outs(view, card: Card) -> int:
    return len(outs(view, view.hand - card) & view.unseen)


@voter(weight=1)
def is_safe(view, card: Card) -> int:
    thrown = view.thrown_by[view.next_seat]
    return (card in same_rank(thrown)) - 2 * (card in same_rank(view.known) | neighbours(view, view.known))


def draw(view):
    gain = deadwood(view, view.hand) - deadwood(view, view.hand | view.top)
    return PILE if gain >= 0 else STOCK


def discard(view) -> Card:
    options = list(view.allowed)
    ballots: Counter[Card] = Counter()
    for weight, judge in VOTERS:
        marks = [judge(view, card) for card in options]
        ballots.update({card: weight * sum(mark > other for other in marks) for card, mark in zip(options, marks)})
    [(winner, _)] = ballots.most_common(1)
    return winner
