"""This benchmark sets this checkout against another: the time of a short match, and the speed of each kind of bot."""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.tools import RUMMYSIM, print_table, result_of, wall_seconds

_HERE = Path(__file__).parents[1]
_BOTS = sorted((_HERE / "tests" / "bots" / "ordinary").glob("*.py"))
_PROGRAMS = [
    f"exec:{shlex.join([runtime, str(_HERE / 'examples' / name)])}"
    for runtime, name in (("node", "bot.js"), (sys.executable, "bot.py"))
]


def _play(checkout: Path, words: list[object], games: int) -> tuple[float, float]:
    """Returns the turns and the games a second."""
    os.environ["PYTHONPATH"] = str(checkout)
    result = result_of("simulate", *words, "greedy", "--games", games, "--seed", 1, "--workers", 1)
    return result["turns"] / result["seconds"], result["games"] / result["seconds"]


def _ratio(other: Path, words: list[object], first_games: int, seconds: float, repeats: int) -> float:
    games = 2 + int(seconds * _play(other, words, first_games)[1])
    # The two take turns, so that a busy moment of the machine slows both.
    return statistics.median(_play(_HERE, words, games)[0] / _play(other, words, games)[0] for _ in range(repeats))


def _seconds_for(checkout: Path, command: str, folder: str) -> float:
    return wall_seconds([*RUMMYSIM, *command.split()], folder, PYTHONPATH=str(checkout))


def _short_matches(other: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        _seconds_for(other, "new starter.py", folder)
        for bot in ("starter.py", "champion"):
            command = f"simulate {bot} greedy --games 20 --seed 1"
            pairs = [[_seconds_for(checkout, command, folder) for checkout in (_HERE, other)] for _ in range(8)]
            del pairs[0]  # The first pair fills the caches.
            seconds = [f"{statistics.median(side):.2f}" for side in zip(*pairs, strict=True)]
            rows.append([bot, *seconds, *_median_and_range([here / there for here, there in pairs])])
    print_table("Seconds for 20 games, from start to end", ["", "here", "there", "ratio", "range"], rows)


def _median_and_range(ratios: list[float]) -> list[str]:
    return [f"{statistics.median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda text: Path(text).absolute(), help="the folder of another checkout")
    parser.add_argument("--seconds", type=float, default=2, help="of play in each run")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="take one in so many of the twenty bots")
    given = parser.parse_args()
    if not (given.other / "rummysim" / "__init__.py").is_file():
        parser.error(f"{given.other} is not a checkout of rummysim")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    _short_matches(given.other)
    kinds: dict[str, tuple[list[list[object]], int]] = {
        "bundled": ([["greedy"], ["heuristic"], ["champion"], ["greedy", "--rules", "gin"]], 1000),
        "compiled": ([[bot] for bot in _BOTS[:: given.every]], 1000),
        "interpreted": ([[bot, "--interpret"] for bot in _BOTS[:: given.every]], 10),
        "programs": ([[program] for program in _PROGRAMS], 60),
    }
    rows = []
    for kind, (strategies, first_games) in kinds.items():
        ratios = [_ratio(given.other, words, first_games, given.seconds, given.repeats) for words in strategies]
        rows.append([kind, len(ratios), *_median_and_range(ratios)])
    print_table("Turns a second, here over there", ["", "bots", "median", "range"], rows)


if __name__ == "__main__":
    main()
