"""This module chooses boards or independent deals. A deck is played twice only where no seat can remember it."""

import dataclasses
import logging

from rummysim.common.text import listed
from rummysim.runs.plans.plan import Plan, with_own_boards
from rummysim.runs.worker_pool import WorkerPool

log = logging.getLogger("rummysim")
_AFRESH = "every seat starts each game afresh"
_UNCONFINED = "a strategy that is not confined could remember a deck"


def _programs(plan: Plan) -> list[str]:
    return list(dict.fromkeys(entrant.label for entrant in plan.strategies if entrant.command))


def on_boards(pool: WorkerPool, plan: Plan) -> str:
    """Makes programs restart for every game, so that they forget the decks. Returns why boards are used."""
    if _programs(plan) and not pool.restart_programs:
        pool.restart_programs = True
        log.warning(
            "On boards, %s gets a new process for every game, so as to forget its deck.", listed(_programs(plan))
        )
    return _AFRESH if pool.confines(plan) else f"that was asked for, though {_UNCONFINED}"


def with_deals(pool: WorkerPool, plan: Plan) -> tuple[Plan, str]:
    """Returns the plan with the deals that were asked for or that its strategies allow, and the reason."""
    asked, confined = pool.options.deals, pool.confines(plan)
    remembering = [] if pool.restart_programs else _programs(plan)
    if asked == "boards" or (not asked and confined and not remembering):
        return plan, on_boards(pool, plan)
    why = f"{listed(remembering)} could remember a deck" + " (--restart-programs prevents that)" if remembering else ""
    why = "that was asked for" if asked else why if confined else _UNCONFINED
    tables = with_own_boards(plan.tables, plan.tables[0].first_board)
    return dataclasses.replace(plan, independent=True, tables=tables), why
