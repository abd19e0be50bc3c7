"""This module plans and plays the sequential test of `compare`."""

import dataclasses
from contextlib import closing
from typing import Any, Unpack

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.values import Range, show
from rummysim.runs import defaults
from rummysim.runs.naming import as_list, name_strategy, tell_apart
from rummysim.runs.options import GAME_COUNT, PLAYERS, PlayOptions, read_options
from rummysim.runs.plans.plan import Plan, Table, with_own_boards
from rummysim.runs.progress import showing_progress
from rummysim.runs.runner import Runner
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.stats.sequential import Test
from rummysim.studies.compare.report import ComparisonReport
from rummysim.studies.compare.results import CompareSettings, Comparison, looks, test_of
from rummysim.studies.planning import new_manifest
from rummysim.studies.study import Study

_ELO, _ERROR_RATE = Range(float, -1000, 1000), Range(float, 0.000001, 0.4)


def compare(
    a: Any,
    b: Any = None,
    *,
    against: Any = None,
    players: int = 2,
    elo0: float = defaults.ELO0,
    elo1: float = defaults.ELO1,
    alpha: float = defaults.ERROR_RATE,
    beta: float = defaults.ERROR_RATE,
    max_games: int | str = defaults.MAX_GAMES,
    **options: Unpack[PlayOptions],
) -> Comparison:
    """Plays only until it is clear whether `a` is better than `b`. The two may also be given as one list.

    With `against`, one opponent or a list, both play those in place of each other.

    >>> rummysim.compare("heuristic", "greedy", seed=1).verdict
    'H1'
    """
    if b is None and isinstance(a, list) and len(a) == 2:
        a, b = a
    is_labelled = isinstance(against, tuple) and len(against) == 2  # A pair is a label and its strategy.
    opponents = [] if against is None else [against] if is_labelled else as_list(against)
    strategies, test = [a, b, *opponents], read_test(elo0, elo1, alpha, beta)
    with WorkerPool(read_options(options)) as pool:
        return STUDY.start(pool, plan_comparison(pool, strategies, players, test, max_games))


def read_test(elo0: object, elo1: object, alpha: object, beta: object) -> Test:
    test = Test(
        _ELO.read("elo0", elo0),
        _ELO.read("elo1", elo1),
        _ERROR_RATE.read("alpha", alpha),
        _ERROR_RATE.read("beta", beta),
    )
    if test.elo1 - test.elo0 < 0.01:
        raise InputError(f"elo1 ({show(test.elo1)}) must be above elo0 ({show(test.elo0)}), as in --elo0 0 --elo1 5.")
    return test


def plan_comparison(
    pool: WorkerPool, strategies: list[Any], players: int | str, test: Test, max_games: int | str
) -> Manifest:
    """Plans a test of the first two strategies, with any others as opponents."""
    seats, rules = PLAYERS.read("players", players), pool.options.rules
    if len(strategies) > limits.ENTRANTS:
        raise InputError(f"There are more opponents than the limit of {limits.ENTRANTS - 2}.")
    rules.cards_dealt(seats)
    specs = tell_apart(list(map(name_strategy, strategies)))
    opponents = with_own_boards([Table((other,) * (seats - 1)) for other in range(2, len(specs))])
    tables = tuple(dataclasses.replace(t, entrants=(side, *t.entrants)) for t in opponents for side in (0, 1))
    tables = tables or (Table((0, *[1] * (seats - 1))),)
    rounds = -(-GAME_COUNT.read("max-games", max_games) // (tables[0].games * len(tables)))
    plan = Plan(pool.options.seed, rounds, tuple(pool.load(specs)), (rules,), tables, sequential=True)
    words = [specs[0].text, specs[1].text, *(word for spec in specs[2:] for word in ("--against", spec.text))]
    words += ["--players", str(seats)] * (seats > 2) + [f"--{name}={show(value)}" for name, value in vars(test).items()]
    return new_manifest(pool, "compare", plan, [*words, "--max-games", plan.games], CompareSettings(vars(test)))


class _Comparison(Study[Comparison]):
    def workload(self, manifest: Manifest, so_far: Comparison | None = None) -> tuple[Plan, int, int]:
        return (manifest.plan, 0, 0) if so_far and so_far.verdict != "undecided" else super().workload(manifest, so_far)

    def play(self, runner: Runner) -> None:
        """Plays boards in order and stops at the look that decides, however the games were cut into batches."""
        manifest, contents = runner.folder.manifest, runner.contents
        plan, test = manifest.plan, test_of(manifest)
        reached = contents.batches[-1].stop if contents.batches else 0
        if holes := contents.gaps(reached):
            runner.play(holes)
            contents = runner.folder.read()
        made = looks(manifest, contents.tallies)
        if made and made[-1].verdict != "undecided":
            return
        outcomes = runner.scheduler.play(runner.pool.job(plan), [(reached, plan.games)], in_order=True)
        with showing_progress(runner.pool.options.progress, reached, plan.games) as show_progress, closing(outcomes):
            for outcome in outcomes:
                contents.tallies.add(outcome.tallies)
                made += looks(manifest, contents.tallies, len(made))
                if made and made[-1].verdict != "undecided":
                    break
                runner.store(outcome)
                llr = made[-1].llr if made else 0
                show_progress(outcome.stop, f"LLR {llr:+.2f} (stops at {test.lower:+.2f} or {test.upper:+.2f})")
            else:
                return
        decided_at = made[-1].rounds * plan.round_games
        if outcome.stop == decided_at:
            runner.store(dataclasses.replace(outcome, fatal=None))
            return
        # Tallies cannot be cut, so the last batch is played again up to the deciding look. With a strategy that
        # is not repeatable, the test may then be undecided again.
        runner.play([(outcome.start, decided_at)])
        runner.contents = runner.folder.read()
        self.play(runner)


STUDY = _Comparison(Comparison, ComparisonReport, CompareSettings)
