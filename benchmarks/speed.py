"""Speed through the command line with results stored, as ratios measured side by side."""

import argparse
import functools
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import lanes
from benchmarks.tools import RUMMYSIM, print_table, printed_json, result_of, wall_seconds

Measure = Callable[[], float]
# Each with the games that take about a second.
_HOUSE_RULES = {
    "target=1": "600k",
    "hand_size=3": "10k",
    "hand_size=13": "25k",
    "ace=either": "25k",
    "ace=around": "25k",
    "ace_points=15": "50k",
    "one_meld_per_turn=true": "25k",
    "layoff_needs_meld=true": "25k",
    "must_discard=true": "25k",
    "rediscard=true": "25k",
    "rummy_multiplier=10": "25k",
    "restock=turn_over": "25k",
    "max_restocks=0": "25k",
    "stalemate=lowest": "25k",
    "max_hands=1": "600k",
    "max_turns=10": "4k",
    "max_turns=1": "10k",
}


def turns_a_second(lineup: str, games: str, *options: object) -> float:
    result = result_of("simulate", *lineup.split(), "--games", games, "--workers", 1, *options)
    return float(result["turns"] / result["seconds"])


def baseline_rate(program: Path, players: int) -> float:
    result = printed_json([program, 30_000, players])
    return float(result["turns"] / result["seconds"])


def side_by_side(name: str, measure: Measure, against: Measure, repeats: int) -> list[str]:
    """The two take turns, so that a busy moment of the machine slows both."""
    pairs = [(measure(), against()) for _ in range(repeats)]
    ratios = [first / second for first, second in pairs]
    typical = statistics.median(first for first, _ in pairs)
    shown = f"{typical / 1e6:.1f}M" if typical > 1e6 else f"{typical:,.0f}" if typical > 100 else f"{typical:.2f}"
    return [name, shown, f"{statistics.median(ratios):.3g}", f"{min(ratios):.3g} to {max(ratios):.3g}"]


def _throughput(baseline: Path | None, starter: Path, repeats: int) -> None:
    def rate(*words: object) -> Measure:
        return functools.partial(turns_a_second, *words)  # type: ignore[arg-type]

    greedy, headers = rate("greedy greedy", "30k"), ["", "turns a second", "ratio", "range"]
    if baseline:
        rows = [
            side_by_side(
                f"{n} players", rate("greedy " * n, "48k"), functools.partial(baseline_rate, baseline, n), repeats
            )
            for n in (2, 3, 4)
        ]
        print_table("greedy against greedy on one worker, over the baseline", headers, rows)
    others = {
        "two workers, 300k games": rate("greedy greedy", "300k", "--workers", 2),
        "heuristic against greedy": rate("heuristic greedy", "80k"),
        "heuristic against itself": rate("heuristic heuristic", "400k"),
        "the starter against greedy": rate(f"{starter} greedy", "30k"),
        "the starter against itself": rate(f"{starter} {starter}", "30k"),
    }
    others |= {rule: rate("greedy greedy", games, "--rule", rule) for rule, games in _HOUSE_RULES.items()}
    rows = [
        side_by_side(name, measure, greedy, min(repeats, 3) if "=" in name else repeats)
        for name, measure in others.items()
    ]
    print_table("Over greedy against greedy on one worker", headers, rows)


def _start_up(folder: str, starter: Path, repeats: int) -> None:
    def imports() -> float:
        return wall_seconds([sys.executable, "-c", "import numba, pandas, pyarrow, scipy.special"])

    def match(first: object = "heuristic", **environment: str) -> float:
        return wall_seconds([*RUMMYSIM, "simulate", first, "greedy", "--games", 1000], folder, **environment)

    rows = [
        side_by_side("--help", lambda: wall_seconds([*RUMMYSIM, "--help"]), imports, repeats),
        side_by_side("a warm match of 1,000 games", match, imports, repeats),
    ]
    print_table(
        "Start-up, over importing Numba, pandas, pyarrow and scipy.special", ["", "seconds", "ratio", "range"], rows
    )

    compiles = []
    for _ in range(min(repeats, 3)):
        with tempfile.TemporaryDirectory() as cache:
            # The second run of each finds its code in the cache, so the difference is the compile.
            engine, bot = (
                match(name, RUMMYSIM_CACHE=cache) - match(name, RUMMYSIM_CACHE=cache) for name in ("greedy", starter)
            )
        compiles.append((engine, bot, bot / engine))
    medians = [f"{statistics.median(column):.2f}" for column in zip(*compiles, strict=True)]
    print_table("First compiles, in seconds", ["the engine", "the starter", "ratio"], [medians])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    about = "a program that takes GAMES PLAYERS, and prints JSON with its turns and seconds"
    parser.add_argument("baseline", nargs="?", type=lambda text: Path(text).absolute(), help=about)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        starter = Path(folder, "starter.py")
        wall_seconds([*RUMMYSIM, "new", starter])
        _throughput(given.baseline, starter, given.repeats)
        lanes.measure(starter)
        _start_up(folder, starter, given.repeats)


if __name__ == "__main__":
    main()
