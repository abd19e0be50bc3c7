"""This module defines the `balance` command."""

from typing import Annotated

from rummysim.cli.options import CommonOptions, Players, option, with_common_options

_GAMES = "Games at each table, as in 5000 or 20k.  [default: as many as take about a minute on two cores]"
_FOR_USERS_BOTS = (
    "on_error", "move_timeout", "load_timeout", "restart_programs", "log_protocol", "interpret", "trust", "allow",
    "memory_limit",
)  # fmt: skip


@with_common_options("deals", "tallies_only", *_FOR_USERS_BOTS)
def balance(
    common: CommonOptions,
    players: Players = "2",
    games: Annotated[str | None, option("--games", metavar="N", help=_GAMES)] = None,
) -> None:
    """Say what a set of rules is like as a game."""
    from rummysim.studies.balance.study import STUDY, plan_balance
    from rummysim.studies.run_study import run_study

    run_study(STUDY, common, lambda pool: plan_balance(pool, players, games))


COMMAND = "balance", balance
