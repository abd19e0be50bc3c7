"""Indian rummy on one core: the solver beside the scorer of arXiv 2601.00024, and the bots beside the baseline."""

import argparse
import functools
import importlib
import json
import os
import random
import sys
import time
from ctypes import Structure, c_int64
from pathlib import Path
from typing import Annotated

from benchmarks.paper_bot import number_of
from benchmarks.speed import Measure, baseline_rate, side_by_side, turns_a_second
from benchmarks.tools import print_table, rate_of
from rummysim.engine.cards import parse_cards
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.multisets import multiset_of
from rummysim.engine.state import Hand, house_rules
from rummysim.engine.wide_melds import wild_cards
from rummysim.games import GAMES
from rummysim.games.indian.solver import least_points
from rummysim.jit.decorators import record

Case = tuple[list[str], str]  # A hand and its wild rank.
_RANKS, _MOST, _THEIRS = "A23456789TJQK", 4096, 40
_apart = KernelsApart("the benchmark's loop")


@record
class Batch(Structure):
    size: int
    once: Annotated[list[int], c_int64 * _MOST]
    more: Annotated[list[int], c_int64 * _MOST]
    wild: Annotated[list[int], c_int64 * _MOST]


@_apart
def solve(hand: Hand, batch: Batch) -> int:
    total = 0
    for at in range(batch.size):
        hand.now.wild = batch.wild[at]
        total += least_points(hand, batch.once[at], batch.more[at])
    return total


def _ours(cases: list[Case]) -> float:
    hand, batch, solver = (
        Hand(rules=house_rules(GAMES["indian"].rules(), 2)),
        Batch(len(cases)),
        solve.of(GAMES["indian"]),
    )
    for at, (cards, wild) in enumerate(cases):
        batch.once[at], batch.more[at] = multiset_of(parse_cards(cards))
        batch.wild[at] = wild_cards(parse_cards([wild + "c"])[0])
    return rate_of(lambda: len(cases) * (solver(hand, batch) >= 0))


def _theirs(cases: list[Case]) -> float:
    scorer, began = importlib.import_module("rummy").mscore, time.perf_counter()
    for cards, wild in random.sample(cases, _THEIRS):
        scorer(list(map(number_of, cards)), number_of(wild + "c"))
    return _THEIRS / (time.perf_counter() - began)


def _cases() -> dict[str, list[Case]]:
    deck, chance = [rank + suit for rank in _RANKS for suit in "cdhs"] * 2 + ["Jk"] * 2, random.Random(1)
    labelled = (Path(__file__).parents[1] / "tests" / "data" / "indian_hands.jsonl").read_text().splitlines()
    return {
        "hands as dealt": [(chance.sample(deck, 13), chance.choice(_RANKS)) for _ in range(_MOST)],
        "the hard hands of the tests": [(one["cards"].split(), one["wild"]) for one in map(json.loads, labelled)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=lambda text: Path(text).absolute(), help="as for benchmarks.speed")
    parser.add_argument("--paper", metavar="FOLDER", help="your copy of the paper's code")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    def turns(lineup: str, games: str, *options: str) -> Measure:
        return functools.partial(turns_a_second, lineup, games, *(options or ("--rules", "indian")))

    pairs: dict[str, tuple[Measure, Measure]] = {}
    if given.paper:
        sys.path.append(given.paper)
        for name, cases in _cases().items():
            pairs[f"{name}, over the paper's scorer"] = (
                functools.partial(_ours, cases),
                functools.partial(_theirs, cases),
            )
    against = (
        functools.partial(baseline_rate, given.baseline, 2)
        if given.baseline
        else turns("greedy greedy", "30k", "--rules", "classic")
    )
    pairs |= {
        "turns of greedy against greedy": (turns("greedy greedy", "20k"), against),
        "turns of six times greedy": (turns("greedy " * 6, "9k"), against),
        "turns of heuristic against greedy": (turns("heuristic greedy", "2k"), against),
        "turns of champion against greedy": (turns("champion greedy", "600"), against),
        "turns of greedy at Basic Rummy with two jokers": (turns("greedy greedy", "5k", "--rule", "jokers=2"), against),
        "the same with two decks": (turns("greedy greedy", "5k", "--rule", "jokers=2", "--rule", "decks=2"), against),
    }
    rows = [side_by_side(name, *pair, given.repeats) for name, pair in pairs.items()]
    print_table("Turns are over the baseline's, or else over Basic Rummy's", ["", "a second", "ratio", "range"], rows)


if __name__ == "__main__":
    main()
