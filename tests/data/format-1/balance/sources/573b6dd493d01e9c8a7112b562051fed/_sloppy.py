"""Chance in a choice, such that a move is the likelier the better it is rated."""

import math

from rummysim.bot import View

ABOUT = "How readily it plays a move that is nearly as good"


def blur(view: View, sloppiness: float, scale: float) -> float:
    """Added to the rating of each option, it makes the highest follow their softmax: the Gumbel-max trick.

    At a sloppiness of 1, `scale` is the temperature with two players. At a fuller table a hand has fewer turns, so it
    takes more to play as badly.
    """
    if not sloppiness:
        return 0.0
    return -scale * sloppiness**2 * view.players / 2 * math.log(-math.log(view.random() + 1e-300))


def leans_to(view: View, sloppiness: float, scale: float, margin: float) -> bool:
    """Whether it picks, of two options, the one that is better by this margin."""
    return margin + blur(view, sloppiness, scale) > blur(view, sloppiness, scale)
