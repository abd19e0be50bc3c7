"""This module defines the `compare` command."""

from typing import Annotated

from rummysim.cli.options import NAMING, CommonOptions, argument, option, read_strategies, with_common_options
from rummysim.common.errors import InputError
from rummysim.common.values import show
from rummysim.runs.defaults import ELO0, ELO1, ERROR_RATE, MAX_GAMES

_AGAINST = "Compare how each does against these opponents instead."
_PLAYERS = "Seats at each table. B, or one opponent, takes all but one."


@with_common_options()
def compare(
    common: CommonOptions,
    a: Annotated[str, argument("A", f"The new version. {NAMING}")],
    b: Annotated[str, argument("B", "The old version.")],
    league: Annotated[
        list[str] | None, argument("[--against C ...]", "Opponents, as in --against greedy counter.")
    ] = None,
    against: Annotated[list[str] | None, option("--against", metavar="C...", help=_AGAINST)] = None,
    players: Annotated[str, option("--players", metavar="2..6", help=_PLAYERS)] = "2",
    elo0: Annotated[
        str, option("--elo0", metavar="ELO", help="The gain under H0; on points, in normalised Elo.")
    ] = show(ELO0),
    elo1: Annotated[str, option("--elo1", metavar="ELO", help="The gain under H1.")] = show(ELO1),
    alpha: Annotated[str, option("--alpha", metavar="P", help="The chance of a false H1.")] = show(ERROR_RATE),
    beta: Annotated[str, option("--beta", metavar="P", help="The chance of a false H0.")] = show(ERROR_RATE),
    max_games: Annotated[str, option("--max-games", "--games", metavar="N", help="When to give up.")] = str(MAX_GAMES),
) -> None:
    """Play only until it is clear whether A is better than B."""
    if league and not against:
        raise InputError(
            "compare takes two strategies. Put --against before opponents, or rank many with `tournament`."
        )
    specs = read_strategies([a, b, *(against or []), *(league or [])])
    from rummysim.studies.compare.study import STUDY, plan_comparison, read_test
    from rummysim.studies.run_study import run_study

    run_study(
        STUDY, common, lambda pool: plan_comparison(pool, specs, players, read_test(elo0, elo1, alpha, beta), max_games)
    )


COMMAND = "compare", compare
