"""How often the intervals of `balance` hold the truth, which is taken from a far larger run on other boards."""

import argparse
import dataclasses
import math
from collections import Counter
from types import SimpleNamespace
from typing import Any

from benchmarks.tools import print_table
from rummysim.runs.options import RulesGiven, read_options
from rummysim.runs.plans.batch import Batch
from rummysim.runs.store.batch_files import games_table
from rummysim.runs.store.folder import Contents
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.stats.intervals import Estimate
from rummysim.studies.balance.results import Balance
from rummysim.studies.balance.study import plan_balance

# The rules, the players, the games at each table for the truth, and those of a trial.
CASES: list[tuple[RulesGiven, int, int, tuple[int, ...]]] = [
    ("classic", 2, 100_000, (4, 40, 300)),
    ("classic", 4, 48_000, (24, 240)),
    ({"max_hands": 1, "max_turns": 2, "stalemate": "lowest"}, 2, 400_000, (4, 40, 1000)),
    ("gin", 2, 40_000, (4, 100)),
    ("points", 3, 24_000, (6, 60)),
]


def _played(pool: WorkerPool, manifest: Manifest, first: int, rounds: int) -> Balance:
    """Returns the results of some rounds, without a run folder."""
    plan = dataclasses.replace(manifest.plan, rounds=first + rounds)
    outcome = pool.local.submit(pool.job(plan), Batch(first * plan.round_games, plan.games)).result()
    folder: Any = SimpleNamespace(manifest=manifest, games=lambda batch: games_table(plan, outcome), path=None)
    contents: Any = Contents([outcome])  # type: ignore[list-item]
    contents.tallies.add(outcome.tallies)
    return Balance(folder, contents)


def figures_of(run: Balance) -> dict[tuple[str, object], Estimate]:
    found: dict[tuple[str, object], Estimate] = {(name, 0): one for name, one in run.skill.items()}
    found |= {("seats", seat): own[run.judged.name] for seat, own in enumerate(run.seat_figures)}
    found |= {("comebacks", deficit): rate for deficit, (_, rate) in run.comeback_rates.items()}
    found |= {("ladder", bot): one for bot, one in enumerate(run.ratings[run.objective].estimates) if one.value}
    return found | {("restricted", name): run.judged.of(run.labels.index(name)) for name in run.moves_barred}


def coverage(
    rules: RulesGiven, players: int, large: int, sizes: tuple[int, ...], trials: int
) -> list[dict[str, float]]:
    """Returns, for each size, the coverage of each kind of figure."""
    with WorkerPool(read_options({"rules": rules, "seed": 1, "workers": 1})) as pool:
        manifest, found = plan_balance(pool, players, large), []
        first, step = manifest.plan.rounds, manifest.plan.tables[0].games
        truth = {key: one.value for key, one in figures_of(_played(pool, manifest, 0, first)).items()}
        for size in sizes:
            cases, held = Counter[str](), Counter[str]()
            for _ in range(trials):
                for key, one in figures_of(_played(pool, manifest, first, size // step)).items():
                    if not math.isnan(truth.get(key, math.nan)):
                        cases[key[0]] += 1
                        held[key[0]] += not one.differs_from(truth[key])
                first += size // step
            found.append({kind: held[kind] / cases[kind] for kind in cases})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials, rows = parser.parse_args().trials, []
    kinds = ["elo_spread", "points_spread", "games_to_tell", "deal_share", "ladder", "seats", "comebacks", "restricted"]
    for rules, players, large, sizes in CASES:
        for size, found in zip(sizes, coverage(rules, players, large, sizes, trials), strict=True):
            name = rules if isinstance(rules, str) else "two turns"
            rows.append([f"{name}, {players} players", size, *(f"{found[k]:.1%}" if k in found else "" for k in kinds)])
    print_table("Coverage", ["rules", "games", *kinds], rows)


if __name__ == "__main__":
    main()
