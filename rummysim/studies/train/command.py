"""This module defines the `train` command."""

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
from rummysim.common.errors import InputError, quoted
from rummysim.runs import defaults

_LEAGUE = f"Opponents, as in --against greedy counter. {NAMING}"
_AGAINST = "Learn to beat these.  [default: play against itself]"
_FROM = "Start from champion, or from a bot that train wrote.  [default: from nothing]"
_PLAYERS = "Seats at each table. Of several, as in 2,3,4, the first is played most.  [default: 2]"
_ALL_RULES = "Play 40% of the games under random mixes of house rules."


@with_common_options("out", "cluster", "on_error")
def train(
    common: CommonOptions,
    league: Annotated[list[str] | None, argument("[--against B ...]", _LEAGUE)] = None,
    against: Annotated[list[str] | None, option("--against", metavar="B...", help=_AGAINST)] = None,
    start: Annotated[str | None, option("--from", metavar="BOT", help=_FROM)] = None,
    games: Annotated[str, games_option("The whole budget.")] = str(defaults.TRAINING_GAMES),
    players: Annotated[str | None, option("--players", metavar="2..6", help=_PLAYERS)] = None,
    all_rules: Annotated[bool, option("--all-rules", help=_ALL_RULES)] = False,
    out: Annotated[str | None, option("--out", metavar="FILE.toml", help="Write the result as a strategy.")] = None,
    folder: Annotated[str | None, option("--folder", metavar="DIR", help=RUN_FOLDER)] = None,
) -> None:
    """Learn a bot for these rules."""
    if league and not against:
        raise InputError(f"Say what {quoted(league[0])} is for: --from to start from it, or --against to play it.")
    common, others = dataclasses.replace(common, out=folder), read_strategies([*(against or []), *(league or [])])
    first = read_strategies([start])[0] if start is not None else None
    from rummysim.studies.run_study import run_study
    from rummysim.studies.train.study import STUDY, plan_training

    run_study(STUDY, common, lambda pool: plan_training(pool, others or None, games, first, players, all_rules, out))


COMMAND = "train", train
