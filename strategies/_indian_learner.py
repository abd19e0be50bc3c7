"""The champion of Indian rummy as `train` seats it."""

from . import _learner
from ._indian_judge import IndianJudge, drop
from ._judge import Options, discard, draw

__all__ = ["Me", "discard", "draw", "drop"]
GAMES = ["indian"]


class Me(_learner.Me, IndianJudge):
    def heat(self, options: Options) -> float:
        """Far more hangs on a drop than on a discard, so it takes more to try the other way."""
        return self.temperature * (6 if options is self.commits else 1)
