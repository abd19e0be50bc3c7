"""Back-end developer: a sandbagger that holds melds for a rummy, with typed config and logging."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from rummysim.bot import BEST, GO_OUT, Card, can_go_out, loose, outs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Config:
    patience: int = 12
    panic_size: int = 4


@dataclass(order=True)
class Candidate:
    outs_left: int
    points: int
    card: Card


CONFIG = Config(**json.loads((Path(__file__).parent / "modern.json").read_text()))


def mood(view) -> str:
    smallest = min(n for seat, n in enumerate(view.hand_sizes) if seat != view.seat)
    if smallest <= CONFIG.panic_size:
        return "panic"
    return "wait" if view.rummy_possible and view.turn < CONFIG.patience else "play"


def lay(view):
    if can_go_out(view, view.hand):
        return GO_OUT
    match mood(view):
        case "wait":
            return GO_OUT
        case "panic" | "play" as why:
            log.debug("laying because %s", why)
            return BEST
        case other:
            raise ValueError(f"unknown mood {other!r}")


def discard(view) -> Card:
    if not (pool := loose(view, view.hand) & view.allowed):
        pool = view.allowed
    rest = loose(view, view.hand)
    ranked = [Candidate(len(outs(view, rest - c) & view.unseen), c.points, c) for c in pool]
    choice = max(ranked)
    log.debug(f"discarding {choice.card} of {len(ranked)}")
    return choice.card
