"""Whether the ladder holds under each single house rule, and under random mixes of them."""

import argparse

import numpy as np

import rummysim
from benchmarks.strength import SEED
from benchmarks.tools import print_table
from rummysim.engine.rules import Rules
from rummysim.games import GAMES
from rummysim.games.presets import rules_for
from rummysim.learning.curriculum import mix_of_rules
from rummysim.report.number_format import PERCENT
from rummysim.runs.naming import bundled_names
from rummysim.stats.intervals import Estimate

_MIXES = 20
_FIRST_GAMES, _GROWTH = 100, 4
_LONGEST = {"target": 500, "max_turns": 400}  # Longer games only widen a lead, and take `search` hours.


def variants(game: str) -> list[Rules]:
    chance = np.random.default_rng(SEED)
    found = [rules_for(game, **change) for change in GAMES[game].rules.single_changes()]
    found += [mix_of_rules(rules_for(game), 2, chance) for _ in range(_MIXES)]
    return [rules.changed({key: min(getattr(rules, key), most) for key, most in _LONGEST.items()}) for rules in found]


def settle(strong: str, weak: str, rules: Rules, seconds: float) -> Estimate:
    """Plays ever longer matches, each on new boards, until one is clear of par by a margin or takes too long."""
    games = _FIRST_GAMES
    while True:
        # On one worker the champion stays loaded from match to match.
        run = rummysim.simulate([strong, weak], games, rules=rules, seed=SEED + games, workers=1, progress=False)
        rate = run.win_rate(0)
        # One and a half times the interval is three standard errors, which allows for the several looks.
        clear = abs(rate.value - 0.5) > 0.75 * ((rate.high or 1) - (rate.low or 0))
        if clear or run.seconds > seconds or games > 1_000_000:
            return rate
        games *= _GROWTH


def check(game: str, seconds: float) -> None:
    names = bundled_names(game)
    pairs = [("champion", name) for name in names if name != "champion"]
    pairs += [(name, "greedy") for name in ("heuristic", "counter") if name in names]
    print_table(GAMES[game].title, ["rules", "champion's lowest win rate", "not shown to win"], [])
    for rules in variants(game):
        rates = {pair: settle(*pair, rules, seconds) for pair in pairs}
        closest = min((pair for pair in pairs if pair[0] == "champion"), key=lambda pair: rates[pair].value)
        doubts = [f"{a} against {b}: {PERCENT.both(rate)}" for (a, b), rate in rates.items() if not rate.above(0.5)]
        changes = ", ".join(f"{name}={value}" for name, value in rules.unusual().items() if name != "game")
        print(f"| {changes} | {closest[1]}: {PERCENT.both(rates[closest])} | {'; '.join(doubts)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=list(GAMES), help="default: all")
    parser.add_argument("--seconds", type=float, default=8, help="a match that takes this long is the last of its pair")
    given = parser.parse_args()
    for game in [given.game] if given.game else GAMES:
        check(game, given.seconds)


if __name__ == "__main__":
    main()
