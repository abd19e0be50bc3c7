"""Plans and plays a sequential test."""

import dataclasses
from contextlib import closing
from typing import Any

from rummysim.errors import InputError
from rummysim.plans.plan import Plan, Table
from rummysim.results.kinds.compare import looks, test_of
from rummysim.stats.sequential import Test
from rummysim.store.manifest import Manifest
from rummysim.studies.kinds.simulate import name_lineup
from rummysim.studies.options import GAMES
from rummysim.studies.progress import showing_progress
from rummysim.studies.sitting import Sitting
from rummysim.studies.worker_pool import WorkerPool, rounds_for
from rummysim.values import Range, show

_ELO, _ERROR_RATE = Range(float, -1000, 1000), Range(float, 0.000001, 0.4)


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
    pool: WorkerPool, first: Any, second: Any, against: Any, test: Test, max_games: int | str
) -> Manifest:
    named = name_lineup([first, second] if against is None else [first, second, against])
    tables = (Table((0, 1)),) if against is None else (Table((0, 2)), Table((1, 2)))
    rounds = rounds_for(GAMES.read("max-games", max_games), 2 * len(tables))
    plan = Plan(pool.options.seed, rounds, tuple(pool.load(named)), (pool.options.rules,), tables)
    words = [named[0].text, named[1].text, *(["--against", named[2].text] if against is not None else [])]
    words += [f"--{name}={show(value)}" for name, value in vars(test).items()]
    return pool.manifest("compare", plan, [*words, "--max-games", plan.games], {"test": vars(test)})


def play_until_decided(sitting: Sitting) -> None:
    """Boards count in their order, and the run ends at the look that decides, whatever the batches were."""
    manifest, contents = sitting.folder.manifest, sitting.contents
    plan, test = manifest.plan, test_of(manifest)
    reached = contents.batches[-1].stop if contents.batches else 0
    if holes := contents.gaps(reached):
        sitting.play(holes)
        contents = sitting.folder.read()
    made = looks(manifest, contents.tallies)
    if made and made[-1].verdict != "undecided":
        return
    outcomes = sitting.scheduler.play(sitting.pool.job(plan), [(reached, plan.games)], in_order=True)
    with showing_progress(sitting.pool.options.progress, reached, plan.games) as show_progress, closing(outcomes):
        for outcome in outcomes:
            contents.tallies.add(outcome.tallies)
            made += looks(manifest, contents.tallies, len(made))
            if made and made[-1].verdict != "undecided":
                break
            sitting.store(outcome)
            llr = made[-1].llr if made else 0
            show_progress(outcome.stop, f"LLR {llr:+.2f} (stops at {test.lower:+.2f} or {test.upper:+.2f})")
        else:
            return
    decided_at = made[-1].rounds * plan.round_games
    if outcome.stop == decided_at:
        sitting.store(dataclasses.replace(outcome, fatal=None))
        return
    # Tallies cannot be cut, so the last batch is played again up to the deciding look. A strategy that is
    # not repeatable may then leave the test open.
    sitting.play([(outcome.start, decided_at)])
    sitting.contents = sitting.folder.read()
    play_until_decided(sitting)
