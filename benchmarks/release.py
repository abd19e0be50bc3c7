"""The speed of users' bots against greedy, in this checkout over another: compiled, interpreted and as programs."""

import argparse
import os
import shlex
import statistics
import sys
from pathlib import Path

from benchmarks.tools import print_table, result_of

_HERE = Path(__file__).parents[1]
_BOTS = sorted((_HERE / "tests" / "bots" / "ordinary").glob("*.py"))
_PROGRAMS = [
    f"exec:{shlex.join([runtime, str(_HERE / 'examples' / name)])}"
    for runtime, name in (("node", "bot.js"), (sys.executable, "bot.py"))
]


def _play(checkout: Path, words: list[object], games: int) -> tuple[float, float]:
    """Turns and games a second."""
    os.environ["PYTHONPATH"] = str(checkout)
    result = result_of("simulate", *words, "greedy", "--games", games, "--seed", 1, "--workers", 1)
    return result["turns"] / result["seconds"], result["games"] / result["seconds"]


def _ratio(other: Path, words: list[object], first_games: int, seconds: float, repeats: int) -> float:
    games = 2 + int(seconds * _play(other, words, first_games)[1])
    # The two take turns, so that a busy moment of the machine slows both.
    return statistics.median(_play(_HERE, words, games)[0] / _play(other, words, games)[0] for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda text: Path(text).absolute(), help="the folder of another checkout")
    parser.add_argument("--seconds", type=float, default=2, help="of play in each run")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="take one in so many of the twenty bots")
    given = parser.parse_args()
    if not (given.other / "rummysim" / "__init__.py").is_file():
        parser.error(f"{given.other} is not a checkout of rummysim")
    kinds: dict[str, tuple[list[list[object]], int]] = {
        "compiled": ([[bot] for bot in _BOTS[:: given.every]], 1000),
        "interpreted": ([[bot, "--interpret"] for bot in _BOTS[:: given.every]], 10),
        "programs": ([[program] for program in _PROGRAMS], 60),
    }
    rows = []
    for kind, (strategies, first_games) in kinds.items():
        ratios = [_ratio(given.other, words, first_games, given.seconds, given.repeats) for words in strategies]
        rows.append([kind, len(ratios), f"{statistics.median(ratios):.2f}", f"{min(ratios):.2f} to {max(ratios):.2f}"])
    print_table("Turns a second, here over there", ["", "bots", "median", "range"], rows)


if __name__ == "__main__":
    main()
