from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Dict, List

from rummysim.bot import BEST, PILE, STOCK, Card, Cards, View, deadwood, loose, outs, same_rank

# tuned by hand over about 30 runs
WEIGHTS: Dict[str, float] = {
    "deadwood": -0.6,
    "live_outs": 2.2,
    "loose_cards": -4.0,
    "feeds_opponent": -2.5,
}


@dataclass(frozen=True)
class Features:
    deadwood: int
    live_outs: int
    loose_cards: int
    feeds_opponent: bool = False

    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in asdict(self).items())


@dataclass(order=True)
class Option:
    score: float
    card: Card = field(compare=False)


def extract(view: View, hand: Cards, thrown: Card | None = None) -> Features:
    left = loose(view, hand)
    return Features(
        deadwood=deadwood(view, hand),
        live_outs=len(outs(view, left) & view.unseen),
        loose_cards=len(left),
        feeds_opponent=thrown is not None and thrown in same_rank(view.known),
    )


def rank_options(view: View, hand: Cards, candidates: Cards) -> List[Option]:
    return sorted((Option(extract(view, hand - c, c).score(), c) for c in candidates), reverse=True)


def draw(view: View):
    current = extract(view, view.hand).score()
    best, *_ = rank_options(view, view.hand | view.top, view.hand)
    return PILE if best.score - current > 5.5 else STOCK


def lay(view: View):
    return BEST


def discard(view: View) -> Card:
    return rank_options(view, view.hand, view.allowed)[0].card
