"""`tournament`: every table, or a balanced sample of them."""

import dataclasses
import itertools
import logging
import math
from typing import Any, Unpack

from rummysim import limits
from rummysim.bots.failures import LOAD
from rummysim.bots.naming import Field, name_entrants
from rummysim.errors import InputError, StrategyError
from rummysim.plans.batch import Failure
from rummysim.plans.plan import Plan, Table
from rummysim.results.export import write_standings
from rummysim.results.kinds.tournament import Tournament, TournamentSettings
from rummysim.stats.designs import balanced_tables
from rummysim.store.manifest import Manifest
from rummysim.studies import defaults
from rummysim.studies.options import GAMES, PLAYERS, PlayOptions, read_options
from rummysim.studies.planning import new_manifest, rounds_for
from rummysim.studies.runner import start_run
from rummysim.studies.study import Study, with_resume_note
from rummysim.studies.worker_pool import WorkerPool

log = logging.getLogger("rummysim")

# With fewer rounds than this in a budget, shared boards would be too few to tell luck from skill.
_FEWEST_SHARED_BOARDS = 20
_MOST_SAMPLED_TABLES = 50_000
_MOST_TABLES_WITH_FINE_GROUPS = 2_000


def tournament(
    entrants: Any,
    games: int | str | None = None,
    *,
    players: int = 2,
    total_games: int | str | None = None,
    **options: Unpack[PlayOptions],
) -> Tournament:
    """Rates strategies, or folders of them. `games` is for each table; `total_games` is a budget instead.

    >>> run = rummysim.tournament(["greedy", "heuristic", "miser"], games=400, seed=1)
    >>> print(run.summary.index[0])
    heuristic
    """
    with WorkerPool(read_options(options)) as pool:
        return start_run(pool, plan_tournament(pool, name_entrants(entrants), players, games, total_games), Tournament)


def _every_table(entrants: int, players: int) -> list[tuple[int, ...]]:
    return list(itertools.combinations(range(entrants), players))


def _within_budget(entrants: int, players: int, games: int, seed: int) -> tuple[list[Table], int]:
    possible, boards = math.comb(entrants, players), games // math.factorial(players)
    if boards >= _FEWEST_SHARED_BOARDS * possible and possible <= limits.TABLES:
        return [Table(lineup) for lineup in _every_table(entrants, players)], boards // possible
    if boards < (least := min(possible, entrants)):
        fewest = least * math.factorial(players)
        raise InputError(f"{games:,} games are too few to link {entrants} entrants. Give at least {fewest:,}.")
    rounds = -(-boards // _MOST_SAMPLED_TABLES)
    copies, rest = divmod(boards // rounds, possible)
    lineups = balanced_tables(entrants, players, rest, seed) + (
        _every_table(entrants, players) * copies if copies else []
    )
    # Each table has boards of its own. An odd step takes it through all the groups.
    return [Table(lineup, 0, first, len(lineups) | 1) for first, lineup in enumerate(lineups)], rounds


def _check_size(entrants: int, players: int, games: int | None) -> None:
    if entrants < players:
        raise InputError(f"Tables of {players} need at least {players} entrants, and there are {entrants}.")
    possible = math.comb(entrants, players)
    if games and (possible > limits.TABLES or possible * games > limits.GAMES):
        raise InputError(
            f"{possible:,} tables of {games:,} games are past the limits of {limits.TABLES:,} tables and "
            f"{limits.GAMES:,} games. Use --total-games to play a balanced sample."
        )


def _disqualify_unreadable(pool: WorkerPool, unreadable: dict[str, str]) -> None:
    for label, why in unreadable.items():
        if pool.on_error == "stop":
            raise InputError(why)
        log.warning("%s is disqualified. %s", label, why)
        pool.unloadable[label] = Failure(label, LOAD, f"could not be read: {why.rstrip('.')}")


def plan_tournament(
    pool: WorkerPool, field: Field, players: int | str, games: int | str | None, total_games: int | str | None
) -> Manifest:
    seats, options = PLAYERS.read("players", players), pool.options
    if games is not None and total_games is not None:
        raise InputError("--games is for each table and --total-games for all of them. Give only one.")
    each = None if games is None else GAMES.read("games", games)
    budget = GAMES.read("total-games", defaults.TOTAL_GAMES if total_games is None else total_games)
    specs, unreadable, pool.on_error = field.specs, field.unreadable, options.on_error or "forfeit"
    options.rules.cards_dealt(seats)
    _check_size(len(specs), seats, each)
    _disqualify_unreadable(pool, unreadable)
    strategies = tuple(s for s in pool.load(specs) if s.label not in pool.unloadable)
    if len(strategies) < seats:
        raise StrategyError(f"Only {len(strategies)} of the entrants could load, and a table needs {seats}.")
    if each:
        tables = [Table(lineup) for lineup in _every_table(len(strategies), seats)]
        rounds = rounds_for(each, tables[0].games)
    else:
        tables, rounds = _within_budget(len(strategies), seats, budget, options.seed)
    groups = 64 if len(tables) <= _MOST_TABLES_WITH_FINE_GROUPS else 32
    plan = Plan(options.seed, rounds, strategies, (options.rules,), tuple(tables), groups)
    size = ["--games", rounds * tables[0].games] if each else ["--total-games", budget]
    settings = TournamentSettings([spec.label for spec in specs] + list(unreadable), budgeted=not each)
    return new_manifest(pool, "tournament", plan, [*field.words, "--players", seats, *size], settings)


class _Tournament(Study):
    def finish(self, run: Tournament) -> None:
        write_standings(run, run.standings_path)

    def size_step(self, manifest: Manifest) -> int:
        plan = manifest.plan
        return plan.round_games if TournamentSettings(**manifest.settings).budgeted else plan.tables[0].games

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        longer = super().extended(manifest, games)
        if len({table.first_board for table in manifest.plan.tables}) == 1:
            return longer
        # A sample of tables depends on the first budget, so a larger one would give another run.
        return dataclasses.replace(longer, command=with_resume_note(manifest.command, self.size(longer)))


STUDY = _Tournament()
