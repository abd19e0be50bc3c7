"""The functions that `import rummysim` offers. See docs/python.md."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack, cast

from rummysim.errors import InputError
from rummysim.plans.plan import OnError
from rummysim.results.kinds.compare import Comparison
from rummysim.results.kinds.sweep import Sweep
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.kinds.tune import Tuning
from rummysim.results.load import open_folder
from rummysim.results.run import Run
from rummysim.store.folder import check_vacant
from rummysim.studies import defaults
from rummysim.studies.kinds.compare import plan_comparison, read_test
from rummysim.studies.kinds.simulate import plan_simulation
from rummysim.studies.kinds.sweep import plan_sweep
from rummysim.studies.kinds.tournament import plan_tournament
from rummysim.studies.kinds.tune import plan_tuning
from rummysim.studies.options import PathName, PlayOptions, read_options
from rummysim.studies.runner import go_on, start
from rummysim.studies.worker_pool import WorkerPool


def _pool(options: Mapping[str, Any], on_error: OnError = "stop") -> WorkerPool:
    checked = read_options(options)
    if checked.out:
        check_vacant(checked.out)
    return WorkerPool(checked, on_error)


def simulate(strategies: Any, games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]) -> Run:
    """Plays a line-up of 2 to 4 strategies, every board in every seating."""
    with _pool(options) as pool:
        return start(pool, plan_simulation(pool, strategies, games), pool.options.out)


def tournament(
    entrants: Any,
    games: int | str | None = None,
    *,
    players: int = 2,
    total_games: int | str | None = None,
    **options: Unpack[PlayOptions],
) -> Tournament:
    """Rates strategies, or folders of them. `games` is for each table; `total_games` is a budget instead."""
    with _pool(options, "forfeit") as pool:
        manifest = plan_tournament(pool, entrants, players, games, total_games)
        return cast(Tournament, start(pool, manifest, pool.options.out))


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
    with _pool(options) as pool:
        manifest = plan_comparison(pool, a, b, against, read_test(elo0, elo1, alpha, beta), max_games)
        return cast(Comparison, start(pool, manifest, pool.options.out))


def sweep(
    strategies: Any, vary: Mapping[str, Any], games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]
) -> Sweep:
    """Plays the same boards under each value of house rules, `players`, or the first strategy's parameters."""
    with _pool(options) as pool:
        return cast(Sweep, start(pool, plan_sweep(pool, strategies, vary, games), pool.options.out))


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
    with _pool({**options, "out": folder}) as pool:
        manifest = plan_tuning(pool, strategy, against, games, params, players, target_rate, options.get("out"))
        return cast(Tuning, start(pool, manifest, pool.options.out))


def resume(path: PathName, games: int | str | None = None, **options: Unpack[PlayOptions]) -> Run:
    """Finishes a run, or extends it to `games`. This runs the strategies that the folder holds."""
    if fixed := [key for key in ("seed", "rules", "out", "tallies_only") if options.get(key)]:
        raise InputError(f"A run keeps its {fixed[0]}: games played otherwise would not be part of it.")
    with WorkerPool(read_options(options)) as pool:
        return go_on(pool, open_folder(path), games)
