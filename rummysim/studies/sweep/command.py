"""This module defines the `sweep` command."""

from typing import Annotated

from rummysim.cli.options import CommonOptions, Lineup, games_option, option, read_strategies, with_common_options
from rummysim.common.values import split_setting
from rummysim.runs import defaults

_VARY = "A house rule, players, or a parameter, such as risk or b.risk. LOW:HIGH:STEP works too; two make a grid."


@with_common_options()
def sweep(
    common: CommonOptions,
    strategies: Lineup,
    vary: Annotated[list[str], option("--vary", metavar="KEY=V1,V2", help=_VARY)],
    games: Annotated[str, games_option("Games at each point.")] = str(defaults.GAMES),
) -> None:
    """Play the same boards under each value of a setting."""
    specs, axes = read_strategies(strategies), [split_setting(text, "target=50,100,200") for text in vary]
    from rummysim.studies.run_study import run_study
    from rummysim.studies.sweep.study import STUDY, plan_sweep

    run_study(STUDY, common, lambda pool: plan_sweep(pool, specs, axes, games))


COMMAND = "sweep", sweep
