"""This module defines the `simulate` command."""

from typing import Annotated

from rummysim.cli.options import CommonOptions, Lineup, games_option, read_strategies, with_common_options
from rummysim.runs import defaults


@with_common_options()
def simulate(
    common: CommonOptions,
    strategies: Lineup,
    games: Annotated[str, games_option("Rounded up to whole boards.")] = str(defaults.GAMES),
) -> None:
    """Play one line-up: who wins, by how much, and how sure is that?"""
    specs = read_strategies(strategies)
    from rummysim.studies.run_study import run_study
    from rummysim.studies.simulate.study import STUDY, plan_simulation

    run_study(STUDY, common, lambda pool: plan_simulation(pool, specs, games))


COMMAND = "simulate", simulate
