"""This module defines the `tune` command."""

import dataclasses
from typing import Annotated

from rummysim.cli.options import (
    NAMING,
    RUN_FOLDER,
    CommonOptions,
    argument,
    games_option,
    option,
    read_strategies,
    with_common_options,
)
from rummysim.runs import defaults

_LEAGUE = "Opponents, as in --against greedy counter."
_AGAINST = f"One opponent, or a league.  [default: {defaults.OPPONENT}]"
_PLAYERS = "Seats at each table.  [default: one more than the copies]"
_COPIES = "Seats that the tuned strategy takes. The win rate is theirs together."
_PARAM, _TARGET = "Search only this one; may be repeated.", "Aim at this win rate, such as 0.35."


@with_common_options("out")
def tune(
    common: CommonOptions,
    strategy: Annotated[str, argument("A", f"The strategy to tune. {NAMING}")],
    league: Annotated[list[str] | None, argument("[--against B ...]", _LEAGUE)] = None,
    against: Annotated[list[str] | None, option("--against", metavar="B...", help=_AGAINST)] = None,
    games: Annotated[str, games_option("The whole budget.")] = str(defaults.TUNING_GAMES),
    params: Annotated[list[str] | None, option("--param", metavar="NAME", help=_PARAM)] = None,
    players: Annotated[str | None, option("--players", metavar="2..6", help=_PLAYERS)] = None,
    copies: Annotated[str, option("--copies", metavar="1|2|3", help=_COPIES)] = "1",
    target_rate: Annotated[str | None, option("--target-rate", metavar="RATE", help=_TARGET)] = None,
    out: Annotated[str | None, option("--out", metavar="FILE.toml", help="Write the result as a strategy.")] = None,
    folder: Annotated[str | None, option("--folder", metavar="DIR", help=RUN_FOLDER)] = None,
) -> None:
    """Search a strategy's parameters."""
    common = dataclasses.replace(common, out=folder)
    own, *others = read_strategies([strategy, *([*(against or []), *(league or [])] or [defaults.OPPONENT])])
    from rummysim.studies.run_study import run_study
    from rummysim.studies.tune.study import STUDY, plan_tuning

    run_study(
        STUDY, common, lambda pool: plan_tuning(pool, own, others, games, params, players, target_rate, out, copies)
    )


COMMAND = "tune", tune
