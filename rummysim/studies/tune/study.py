"""This module searches parameters for `tune`, checks the result on fresh boards, and writes the strategy file."""

import dataclasses
import logging
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from rummysim.bots.parameters import declaration, find_parameter, has_range
from rummysim.bots.sources.source import PICKLE, checksum_of
from rummysim.common.errors import InputError, StrategyError
from rummysim.common.files import check_writable, explaining, write_atomically
from rummysim.common.text import counted, listed
from rummysim.common.values import Range, show
from rummysim.engine.state import MOST_SEATS
from rummysim.report.wording import wording_of
from rummysim.runs import defaults
from rummysim.runs.naming import as_list, name_strategy, tell_apart
from rummysim.runs.options import GAME_COUNT, PLAYERS, PathName, PlayOptions, read_options
from rummysim.runs.plans.plan import Plan, Table
from rummysim.runs.results.figures import Wins
from rummysim.runs.runner import Runner
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.planning import new_manifest
from rummysim.studies.searches import CHECK_BOARDS, SearchStudy, may_replace, strategy_file
from rummysim.studies.tune.parameter_search import CHECK_SHARE, Search, least_games
from rummysim.studies.tune.report import TuningReport
from rummysim.studies.tune.results import AFTER, TUNED, TuneSettings, Tuning
from rummysim.studies.tune.search_log import SEARCH
from rummysim.studies.tune.search_space import Space, axis_of

log = logging.getLogger("rummysim")

_MOST_CHECKSUMS = 200  # The main file and the files that it names are listed first.
_SECONDS_BETWEEN_GENERATIONS = 1.0  # The total for a search, whatever its budget.
_IN_ME = "Declare one in Me, as in `risk: float = param(0.5, 0, 1)`."
_IN_A_FILE = "Declare it under [parameters] in a strategy file, as in `risk = { default = 0.5, low = 0, high = 1 }`."


def tune(
    strategy: Any,
    against: Any = defaults.OPPONENT,
    games: int | str = defaults.TUNING_GAMES,
    *,
    params: Sequence[str] | None = None,
    players: int | None = None,
    target_rate: float | None = None,
    folder: PathName | None = None,
    copies: int = 1,
    **options: Unpack[PlayOptions],
) -> Tuning:
    """Searches for a strategy's best parameters. `out` names the TOML file to write, and `folder` the run folder.

    The strategy takes `copies` seats at each table, and its win rate is that of those seats together.

    >>> run = rummysim.tune("heuristic", against="greedy", games=4000, params=["alarm"], seed=1, out="tuned.toml")
    >>> 0 <= run.parameters["alarm"] <= 10
    True
    """
    with WorkerPool(read_options({**options, "out": folder})) as pool:
        manifest = plan_tuning(pool, strategy, against, games, params, players, target_rate, options.get("out"), copies)
        return STUDY.start(pool, manifest)


def plan_tuning(
    pool: WorkerPool,
    strategy: Any,
    against: Any,
    games: int | str,
    params: Sequence[str] | str | None,
    players: int | str | None,
    target_rate: float | str | None,
    out: PathName | None,
    copies: int | str = 1,
) -> Manifest:
    budget, own_seats = GAME_COUNT.read("games", games), Range(int, 1, MOST_SEATS - 1).read("copies", copies)
    seats = own_seats + 1 if players is None else PLAYERS.read("players", players)
    if (others_seats := seats - own_seats) < 1:
        raise InputError(f"{own_seats} copies leave no seat for an opponent. Use --players {own_seats + 1}.")
    target = None if target_rate is None else Range(float, 0.001, 0.999).read("target-rate", target_rate)
    if target is not None and pool.options.objective not in (None, Wins.objective):
        raise InputError("--target-rate aims at a win rate, and not at points. Leave out either it or --objective.")
    pool.options.rules.cards_dealt(seats)
    file = check_writable(out, (".toml",), replace=False) if out else None
    own, league = name_strategy(strategy), [name_strategy(one) for one in as_list(against)]
    if not league:
        raise InputError("Name at least one opponent, as in --against greedy.")
    labelled = [dataclasses.replace(own, label=label, path=None) for label in ("before", "after")]
    opponents = tell_apart([*labelled, *(spec for spec in league for _ in range(others_seats))])[2:]
    tuned, *others = pool.load([own, *opponents])
    if pool.unloadable:
        raise StrategyError(next(iter(pool.unloadable.values())).in_full())
    declared = own.declared if own.command else pool.infos[tuned.source].parameters
    names = [word for text in as_list(params or []) for word in text.split(",") if word.strip()]
    chosen = list(dict.fromkeys(find_parameter(own.label, declared, name) for name in names))
    if not chosen:
        weakens = target is not None and "sloppiness" in declared and not declared["sloppiness"].tuned
        chosen = ["sloppiness"] if weakens else [name for name, parameter in declared.items() if parameter.tuned]
    if not chosen:
        raise InputError(f"{own.label} has no parameters to tune. {_IN_A_FILE if own.command else _IN_ME}")
    if bare := [name for name in chosen if not has_range(declared[name])]:
        raise InputError(f"{own.label}'s {bare[0]} has no range to search. {_IN_A_FILE}")
    space = Space({name: axis_of(declared[name]) for name in chosen})
    root_finding = target is not None and space.is_a_line
    lineups = [range(2 + index * others_seats, 2 + (index + 1) * others_seats) for index in range(len(league))]
    tables = tuple(
        Table((*[side] * own_seats, *lineup), 0, CHECK_BOARDS + budget) for side in (0, 1) for lineup in lineups
    )
    if budget < (least := least_games(space.dimensions, tables[0].games * len(league), root_finding)):
        raise InputError(
            f"--games {budget:,} is too few to search {counted(len(chosen), 'parameter')}. Give at least {least:,}."
        )
    sides = [dataclasses.replace(tuned, label=spec.label) for spec in labelled]
    pool.about[sides[0].label] = pool.about[tuned.label]
    plan = Plan(pool.options.seed, 0, (*sides, *others), (pool.options.rules,), tables, copies_apart=True)
    words: list[object] = [own.text, *(word for spec in league for word in ("--against", spec.text))]
    words += ["--games", budget, "--players", seats, *(word for name in names for word in ("--param", name))]
    words += ["--copies", own_seats] * (own_seats > 1)
    words += [] if target is None else ["--target-rate", show(target)]
    written = {name: declaration(parameter) for name, parameter in declared.items()} if own.command else None
    path = str(file.absolute()) if file else None
    settings = TuneSettings(own.label, budget, space.axes, target, path, root_finding, written, own.stored)
    return new_manifest(pool, "tune", plan, words, settings, None if target is None else Wins.objective)


def _from(file: Path, target: Path) -> str:
    try:
        return Path(os.path.relpath(target, file.absolute().parent)).as_posix()
    except ValueError:  # On another drive.
        return str(target)


def _toml(run: Tuning, path: Path, script: Path, stored: tuple[str, str] | None = None) -> bytes:
    entrant, words = run.plan.strategies[AFTER], wording_of(run.judged)
    entry, parameters = run.manifest.sources[entrant.source], dict[str, Any](run.parameters)
    bundled = Path(entry.main).stem.lstrip("_").removeprefix(run.plan.game.bundled_prefix)
    name = {"strategy": bundled if entry.bundled else _from(path, script)}
    if stored:  # The file that the run's copy came from may have changed since.
        name = {"strategy": f"{stored[0]}@{_from(path, Path(stored[1]))}"}
    elif entrant.command:
        name = {"strategy": f"exec:{shlex.join(entrant.command)}", "folder": _from(path, Path(entrant.folder))}
        for key, declared in (run.settings.declared or {}).items():
            parameters[key] = declared | {"default": parameters[key]} if isinstance(declared, dict) else parameters[key]
    label = run.settings.label.partition(":")[0] + f", in {run.copies} seats" * (run.copies > 1)
    result = f"{words.past} {words.rough(run.kept(run.judged).value)} {words.noun}"
    about = f"{label}, tuned against {listed(run.opponents)}, where it {result}."
    files = run.folder.sources()[entrant.source].files
    checksums = {name: checksum_of(files[name]) for name in list(files)[:_MOST_CHECKSUMS] if PICKLE not in files}
    return strategy_file(run, {"about": about, **name, "parameters": parameters}, run.opponents, files=checksums)


def _write_tuned(run: Tuning) -> None:
    """Writes the tuned strategy to the run folder, and to the requested file unless another has replaced it."""
    digest, settings = run.plan.strategies[AFTER].source, run.settings
    entry, own = run.manifest.sources[digest], run.folder.path / TUNED
    main = f"{settings.label}.py" if entry.main == PICKLE else entry.main
    with run.folder.writing():
        write_atomically(own, _toml(run, own, run.folder.path.absolute() / "sources" / digest / main))
    if not settings.out:
        return
    out = Path(settings.out)
    script = out.absolute().parent / main if entry.main == PICKLE else Path(entry.origin, main)
    content = _toml(run, out, script, settings.stored)
    with explaining("write", out):
        if may_replace(run, out, own):
            write_atomically(out, content)
    if entry.main == PICKLE and not settings.stored:
        log.warning("Save the strategy as %s beside %s, which names it.", main, out)


class _Tuning(SearchStudy[Tuning]):
    files = (TUNED,)

    def play(self, runner: Runner) -> None:
        folder, plan = runner.folder, runner.folder.manifest.plan
        if not plan.rounds:
            strategies = list(plan.strategies)
            strategies[AFTER] = dataclasses.replace(strategies[AFTER], parameters=Search(runner).run())
            rounds = self.workload(folder.manifest)[0].rounds
            folder.update(plan=dataclasses.replace(plan, rounds=rounds, strategies=tuple(strategies)))
        super().play(runner)

    def finish(self, run: Tuning) -> None:
        _write_tuned(run)

    def drop_results_of(self, folder: RunFolder, source: str) -> None:
        with folder.writing():
            (folder.path / SEARCH).unlink(missing_ok=True)
        folder.drop_batches_of(None)
        folder.update(plan=dataclasses.replace(folder.manifest.plan, rounds=0))

    def seconds_for(self, pool: WorkerPool, manifest: Manifest, games: int, seconds_a_game: float) -> float:
        return games * seconds_a_game + _SECONDS_BETWEEN_GENERATIONS * (not manifest.plan.rounds)

    def workload(self, manifest: Manifest, so_far: Tuning | None = None) -> tuple[Plan, int, int]:
        plan, stored = manifest.plan, int(CHECK_SHARE * self.size(manifest))
        if plan.rounds:
            return super().workload(manifest, so_far)
        games = max(self.size(manifest) - (so_far.search.games if so_far else 0), stored)
        return dataclasses.replace(plan, rounds=max(1, stored // plan.round_games)), games, stored


STUDY = _Tuning(Tuning, TuningReport, TuneSettings)
