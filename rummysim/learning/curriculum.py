"""A curriculum chooses the learner's games: their rules, their number of players and their opponents."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.common.values import Range
from rummysim.engine.rules import Rules

LEARNER = 0  # The learner's place among the entrants.
_PLAIN_SHARE = 0.6  # With `all_rules`, the share of games that still use the given rules.
_LEAGUE_SHARE = 0.1  # In self-play, the share of games against other bots.
_WIDE = 100


def _any_value(allowed: Range, chance: np.random.Generator) -> Any:
    if allowed.choices:
        return allowed.choices[chance.integers(len(allowed.choices))]
    low, high, luck = int(allowed.low), int(allowed.high), chance.random()
    if luck < 0.3:
        return high if luck < 0.1 else low
    if high > _WIDE:  # A limit matters most when it is small, so small values are favoured.
        return round(math.exp(chance.uniform(math.log(low + 1), math.log(high / 10 + 1)))) - 1
    return int(chance.integers(low, high + 1))


def mix_of_rules(base: Rules, players: int, chance: np.random.Generator) -> Rules:
    """Returns `base` with at least one of its game's house rules set at random, such that `players` can be dealt."""
    # Machine code for one plain deck cannot play with jokers, so a judge learns only rules of its own width.
    ranges = {
        name: allowed for name, allowed in base.ranges().items() if base.is_wide or name not in base.for_wide_cards
    }
    presets = list(base.presets.values())
    while True:
        changes: dict[str, Any] = dict(presets[chance.integers(len(presets))]) if chance.random() < 0.4 else {}
        for name in chance.choice(list(ranges), min(chance.geometric(0.35), len(ranges)), replace=False).tolist():
            changes[name] = not getattr(base, name) if ranges[name].kind is bool else _any_value(ranges[name], chance)
        if (mixed := dataclasses.replace(base, **changes)).suits(players):
            return mixed


@dataclass(frozen=True)
class Curriculum:
    rules: Rules
    players: tuple[int, ...]
    all_rules: bool
    self_play: bool
    opponents: tuple[int, ...]  # Entrants.

    @property
    def share_against_others(self) -> float:
        return _LEAGUE_SHARE if self.self_play else 1.0

    def next_game(self, chance: np.random.Generator) -> tuple[Rules, int, int]:
        """Returns a game's rules, player count and the opponent in seats 1 and up. `players[0]` is the most played."""
        players = self.players[max(int(chance.integers(-3, len(self.players))), 0)]
        mixed = self.all_rules and chance.random() > _PLAIN_SHARE
        alone = chance.random() > self.share_against_others
        opponent = LEARNER if alone else self.opponents[chance.integers(len(self.opponents))]
        return mix_of_rules(self.rules, players, chance) if mixed else self.rules, players, opponent
