"""The results of `train` are the trained bot and its final check, on boards that training never saw."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.common import lazy_pandas as pd
from rummysim.runs.results.figures import Figure
from rummysim.stats.intervals import Estimate, Rate
from rummysim.studies.before_and_after import BeforeAndAfter, strategy_path
from rummysim.studies.train.checkpoint import read_checkpoint

TRAINED_FILE = "trained.toml"
TRAINED, BASELINE = 0, 1  # The entrants of the final check. The baseline is the starting bot, or else champion.


@dataclass(frozen=True)
class TrainSettings:
    budget: int
    players: list[int]
    all_rules: bool
    from_scratch: bool
    shards: int
    learner: str  # The digest of the learner's source.
    league: dict[str, str]  # In self-play, the digests of the other bots that the learner meets, by label.
    out: str | None  # The strategy file that was asked for.


class Training(BeforeAndAfter):
    """A `Training` names the trained `strategy`. `summary` and `games` cover the final check, `history` training."""

    @functools.cached_property
    def settings(self) -> TrainSettings:
        return TrainSettings(**self.manifest.settings)

    @functools.cached_property
    def _so_far(self) -> dict[str, Any]:
        return read_checkpoint(self.folder.path, "games", "history") or {"games": 0, "history": []}

    @property
    def training_games(self) -> int:
        return int(self._so_far["games"])

    @property
    def self_play(self) -> bool:
        return len(self.labels) == 2

    @property
    def opponents(self) -> list[str]:
        """Returns the labels of the final check's opponents. Each takes all the other seats of its table."""
        return self.labels[BASELINE:] if self.self_play else self.labels[2:]

    @property
    def strategy(self) -> str | None:
        """Returns the path of the strategy file to play with, or None until the run is complete."""
        return strategy_path(self, TRAINED_FILE) if self.complete else None

    def before_and_after(self, figure: Figure) -> tuple[Estimate, Estimate]:
        """The old figure is the baseline's in the trained bot's place. In self-play, that is par."""
        before = Estimate(*[figure.par_at(self.plan.seats)] * 3) if self.self_play else figure.of(BASELINE)
        return before, figure.of(TRAINED)

    @property
    def gain(self) -> Estimate:
        if self.self_play:
            return self.after.shifted(-self.before.value)
        return self.judged.lead(TRAINED, BASELINE)

    @property
    def kept_old(self) -> bool:
        """Returns whether the strategy file keeps the starting weights, as the check found the new ones worse."""
        return self.complete and not self.settings.from_scratch and self.gain.below(0)

    @property
    def history(self) -> Any:
        """Returns a DataFrame of the games trained so far and the exploring bot's recent win rate against others."""
        points = np.reshape(self._so_far["history"], (-1, 3))
        so_far, games, wins = points[points[:, 1] > 0].T
        low, high = Rate.of_games(wins, games).bounds()
        return pd.DataFrame({"games": so_far.astype(int), "win_rate": wins / games, "ci_low": low, "ci_high": high})

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "training_games": self.training_games,
            "out": self.strategy,
        }
