"""Rates every draw, lay-down and discard with small neural networks that it learned under all house rules."""

from pathlib import Path

from ._judge import Judge, discard, draw, lay, load_layers

__all__ = ["Me", "discard", "draw", "lay"]


class Me(Judge):
    first, second, last = load_layers(Path(__file__).with_name("champion.npz"))
