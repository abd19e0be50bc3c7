"""Plans one line-up."""

from typing import Any

from rummysim.bots.naming import StrategySpec, as_list, name_strategy, tell_apart
from rummysim.errors import InputError
from rummysim.plans.plan import Plan, Table
from rummysim.store.manifest import Manifest
from rummysim.studies.options import GAMES
from rummysim.studies.worker_pool import WorkerPool, rounds_for


def name_lineup(strategies: Any) -> list[StrategySpec]:
    given = as_list(strategies)
    if not 2 <= len(given) <= 4:
        cure = "For more, use `tournament`." if len(given) > 4 else "Add an opponent, such as greedy."
        raise InputError(f"A table seats 2 to 4 strategies, not {len(given)}. {cure}")
    return tell_apart([name_strategy(one) for one in given])


def plan_simulation(pool: WorkerPool, strategies: Any, games: int | str) -> Manifest:
    named, count = name_lineup(strategies), GAMES.read("games", games)
    pool.options.rules.cards_dealt(len(named))
    table = Table(tuple(range(len(named))))
    entrants = tuple(pool.load(named))
    plan = Plan(pool.options.seed, rounds_for(count, table.games), entrants, (pool.options.rules,), (table,))
    return pool.manifest("simulate", plan, [*(one.text for one in named), "--games", plan.games])
