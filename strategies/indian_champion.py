"""Rates every drop, draw and discard with small neural networks that it learned under all house rules."""

from pathlib import Path

from ._indian_judge import IndianJudge, drop
from ._judge import discard, draw, load_layers

__all__ = ["Me", "discard", "draw", "drop"]
GAMES = ["indian"]


class Me(IndianJudge):
    first, second, last = load_layers(Path(__file__).with_name("indian_champion.npz"))
