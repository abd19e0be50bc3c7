"""This module plans and plays the single line-up of `simulate`."""

from typing import Any, Unpack

from rummysim.runs import defaults
from rummysim.runs.options import GAME_COUNT, PlayOptions, read_options
from rummysim.runs.plans.plan import Plan, Table
from rummysim.runs.results.run import Run
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.planning import name_lineup, new_manifest, rounds_for
from rummysim.studies.simulate.report import MatchReport
from rummysim.studies.study import Study

STUDY = Study(Run, MatchReport)


def simulate(strategies: Any, games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]) -> Run:
    """Plays a line-up of 2 to 6 strategies, every board in every seating, and returns the results.

    >>> run = rummysim.simulate(["heuristic", "greedy"], games=1000, seed=1)
    >>> print(run.summary["win_rate"].idxmax())
    heuristic
    """
    with WorkerPool(read_options(options)) as pool:
        return STUDY.start(pool, plan_simulation(pool, strategies, games))


def plan_simulation(pool: WorkerPool, strategies: Any, games: int | str) -> Manifest:
    specs, count, rules = name_lineup(strategies), GAME_COUNT.read("games", games), pool.options.rules
    rules.cards_dealt(len(specs))
    table, entrants = Table(tuple(range(len(specs)))), tuple(pool.load(specs))
    plan = Plan(pool.options.seed, rounds_for(count, table.games), entrants, (rules,), (table,), copies_apart=True)
    return new_manifest(pool, "simulate", plan, [*(spec.text for spec in specs), "--games", plan.games])
