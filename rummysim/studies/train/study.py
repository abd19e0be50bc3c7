"""This module trains a bot for `train`, checks it on fresh boards, and writes it as a strategy file."""

import dataclasses
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from rummysim.bots.sources.source import BUNDLED, Source, python_source
from rummysim.common import limits
from rummysim.common.errors import InputError, StrategyError
from rummysim.common.files import check_writable, explaining, write_atomically
from rummysim.common.text import listed
from rummysim.engine.cards import words_of
from rummysim.games import game_type
from rummysim.learning.curriculum import LEARNER, Curriculum
from rummysim.learning.progress import Progress
from rummysim.learning.trained_bots import CHAMPION, champion_with, weights_in, weights_of
from rummysim.learning.trainer import TrainingSchedule, train_steps
from rummysim.learning.weights import new_weights
from rummysim.runs import defaults
from rummysim.runs.naming import StrategySpec, as_list, name_strategy, tell_apart
from rummysim.runs.options import GAME_COUNT, PLAYERS, PathName, PlayOptions, read_options
from rummysim.runs.plans.batch import BatchFailedError
from rummysim.runs.plans.plan import Entrant, Job, Plan, Table
from rummysim.runs.progress import showing_progress
from rummysim.runs.runner import Runner
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import Manifest, SourceEntry
from rummysim.runs.store.source_files import SOURCES, write_source
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.planning import new_manifest
from rummysim.studies.searches import CHECK_BOARDS, SearchStudy, may_replace, strategy_file
from rummysim.studies.train.checkpoint import read_checkpoint, write_checkpoint
from rummysim.studies.train.report import TrainingReport
from rummysim.studies.train.results import BASELINE, TRAINED, TRAINED_FILE, Training, TrainSettings

_LEAGUE = ("heuristic", "greedy")
_LEAST_GAMES = 200
_CHECK_SHARE, _LONGEST_CHECK = 0.1, 40_000
_SAMPLE_SECONDS = 2.0
_SECONDS_BETWEEN_CHECKPOINTS = 10


def train(
    against: Any = None,
    games: int | str = defaults.TRAINING_GAMES,
    *,
    start: Any = None,
    players: int | str | Sequence[int] | None = None,
    all_rules: bool = False,
    folder: PathName | None = None,
    **options: Unpack[PlayOptions],
) -> Training:
    """Trains a bot by self-play or `against` others, from the bot `start` if given. `out` names the TOML file.

    >>> run = rummysim.train(start="champion", games=400, rules={"target": 20}, seed=1, out="mine.toml")
    >>> run.training_games >= 360
    True
    """
    with WorkerPool(read_options({**options, "out": folder})) as pool:
        manifest = plan_training(pool, against, games, start, players, all_rules, options.get("out"))
        return STUDY.start(pool, manifest)


def _files_beside(file: Path) -> Path:
    """Returns the folder for a trained bot's files. Its leading underscore keeps tournaments from looking in it."""
    return file.with_name(f"_{file.stem}")


def _player_counts(pool: WorkerPool, players: Any) -> list[int]:
    given = words_of(players) if isinstance(players, str) else [2] if players is None else as_list(players)
    counts = list(dict.fromkeys(PLAYERS.read("players", count) for count in given or [""]))
    for count in counts:
        pool.options.rules.cards_dealt(count)
    return counts


def plan_training(
    pool: WorkerPool, against: Any, games: int | str, start: Any, players: Any, all_rules: bool, out: PathName | None
) -> Manifest:
    if pool.options.cluster or pool.on_error != "stop":
        raise InputError(
            "Training runs on this machine, and stops when a strategy fails. Leave out cluster and on_error."
        )
    budget, counts = GAME_COUNT.read("games", games), _player_counts(pool, players)
    if budget < _LEAST_GAMES:
        raise InputError(f"--games {budget:,} is too few to learn from. Give at least {_LEAST_GAMES}, and rather 50k.")
    file = check_writable(out, (".toml",), replace=False) if out else None
    if file and _files_beside(file).exists():
        raise InputError(
            f"{_files_beside(file)} already exists, and the bot's files would go there. Choose another name."
        )
    baseline, league = (
        name_strategy(CHAMPION if start is None else start),
        [name_strategy(one) for one in as_list(against or [])],
    )
    weights_of(baseline, pool.game)
    specs = tell_apart([dataclasses.replace(baseline, label="trained", path=None), *league, baseline])
    entrants = pool.load([specs[0], specs[-1], *specs[1:-1]])
    learner = StrategySpec("the learner", python_source(BUNDLED / f"_{game_type(pool.game).learner_prefix}learner.py"))
    extras = pool.load([learner, *map(name_strategy, () if league else _LEAGUE)])
    pairs = [(side, 2 + n) for side in (TRAINED, BASELINE) for n in range(len(league))] or [(TRAINED, BASELINE)]
    tables = tuple(Table((side, *[other] * (counts[0] - 1)), 0, CHECK_BOARDS + budget) for side, other in pairs)
    words: list[object] = [*["--from", baseline.text] * (start is not None), *["--all-rules"] * all_rules]
    words += [word for spec in league for word in ("--against", spec.text)]
    words += ["--games", budget, "--players", ",".join(map(str, counts)), "--workers", pool.workers]
    digests, path = {entrant.label: entrant.source for entrant in extras[1:]}, str(file.absolute()) if file else None
    settings = TrainSettings(budget, counts, all_rules, start is None, pool.workers, extras[0].source, digests, path)
    plan = Plan(pool.options.seed, 0, tuple(entrants), (pool.options.rules,), tables, copies_apart=True)
    manifest = new_manifest(pool, "train", plan, words, settings)
    sources = {entrant.source: SourceEntry.of(pool.sources[entrant.source]) for entrant in extras}
    return dataclasses.replace(manifest, sources=manifest.sources | sources)


def _check_rounds(manifest: Manifest) -> int:
    return max(1, int(min(_CHECK_SHARE * manifest.settings["budget"], _LONGEST_CHECK)) // manifest.plan.round_games)


def _progress_so_far(runner: Runner, settings: TrainSettings) -> Progress:
    plan = runner.folder.manifest.plan
    if arrays := read_checkpoint(runner.folder.path):
        try:
            return Progress.from_arrays(arrays)
        except ValueError as error:
            raise InputError(f"{runner.folder.path} cannot go on: {error}.") from None
    if settings.from_scratch:
        weights = new_weights(np.random.default_rng(plan.seed))
    else:
        baseline = plan.strategies[BASELINE]
        weights = weights_in(runner.pool.sources[baseline.source], baseline.label, plan.game.name)
    return Progress(weights, weights)


def _remark(progress: Progress, opponents: Sequence[Entrant]) -> str:
    games, wins = (sum(point[column] for point in progress.history[-2:]) for column in (1, 2))
    return f"wins {wins / games:.0%} against {listed([one.label for one in opponents])}" if games else ""


def _lessons(pool: WorkerPool, manifest: Manifest) -> tuple[Job, Curriculum, list[Entrant]]:
    """Prepares the workers for training, and returns the learner's job, curriculum and opponents."""
    plan, settings = manifest.plan, TrainSettings(**manifest.settings)
    opponents = [Entrant(*named) for named in settings.league.items()] or list(plan.strategies[2:])
    entrants, places = (Entrant("the learner", settings.learner), *opponents), tuple(range(1, len(opponents) + 1))
    # These tables are never played. They only tell a worker how many seats a program takes.
    tables = tuple(Table((LEARNER, *[place] * (max(settings.players) - 1))) for place in places)
    job = pool.job(Plan(plan.seed, 0, entrants, plan.variants, tables))
    curriculum = Curriculum(
        plan.variants[0], tuple(settings.players), settings.all_rules, bool(settings.league), places
    )
    pool.local.prepare(job, frozenset(), math.inf)
    return job, curriculum, opponents


def _seconds_a_game(pool: WorkerPool, manifest: Manifest) -> float:
    """Times a few training steps, from the baseline's weights since a new learner soon plays about as well."""
    plan, (job, curriculum, _) = manifest.plan, _lessons(pool, manifest)
    baseline, shards = plan.strategies[BASELINE], TrainSettings(**manifest.settings).shards
    weights = weights_in(pool.sources[baseline.source], baseline.label, plan.game.name)
    progress, marks = Progress(weights, weights), []
    for _ in train_steps(pool.local, job, curriculum, TrainingSchedule(limits.GAMES, shards, False), progress):
        marks.append((time.monotonic(), progress.games))
        if len(marks) > 4 and marks[-1][0] - marks[2][0] > _SAMPLE_SECONDS:  # The first steps wait for compiles.
            break
    return (marks[-1][0] - marks[2][0]) / (marks[-1][1] - marks[2][1])


def _learn(runner: Runner) -> Progress:
    pool, folder, plan = runner.pool, runner.folder, runner.folder.manifest.plan
    settings, (job, curriculum, opponents) = TrainSettings(**folder.manifest.settings), _lessons(pool, folder.manifest)
    games = settings.budget - _check_rounds(folder.manifest) * plan.round_games
    progress = _progress_so_far(runner, settings)
    schedule = TrainingSchedule(games, settings.shards, settings.from_scratch)
    runner.scheduler.start_clock()
    due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
    with showing_progress(pool.options.progress, progress.games, games) as show:
        try:
            for _ in train_steps(pool.local, job, curriculum, schedule, progress):
                show(min(progress.games, games), _remark(progress, opponents))
                if time.monotonic() > due or progress.games >= games:
                    due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
                    runner.log_failures([])
                    with folder.writing():
                        write_checkpoint(folder.path, progress.arrays())
        except BatchFailedError as broken:
            runner.log_failures([broken.failure])
            raise StrategyError(broken.failure.in_full()) from None
    return progress


def _write_bot(run: Training, file: Path, source: Source) -> None:
    beside = _files_beside(file)
    beside.mkdir(exist_ok=True)
    for name, content in source.files.items():
        write_atomically(beside / Path(name).name, content)
    how = "by self-play" if run.self_play else f"against {listed(run.opponents)}"
    about = f"{run.labels[BASELINE]}, which training did not improve." if run.kept_old else f"A bot trained {how}."
    table = {"about": about, "strategy": f"{beside.name}/{source.main}"}
    write_atomically(file, strategy_file(run, table, run.opponents))


class _Training(SearchStudy[Training]):
    files = (TRAINED_FILE, _files_beside(Path(TRAINED_FILE)).name)

    def play(self, runner: Runner) -> None:
        folder, pool, plan = runner.folder, runner.pool, runner.folder.manifest.plan
        if not plan.rounds:
            main, files = champion_with(_learn(runner).weights, plan.game.name)
            digest = Source("", main, files).digest
            source = Source(str(folder.path.absolute() / SOURCES / digest), main, files)
            with folder.writing():
                write_source(folder.path, digest, source)
            (trained,) = pool.load([StrategySpec(plan.strategies[TRAINED].label, source)])
            sources = folder.manifest.sources | {trained.source: SourceEntry.of(pool.sources[trained.source])}
            plan = dataclasses.replace(
                plan, rounds=_check_rounds(folder.manifest), strategies=(trained, *plan.strategies[1:])
            )
            folder.manifest = dataclasses.replace(folder.manifest, plan=plan, sources=sources)
            folder.keep_sources(pool.sources)
            folder.update()
        super().play(runner)

    def finish(self, run: Training) -> None:
        source = run.folder.sources()[run.plan.strategies[BASELINE if run.kept_old else TRAINED].source]
        with run.folder.writing():
            _write_bot(run, own := run.folder.path / TRAINED_FILE, source)
        if run.settings.out:
            with explaining("write", out := Path(run.settings.out)):
                if may_replace(run, out, own):
                    _write_bot(run, out, source)

    def drop_results_of(self, folder: RunFolder, source: str) -> None:
        folder.drop_batches_of(None)

    def seconds_for(self, pool: WorkerPool, manifest: Manifest, games: int, seconds_a_game: float) -> float:
        checked = min(_check_rounds(manifest) * manifest.plan.round_games, games)
        learning = (games - checked) * _seconds_a_game(pool, manifest) if games > checked else 0
        return learning + checked * seconds_a_game

    def workload(self, manifest: Manifest, so_far: Training | None = None) -> tuple[Plan, int, int]:
        if manifest.plan.rounds:
            return super().workload(manifest, so_far)
        plan = dataclasses.replace(manifest.plan, rounds=_check_rounds(manifest))
        return plan, max(self.size(manifest) - (so_far.training_games if so_far else 0), plan.games), plan.games


STUDY = _Training(Training, TrainingReport, TrainSettings)
