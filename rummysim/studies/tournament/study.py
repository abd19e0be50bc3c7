"""This module plans `tournament`, which plays every possible table or a balanced sample of the tables."""

import dataclasses
import itertools
import logging
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

from rummysim.bots.failures import LOAD
from rummysim.bots.sources.own_files import is_file
from rummysim.common import limits
from rummysim.common.errors import InputError, StrategyError, quoted, suggestion
from rummysim.engine.board_seatings import seatings
from rummysim.runs import defaults
from rummysim.runs.labels import find_label
from rummysim.runs.naming import (
    Field,
    StrategySpec,
    bundled_names,
    name_entrants,
    name_strategy,
    tell_apart,
)
from rummysim.runs.options import GAME_COUNT, PLAYERS, PlayOptions, read_options
from rummysim.runs.plans.batch import Failure
from rummysim.runs.plans.plan import Entrant, Plan, Table, with_own_boards
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.stats.designs import balanced_tables
from rummysim.studies.export import write_standings
from rummysim.studies.planning import check_size, new_manifest, rounds_for
from rummysim.studies.study import Study, with_resume_note
from rummysim.studies.tournament.report import TournamentReport
from rummysim.studies.tournament.results import Tournament, TournamentSettings
from rummysim.studies.tournament.twins import find_twins, read_twins, write_twins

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
    gauntlet: Any = None,
    anchor: str | None = None,
    **options: Unpack[PlayOptions],
) -> Tournament:
    """Rates strategies, or folders of them. Give `games` for each table, or `total_games` for all tables together.

    >>> run = rummysim.tournament(["greedy", "heuristic", "miser"], games=400, seed=1)
    >>> print(run.summary.index[0])
    heuristic
    """
    with WorkerPool(read_options(options)) as pool:
        manifest = plan_tournament(pool, name_entrants(entrants), players, games, total_games, gauntlet, anchor)
        return STUDY.start(pool, manifest)


@dataclasses.dataclass(frozen=True)
class _Lineups:
    """`_Lineups` are the tables of `seats` players, among the first `entrants`, that include all of `seated`."""

    entrants: int
    seats: int
    seated: frozenset[int] = frozenset()

    @property
    def _others(self) -> list[int]:
        return [entrant for entrant in range(self.entrants) if entrant not in self.seated]

    @property
    def possible(self) -> int:
        return math.comb(self.entrants - len(self.seated), self.seats - len(self.seated))

    def _tables(self, others: Iterable[Iterable[int]]) -> list[Table]:
        return [Table(tuple(sorted([*self.seated, *lineup]))) for lineup in others]

    def every(self) -> list[Table]:
        return self._tables(itertools.combinations(self._others, self.seats - len(self.seated)))

    def sample(self, count: int, seed: int) -> list[Table]:
        (copies, rest), others = divmod(count, self.possible), self._others
        places = balanced_tables(len(others), self.seats - len(self.seated), rest, seed)
        return self._tables([others[p] for p in lineup] for lineup in places) + (
            self.every() * copies if copies else []
        )


def _within_budget(lineups: _Lineups, games: int, seed: int) -> tuple[tuple[Table, ...], int]:
    possible, boards = lineups.possible, games // len(seatings(lineups.seats))
    if boards >= _FEWEST_SHARED_BOARDS * possible and possible <= limits.TABLES:
        return tuple(lineups.every()), boards // possible
    if boards < (least := min(possible, lineups.entrants)):
        fewest = least * len(seatings(lineups.seats))
        raise InputError(f"{games:,} games are too few to link {lineups.entrants} entrants. Give at least {fewest:,}.")
    rounds = -(-boards // _MOST_SAMPLED_TABLES)
    return with_own_boards(lineups.sample(boards // rounds, seed)), rounds


def _check_size(lineups: _Lineups, games: int | None) -> None:
    entrants, players = lineups.entrants, lineups.seats
    if entrants < players:
        raise InputError(f"Tables of {players} need at least {players} entrants, and there are {entrants}.")
    if games and (lineups.possible > limits.TABLES or lineups.possible * games > limits.GAMES):
        raise InputError(
            f"{lineups.possible:,} tables of {games:,} games are past the limits of {limits.TABLES:,} tables and "
            f"{limits.GAMES:,} games. Use --total-games to play a balanced sample."
        )


def _label_of(specs: Sequence[StrategySpec], name: Any) -> str | None:
    """Returns the label of the entrant that `name` gives as entered, by label or by file, or None."""
    if not isinstance(name, str | os.PathLike):
        return None
    text = os.fspath(name)
    same = [spec.label for spec in specs if text == spec.text or (spec.path and spec.path == Path(text).absolute())]
    if same or is_file(Path(text)):
        return same[0] if same else None
    labels = [spec.label for spec in specs]
    return find_label(labels, text) if text in labels or text not in bundled_names() else None


def _with_gauntlet(specs: list[StrategySpec], gauntlet: Any) -> tuple[list[StrategySpec], str, str]:
    """Returns the entrants, plus the gauntlet's strategy if it is new, and its label and command-line name."""
    if label := _label_of(specs, gauntlet):
        return specs, label, label
    specs = tell_apart([*specs, name_strategy(gauntlet)])
    return specs, specs[-1].label, specs[-1].text


def _disqualify_unreadable(pool: WorkerPool, field: Field) -> None:
    for label, why in (field.unreadable | field.passed_over).items():
        if pool.on_error == "stop" and label in field.unreadable:
            raise InputError(why)
        log.warning("%s is disqualified. %s", label, why)
        pool.unloadable[label] = Failure(label, LOAD, f"could not be read: {why.rstrip('.')}")


def plan_tournament(
    pool: WorkerPool,
    field: Field,
    players: int | str,
    games: int | str | None,
    total_games: int | str | None,
    gauntlet: Any = None,
    anchor: str | None = None,
) -> Manifest:
    seats, options = PLAYERS.read("players", players), pool.options
    if games is not None and total_games is not None:
        raise InputError("--games is for each table and --total-games for all of them. Give only one.")
    each = None if games is None else GAME_COUNT.read("games", games)
    budget = GAME_COUNT.read("total-games", defaults.TOTAL_GAMES if total_games is None else total_games)
    specs, words, pool.on_error = field.specs, [*field.words, "--players", seats], options.on_error or "forfeit"
    if gauntlet is not None:
        specs, gauntlet, text = _with_gauntlet(specs, gauntlet)
        words += ["--gauntlet", text]
    labels = [spec.label for spec in specs]
    if anchor is not None:
        if not (label := _label_of(specs, anchor)):
            raise InputError(f"The anchor {quoted(anchor)} is not an entrant. {suggestion(anchor, labels)}")
        words += ["--anchor", anchor := label]
    options.rules.cards_dealt(seats)
    _check_size(_Lineups(len(specs), seats, frozenset([0] if gauntlet else [])), each)
    _disqualify_unreadable(pool, field)
    strategies = tuple(s for s in pool.load(specs) if s.label not in pool.unloadable)
    if gauntlet in pool.unloadable:
        raise StrategyError(f"There is no gauntlet without {gauntlet}. {pool.unloadable[gauntlet].in_full()}")
    if len(strategies) < seats:
        raise StrategyError(f"Only {len(strategies)} of the entrants could load, and a table needs {seats}.")
    lineups = _Lineups(len(strategies), seats, frozenset(n for n, s in enumerate(strategies) if s.label == gauntlet))
    if each:
        tables, rounds = tuple(lineups.every()), rounds_for(each, len(seatings(seats)))
    else:
        tables, rounds = _within_budget(lineups, budget, options.seed)
    groups = 64 if len(tables) <= _MOST_TABLES_WITH_FINE_GROUPS else 32
    plan = Plan(options.seed, rounds, strategies, (options.rules,), tables, groups, copies_apart=True)
    size = ["--games", rounds * tables[0].games] if each else ["--total-games", budget]
    everyone, texts = [*labels, *field.unreadable, *field.passed_over], {spec.label: spec.text for spec in specs}
    settings = TournamentSettings(everyone, not each, gauntlet, anchor, texts)
    return new_manifest(pool, "tournament", plan, [*words, *size], settings)


def _with_entrant(plan: Plan, entrant: Entrant, gauntlet: str | None) -> Plan:
    """Returns the plan with one more entrant, who gets every table or, in a sample, as many as the others have."""
    number, fixed = len(plan.strategies), [n for n, s in enumerate(plan.strategies) if s.label == gauntlet]
    lineups = _Lineups(number + 1, plan.seats, frozenset([number, *fixed]))
    if (
        len({table.entrants for table in plan.tables})
        == len(plan.tables)
        == _Lineups(number, plan.seats, frozenset(fixed)).possible
    ):
        count = lineups.possible
    else:
        count = max(1, round(len(plan.tables) * (plan.seats - len(fixed)) / (number - len(fixed))))
    if len(plan.tables) + count > limits.TABLES or number >= limits.ENTRANTS:
        raise InputError(f"That is past the limit of {limits.ENTRANTS} entrants or of {limits.TABLES:,} tables.")
    tables = lineups.sample(count, plan.seed + number)
    if plan.independent or not _shares_boards(plan):
        return plan.with_tables([entrant], with_own_boards(tables, 2 * limits.GAMES * (len(plan.additions) + 1)))
    return plan.with_tables([entrant], tables)


def _shares_boards(plan: Plan) -> bool:
    return len({table.first_board for table in plan.tables}) == 1


class _Tournament(Study[Tournament]):
    takes_newcomers = True

    def examine(self, pool: WorkerPool, run: Tournament) -> None:
        super().examine(pool, run)
        if read_twins(run) is None:
            write_twins(run, find_twins(pool, run))

    def finish(self, run: Tournament) -> None:
        write_standings(run, run.standings_path)

    def size_step(self, manifest: Manifest) -> int:
        plan = manifest.plan
        return plan.round_games if TournamentSettings(**manifest.settings).budgeted else plan.tables[0].games

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        longer, plan = super().extended(manifest, games), manifest.plan
        if not plan.additions and (_shares_boards(plan) or not TournamentSettings(**manifest.settings).budgeted):
            return longer
        # A sample of tables depends on the first budget, so a larger one would give another run.
        return dataclasses.replace(longer, command=with_resume_note(manifest.command, "--games", self.size(longer)))

    def with_entrants(self, manifest: Manifest, entrants: Sequence[Entrant]) -> Manifest:
        plan, settings = manifest.plan, TournamentSettings(**manifest.settings)
        for entrant in entrants:
            plan = _with_entrant(plan, entrant, settings.gauntlet)
        labels = list(dict.fromkeys([*settings.entrants, *(entrant.label for entrant in entrants)]))
        return dataclasses.replace(manifest, plan=check_size(plan), settings=manifest.settings | {"entrants": labels})


STUDY = _Tournament(Tournament, TournamentReport, TournamentSettings)
