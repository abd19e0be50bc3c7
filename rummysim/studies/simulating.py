"""Plans one line-up."""

from typing import Any

from rummysim.bots.naming import Named, as_list, name_strategy, tell_apart
from rummysim.errors import InputError
from rummysim.runs.manifest import Manifest
from rummysim.runs.plan import Plan, Table
from rummysim.studies.options import GAMES
from rummysim.studies.studio import Studio, rounds_for


def name_lineup(strategies: Any) -> list[Named]:
    given = as_list(strategies)
    if not 2 <= len(given) <= 4:
        cure = "For more, use `tournament`." if len(given) > 4 else "Add an opponent, such as greedy."
        raise InputError(f"A table seats 2 to 4 strategies, not {len(given)}. {cure}")
    return tell_apart([name_strategy(one) for one in given])


def plan_simulation(studio: Studio, strategies: Any, games: int | str) -> Manifest:
    named, count = name_lineup(strategies), GAMES.read("games", games)
    studio.options.rules.cards_dealt(len(named))
    table = Table(tuple(range(len(named))))
    entrants = tuple(studio.admit(named))
    plan = Plan(studio.options.seed, rounds_for(count, table.games), entrants, (studio.options.rules,), (table,))
    return studio.manifest("simulate", plan, [*(one.text for one in named), "--games", plan.games])
