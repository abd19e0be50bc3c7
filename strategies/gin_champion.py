"""Rates every draw, discard and knock with small neural networks that it learned under all house rules."""

from pathlib import Path

from ._judge import Judge, discard, draw, knock, load_layers

__all__ = ["Me", "discard", "draw", "knock"]

GAMES = ["gin"]


class Me(Judge):
    first, second, last = load_layers(Path(__file__).with_name("gin_champion.npz"))
