"""The commands that play many games."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from rummysim.cli.options import NAMING, CommonOptions, Players, RunName, argument, option, with_common_options
from rummysim.cli.output import print_json
from rummysim.errors import StrategyError
from rummysim.files import check_writable
from rummysim.report.document import REPORT_SUFFIXES
from rummysim.studies import defaults
from rummysim.studies.options import GAMES, Options
from rummysim.values import show, split_setting

if TYPE_CHECKING:
    from rummysim.store.manifest import Manifest
    from rummysim.studies.worker_pool import WorkerPool

Lineup = Annotated[list[str], argument("A B [C [D]]", NAMING)]
_COUNT = "Write it as 10000, 1e6, 250k or 1M."


def _checked(common: CommonOptions, games: str | None, strategies: Sequence[str | None] = ()) -> Options:
    """Finds most mistakes in the time that it takes to read the arguments."""
    from rummysim.bots.naming import name_entrants

    options = common.checked()
    if games is not None:
        GAMES.read("games", games)
    name_entrants([name for name in strategies if name is not None])
    if common.report is not None:
        check_writable(common.report, REPORT_SUFFIXES)
    return options


def _start(
    common: CommonOptions, options: Options, plan: "Callable[[WorkerPool], Manifest]", forfeits: bool = False
) -> None:
    from rummysim.studies.worker_pool import WorkerPool

    with WorkerPool(options, "forfeit" if forfeits else "stop") as pool:
        try:
            manifest = plan(pool)
        except StrategyError as error:
            if common.as_json:
                print_json({"error": str(error), "complete": False, "games": 0})
            raise
        from rummysim.cli import run_study

        run_study.start(common, pool, manifest)


@with_common_options()
def simulate(
    common: CommonOptions,
    strategies: Lineup,
    games: Annotated[str, option("--games", metavar="N", help=f"Rounded up to whole boards. {_COUNT}")] = str(
        defaults.GAMES
    ),
) -> None:
    """Play one line-up: who wins, by how much, and how sure is that?"""
    options = _checked(common, games, strategies)
    from rummysim.studies.kinds.simulate import plan_simulation

    _start(common, options, lambda pool: plan_simulation(pool, strategies, games))


@with_common_options()
def tournament(
    common: CommonOptions,
    entrants: Annotated[list[str], argument("ENTRANT...", f"{NAMING} A folder enters all its bots.")],
    players: Players = "2",
    games: Annotated[str | None, option("--games", metavar="N", help=f"Games at each table. {_COUNT}")] = None,
    total_games: Annotated[
        str | None,
        option(
            "--total-games", metavar="N", help=f"A budget for all tables instead.  [default: {defaults.TOTAL_GAMES}]"
        ),
    ] = None,
) -> None:
    """Rate and rank many strategies."""
    options = _checked(common, games, entrants)
    from rummysim.studies.kinds.tournament import plan_tournament

    _start(common, options, lambda pool: plan_tournament(pool, entrants, players, games, total_games), forfeits=True)


@with_common_options()
def compare(
    common: CommonOptions,
    a: Annotated[str, argument("A", f"The new version. {NAMING}")],
    b: Annotated[str, argument("B", "The old version.")],
    against: Annotated[
        str | None, option("--against", metavar="C", help="Compare how each does against C instead.")
    ] = None,
    elo0: Annotated[str, option("--elo0", metavar="ELO", help="The gain under H0.")] = show(defaults.ELO0),
    elo1: Annotated[str, option("--elo1", metavar="ELO", help="The gain under H1.")] = show(defaults.ELO1),
    alpha: Annotated[str, option("--alpha", metavar="P", help="The chance of a false H1.")] = show(defaults.ERROR_RATE),
    beta: Annotated[str, option("--beta", metavar="P", help="The chance of a false H0.")] = show(defaults.ERROR_RATE),
    max_games: Annotated[str, option("--max-games", "--games", metavar="N", help="When to give up.")] = str(
        defaults.MAX_GAMES
    ),
) -> None:
    """Play only until it is clear whether A is better than B."""
    options = _checked(common, max_games, [a, b, against])
    from rummysim.studies.kinds.compare import plan_comparison, read_test

    test = read_test(elo0, elo1, alpha, beta)
    _start(common, options, lambda pool: plan_comparison(pool, a, b, against, test, max_games))


@with_common_options()
def sweep(
    common: CommonOptions,
    strategies: Lineup,
    vary: Annotated[
        list[str],
        option(
            "--vary",
            metavar="KEY=V1,V2",
            help="A house rule, players, or a parameter of A. LOW:HIGH:STEP works too; two make a grid.",
        ),
    ],
    games: Annotated[str, option("--games", metavar="N", help=f"Games at each point. {_COUNT}")] = str(defaults.GAMES),
) -> None:
    """Play the same boards under each value of a setting."""
    options, axes = (_checked(common, games, strategies), [split_setting(text, "target=50,100,200") for text in vary])
    from rummysim.studies.kinds.sweep import plan_sweep

    _start(common, options, lambda pool: plan_sweep(pool, strategies, axes, games))


@with_common_options("out")
def tune(
    common: CommonOptions,
    strategy: Annotated[str, argument("A", f"The strategy to tune. {NAMING}")],
    league: Annotated[
        list[str] | None, argument("[--against B ...]", "Opponents, as in --against greedy counter.")
    ] = None,
    against: Annotated[
        list[str] | None,
        option("--against", metavar="B...", help=f"One opponent, or a league.  [default: {defaults.OPPONENT}]"),
    ] = None,
    games: Annotated[str, option("--games", metavar="N", help=f"The whole budget. {_COUNT}")] = str(
        defaults.TUNING_GAMES
    ),
    params: Annotated[
        list[str] | None, option("--param", metavar="NAME", help="Search only this one; may be repeated.")
    ] = None,
    players: Players = "2",
    target_rate: Annotated[
        str | None, option("--target-rate", metavar="RATE", help="Aim at this win rate, such as 0.35.")
    ] = None,
    out: Annotated[str | None, option("--out", metavar="FILE.toml", help="Write the result as a strategy.")] = None,
    folder: Annotated[
        str | None, option("--folder", metavar="DIR", help="The run folder.  [default: a new one under runs/]")
    ] = None,
) -> None:
    """Search a strategy's parameters."""
    opponents = [*(against or []), *(league or [])] or [defaults.OPPONENT]
    options = _checked(dataclasses.replace(common, out=folder), games, [strategy, *opponents])
    from rummysim.studies.kinds.tune import plan_tuning

    _start(
        common,
        options,
        lambda pool: plan_tuning(pool, strategy, opponents, games, params, players, target_rate, out),
    )


@with_common_options("seed", "rules", "rule", "out", "tallies_only")
def resume(
    common: CommonOptions,
    run: RunName,
    games: Annotated[str | None, option("--games", metavar="N", help="Extend the run to this many games.")] = None,
) -> None:
    """Finish an interrupted run, or extend a finished one."""
    options = _checked(common, games)
    from rummysim.cli import run_study

    run_study.resume(common, options, run, games)


COMMANDS = [simulate, tournament, compare, sweep, tune, resume]
