"""The functions that `import rummysim` offers. See docs/python.md."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack, cast

from rummysim.errors import InputError
from rummysim.results.comparison import Comparison
from rummysim.results.loading import open_folder
from rummysim.results.run import Run
from rummysim.results.sweep import Sweep
from rummysim.results.tournament import Tournament
from rummysim.results.tuning import Tuning
from rummysim.runs.folder import check_vacant
from rummysim.runs.plan import OnError
from rummysim.studies import defaults
from rummysim.studies.comparing import plan_comparison, read_test
from rummysim.studies.options import PathName, PlayOptions, read_options
from rummysim.studies.running import go_on, start
from rummysim.studies.simulating import plan_simulation
from rummysim.studies.studio import Studio
from rummysim.studies.sweeping import plan_sweep
from rummysim.studies.tournaments import plan_tournament
from rummysim.studies.tuning import plan_tuning


def _studio(options: Mapping[str, Any], on_error: OnError = "stop") -> Studio:
    checked = read_options(options)
    if checked.out:
        check_vacant(checked.out)
    return Studio(checked, on_error)


def simulate(strategies: Any, games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]) -> Run:
    """Plays a line-up of 2 to 4 strategies, every board in every seating."""
    with _studio(options) as studio:
        return start(studio, plan_simulation(studio, strategies, games), studio.options.out)


def tournament(
    entrants: Any,
    games: int | str | None = None,
    *,
    players: int = 2,
    total_games: int | str | None = None,
    **options: Unpack[PlayOptions],
) -> Tournament:
    """Rates strategies, or folders of them. `games` is for each table; `total_games` is a budget instead."""
    with _studio(options, "forfeit") as studio:
        manifest = plan_tournament(studio, entrants, players, games, total_games)
        return cast(Tournament, start(studio, manifest, studio.options.out))


def compare(
    a: Any,
    b: Any = None,
    *,
    against: Any = None,
    elo0: float = defaults.ELO0,
    elo1: float = defaults.ELO1,
    alpha: float = defaults.ERROR_RATE,
    beta: float = defaults.ERROR_RATE,
    max_games: int | str = defaults.MAX_GAMES,
    **options: Unpack[PlayOptions],
) -> Comparison:
    """Plays only until it is clear whether `a` is better than `b`. They may also come as one list."""
    if b is None and isinstance(a, list) and len(a) == 2:
        a, b = a
    with _studio(options) as studio:
        manifest = plan_comparison(studio, a, b, against, read_test(elo0, elo1, alpha, beta), max_games)
        return cast(Comparison, start(studio, manifest, studio.options.out))


def sweep(
    strategies: Any, vary: Mapping[str, Any], games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]
) -> Sweep:
    """Plays the same boards under each value of house rules, `players`, or the first strategy's parameters."""
    with _studio(options) as studio:
        return cast(Sweep, start(studio, plan_sweep(studio, strategies, vary, games), studio.options.out))


def tune(
    strategy: Any,
    against: Any = defaults.OPPONENT,
    games: int | str = defaults.TUNING_GAMES,
    *,
    params: Sequence[str] | None = None,
    players: int = 2,
    target_rate: float | None = None,
    folder: PathName | None = None,
    **options: Unpack[PlayOptions],
) -> Tuning:
    """Searches a strategy's parameters. Here `out` names the TOML file, and `folder` keeps the run."""
    with _studio({**options, "out": folder}) as studio:
        manifest = plan_tuning(studio, strategy, against, games, params, players, target_rate, options.get("out"))
        return cast(Tuning, start(studio, manifest, studio.options.out))


def resume(path: PathName, games: int | str | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Finishes a run, or extends it to `games`. This runs the strategies that the folder holds."""
    if fixed := [key for key in ("seed", "rules", "out", "tallies_only") if options.get(key)]:
        raise InputError(f"A run keeps its {fixed[0]}: games played otherwise would not be part of it.")
    with Studio(read_options(options)) as studio:
        return go_on(studio, open_folder(path), games)
