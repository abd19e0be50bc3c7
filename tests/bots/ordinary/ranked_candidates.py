"""Ranks discards by a tuple: unmelded first, then fewest live outs lost, then safety, then points."""

from typing import NamedTuple

from rummysim.bot import PILE, STOCK, Card, melded, neighbours, outs, same_rank


class Candidate(NamedTuple):
    breaks_meld: bool
    outs_lost: int
    feeds_opponent: bool
    negative_points: int
    card: Card


def live_outs(view, cards) -> int:
    return len(outs(view, cards) & view.unseen)


def assess(view, card: Card) -> Candidate:
    wanted = same_rank(view.known) | neighbours(view, view.known) | view.layoffs
    return Candidate(
        breaks_meld=card in melded(view, view.hand),
        outs_lost=live_outs(view, view.hand) - live_outs(view, view.hand - card),
        feeds_opponent=card in wanted,
        negative_points=-card.points,
        card=card,
    )


def draw(view):
    return PILE if view.top in melded(view, view.hand | view.top) else STOCK


def discard(view) -> Card:
    best, *_ = sorted(assess(view, card) for card in view.allowed)
    return best.card
