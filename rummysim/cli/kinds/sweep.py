"""The `sweep` command."""

from typing import Annotated

from rummysim.cli.options import CommonOptions, Lineup, games_option, option, read_strategies, with_common_options
from rummysim.studies import defaults
from rummysim.values import split_setting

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
    from rummysim.cli.run_study import run_study
    from rummysim.studies.kinds.sweep import plan_sweep

    run_study(common, lambda pool: plan_sweep(pool, specs, axes, games))
