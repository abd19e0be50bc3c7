"""The champion of Indian rummy as `advise` and `review` ask it."""

from rummysim.bot import View

from . import _consultant
from ._consultant import discard, draw
from ._indian_judge import IndianJudge

__all__ = ["Me", "discard", "draw", "drop"]
GAMES = ["indian"]


class Me(_consultant.Me, IndianJudge):
    pass


def drop(view: View, me: Me) -> bool:
    return bool(me.write(view, me.weigh_drop(view), me.commits.best()))
