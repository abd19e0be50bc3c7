"""Interpreted speed of the ordinary bots against greedy: this checkout over another, on the same games."""

import argparse
import os
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rummysim
from benchmarks.tools import RUMMYSIM, print_table, printed_json

_HERE = Path(__file__).parents[1]
_BOTS = _HERE / "tests" / "bots" / "ordinary"


@dataclass(frozen=True)
class Match:
    turns_a_second: float
    outcome: Any  # Every game's row, and how each strategy played.


def play(checkout: Path, bot: Path, games: int) -> Match:
    os.environ["PYTHONPATH"] = str(checkout)
    options = ["--interpret", "--games", games, "--seed", 1, "--workers", 1, "--out", "run", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        result = printed_json([*RUMMYSIM, "simulate", bot, "greedy", *options], folder)
        rows = rummysim.load(Path(folder, "run")).games.to_csv()
    habits = [[strategy[key] for key in ("discards_taken", "points_caught")] for strategy in result["strategies"]]
    return Match(result["turns"] / result["seconds"], (rows, habits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda text: Path(text).absolute(), help="the folder of another checkout")
    parser.add_argument("--games", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    if not (given.other / "rummysim" / "__init__.py").is_file():
        parser.error(f"{given.other} is not a checkout of rummysim")
    rows, ratios = [], []
    for bot in sorted(_BOTS.glob("*.py")):
        # The two take turns, so that a busy moment of the machine slows both.
        pairs = [(play(_HERE, bot, given.games), play(given.other, bot, given.games)) for _ in range(given.repeats)]
        if any(ours.outcome != theirs.outcome for ours, theirs in pairs):
            raise SystemExit(f"{bot.stem} plays other games in {given.other}.")
        ratios.append(statistics.median(ours.turns_a_second / theirs.turns_a_second for ours, theirs in pairs))
        rates = [statistics.median(match.turns_a_second for match in side) for side in zip(*pairs, strict=True)]
        rows.append([bot.stem, *(f"{rate:,.0f}" for rate in rates), f"{ratios[-1]:.2f}"])
    print_table("Turns a second, interpreted", ["bot", "here", "there", "ratio"], rows)
    print(f"\nThe games are the same. The median ratio is {statistics.median(ratios):.2f}.")


if __name__ == "__main__":
    main()
