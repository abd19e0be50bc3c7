"""This module defines the `tournament` command."""

from typing import Annotated

from rummysim.cli.options import (
    NAMING,
    Anchor,
    CommonOptions,
    Players,
    argument,
    games_option,
    option,
    with_common_options,
)
from rummysim.runs import defaults

_GAUNTLET = "Play only the tables at which A sits. It may be an entrant, or one more."
_BUDGET = f"A budget for all tables instead.  [default: {defaults.TOTAL_GAMES}]"


@with_common_options()
def tournament(
    common: CommonOptions,
    entrants: Annotated[list[str], argument("ENTRANT...", f"{NAMING} A folder enters all its bots.")],
    players: Players = "2",
    games: Annotated[str | None, games_option("Games at each table.")] = None,
    total_games: Annotated[str | None, option("--total-games", metavar="N", help=_BUDGET)] = None,
    gauntlet: Annotated[str | None, option("--gauntlet", metavar="A", help=_GAUNTLET)] = None,
    anchor: Anchor = None,
) -> None:
    """Rate and rank many strategies."""
    from rummysim.runs.naming import name_entrants

    field = name_entrants(entrants)
    from rummysim.studies.run_study import run_study
    from rummysim.studies.tournament.study import STUDY, plan_tournament

    run_study(STUDY, common, lambda pool: plan_tournament(pool, field, players, games, total_games, gauntlet, anchor))


COMMAND = "tournament", tournament
