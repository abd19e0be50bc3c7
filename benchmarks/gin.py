"""Gin rummy on one core, beside the other engines that play it."""

import argparse
import functools
import importlib.util
import os
from pathlib import Path

from benchmarks import rivals
from benchmarks.speed import Measure, baseline_rate, side_by_side
from benchmarks.tools import print_table, printed_json, result_of


def _rate(of: str, lineup: str = "greedy greedy", games: str = "120k") -> float:
    result = result_of("simulate", *lineup.split(), "--rules", "gin", "--games", games, "--workers", 1)
    return float(result[of] / result["seconds"])


def _eaai_rate(classes: str) -> float:
    result = printed_json(["java", "-cp", classes, Path(__file__).with_name("EaaiSpeed.java")])
    return float(result["hands"] / result["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=lambda text: Path(text).absolute(), help="as for benchmarks.speed")
    parser.add_argument("--eaai", metavar="CLASSES", help="your compiled copy of the EAAI-21 framework")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # Neither our writer nor Java's collector gets a second core.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    hands, turns = functools.partial(_rate, "hands"), functools.partial(_rate, "turns")
    pairs: dict[str, tuple[Measure, Measure]] = {}
    for module, name, rival in rivals.RIVALS:
        if importlib.util.find_spec(module):
            pairs[f"hands, over {name}"] = hands, rival
    if given.eaai:
        pairs["hands, over the EAAI-21 engine"] = hands, functools.partial(_eaai_rate, given.eaai)
    if given.baseline:
        pairs["turns, over the baseline's of Basic Rummy"] = turns, functools.partial(baseline_rate, given.baseline, 2)
    pairs["turns of heuristic against greedy, over greedy's"] = (
        functools.partial(_rate, "turns", "heuristic greedy", "20k"),
        turns,
    )
    rows = [side_by_side(name, *pair, given.repeats) for name, pair in pairs.items()]
    print_table("greedy against greedy at gin rummy, stored", ["", "a second", "ratio", "range"], rows)


if __name__ == "__main__":
    main()
