"""These helpers plan any kind of run: its line-up, its number of rounds and its manifest."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.shell import command_line
from rummysim.engine.state import MOST_SEATS
from rummysim.runs.deals import with_deals
from rummysim.runs.naming import StrategySpec, as_list, name_strategy, tell_apart
from rummysim.runs.options import OBJECTIVES, Objective
from rummysim.runs.plans.plan import Plan
from rummysim.runs.store.manifest import Manifest, SourceEntry
from rummysim.runs.worker_pool import WorkerPool

log = logging.getLogger("rummysim")


def name_lineup(strategies: Any) -> list[StrategySpec]:
    given = as_list(strategies)
    if not 2 <= len(given) <= MOST_SEATS:
        cure = "For more, use `tournament`." if len(given) > MOST_SEATS else "Add an opponent, such as greedy."
        raise InputError(f"A table seats 2 to {MOST_SEATS} strategies, not {len(given)}. {cure}")
    return tell_apart([name_strategy(one) for one in given])


def rounds_for(games: int, games_a_round: int) -> int:
    rounds = -(-games // games_a_round)
    if (total := rounds * games_a_round) != games:
        log.warning(
            "Playing %s games, not %s, so that all seatings are played equally often.", f"{total:,}", f"{games:,}"
        )
    return rounds


def check_size(plan: Plan) -> Plan:
    if plan.games > limits.GAMES + plan.round_games:
        raise InputError(f"That is {plan.games:,} games, and the limit for a run is {limits.GAMES:,}.")
    return plan


def new_manifest(
    pool: WorkerPool,
    kind: str,
    plan: Plan,
    words: Sequence[object],
    settings: object = None,
    objective: Objective | None = None,
) -> Manifest:
    """Returns a new run's manifest. `words` are the command's arguments, and `settings` is the kind's dataclass.

    Give `objective` if the words imply one.
    """
    options = pool.options
    objective = OBJECTIVES.read("objective", objective or options.objective or options.rules.objective)
    if objective != Manifest.objective:
        options = dataclasses.replace(options, objective=objective)
    plan, deals_reason = with_deals(pool, plan)
    for warning in dict.fromkeys(text for rules in plan.variants for text in rules.idle_rules()):
        log.warning("%s", warning)
    used = {entrant.source: pool.sources[entrant.source] for entrant in (*plan.strategies, *pool.unloaded.values())}
    return Manifest(
        kind,
        check_size(plan),
        {digest: SourceEntry.of(source) for digest, source in used.items()},
        command_line(kind, *words, *options.flags()),
        vars(settings) if settings else {},
        objective=objective,
        keep_games=not pool.options.tallies_only,
        excluded={label: failure.reason for label, failure in pool.unloadable.items()},
        unloaded=dict(pool.unloaded),
        about={entrant.label: pool.about.get(entrant.label, "") for entrant in plan.strategies},
        confined=pool.confines(plan),
        deals_reason=deals_reason,
        is_own=True,
        **pool.settings,
        memory_limit=pool.rights.memory,
    )
