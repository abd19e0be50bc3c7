"""The commands that play many games."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from rummysim.cli.options import NAMING, Players, RunName, Shared, argument, option, with_shared_options
from rummysim.cli.output import print_json
from rummysim.errors import StrategyError
from rummysim.files import check_writable
from rummysim.report.document import REPORT_SUFFIXES
from rummysim.studies import defaults
from rummysim.studies.options import GAMES, Options
from rummysim.values import show, split_setting

if TYPE_CHECKING:
    from rummysim.runs.manifest import Manifest
    from rummysim.studies.studio import Studio

Lineup = Annotated[list[str], argument("A B [C [D]]", NAMING)]
_COUNT = "Write it as 10000, 1e6, 250k or 1M."


def _checked(shared: Shared, games: str | None, strategies: Sequence[str | None] = ()) -> Options:
    """Finds most mistakes in the time that it takes to read the arguments."""
    from rummysim.bots.naming import name_entrants

    options = shared.checked()
    if games is not None:
        GAMES.read("games", games)
    name_entrants([name for name in strategies if name is not None])
    if shared.report is not None:
        check_writable(shared.report, REPORT_SUFFIXES)
    return options


def _start(shared: Shared, options: Options, plan: "Callable[[Studio], Manifest]", forfeits: bool = False) -> None:
    from rummysim.studies.studio import Studio

    with Studio(options, "forfeit" if forfeits else "stop") as studio:
        try:
            manifest = plan(studio)
        except StrategyError as error:
            if shared.as_json:
                print_json({"error": str(error), "complete": False, "games": 0})
            raise
        from rummysim.cli import conducting

        conducting.start(shared, studio, manifest)


@with_shared_options()
def simulate(
    shared: Shared,
    strategies: Lineup,
    games: Annotated[str, option("--games", metavar="N", help=f"Rounded up to whole boards. {_COUNT}")] = str(
        defaults.GAMES
    ),
) -> None:
    """Play one line-up: who wins, by how much, and how sure is that?"""
    options = _checked(shared, games, strategies)
    from rummysim.studies.simulating import plan_simulation

    _start(shared, options, lambda studio: plan_simulation(studio, strategies, games))


@with_shared_options()
def tournament(
    shared: Shared,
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
    options = _checked(shared, games, entrants)
    from rummysim.studies.tournaments import plan_tournament

    _start(
        shared, options, lambda studio: plan_tournament(studio, entrants, players, games, total_games), forfeits=True
    )


@with_shared_options()
def compare(
    shared: Shared,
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
    options = _checked(shared, max_games, [a, b, against])
    from rummysim.studies.comparing import plan_comparison, read_test

    test = read_test(elo0, elo1, alpha, beta)
    _start(shared, options, lambda studio: plan_comparison(studio, a, b, against, test, max_games))


@with_shared_options()
def sweep(
    shared: Shared,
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
    options, axes = (_checked(shared, games, strategies), [split_setting(text, "target=50,100,200") for text in vary])
    from rummysim.studies.sweeping import plan_sweep

    _start(shared, options, lambda studio: plan_sweep(studio, strategies, axes, games))


@with_shared_options("out")
def tune(
    shared: Shared,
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
    options = _checked(dataclasses.replace(shared, out=folder), games, [strategy, *opponents])
    from rummysim.studies.tuning import plan_tuning

    _start(
        shared,
        options,
        lambda studio: plan_tuning(studio, strategy, opponents, games, params, players, target_rate, out),
    )


@with_shared_options("seed", "rules", "rule", "out", "tallies_only")
def resume(
    shared: Shared,
    run: RunName,
    games: Annotated[str | None, option("--games", metavar="N", help="Extend the run to this many games.")] = None,
) -> None:
    """Finish an interrupted run, or extend a finished one."""
    options = _checked(shared, games)
    from rummysim.cli import conducting

    conducting.resume(shared, options, run, games)


COMMANDS = [simulate, tournament, compare, sweep, tune, resume]
