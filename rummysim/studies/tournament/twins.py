"""This module finds entrants that make the same moves. Each plays the same games against the same bundled bots.

Entrants are dropped as soon as they differ from all others, so only twins play many games.
"""

import dataclasses
import itertools
import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rummysim.bots.failures import CRASH, HANG, LOAD
from rummysim.bots.sources.source import starter_source
from rummysim.common.files import write_atomically
from rummysim.engine.moves import seat_of
from rummysim.records.packed_moves import unpack_array
from rummysim.runs import defaults
from rummysim.runs.naming import name_strategy
from rummysim.runs.plans.batch import Batch
from rummysim.runs.plans.plan import Entrant, Job, Place, Plan, Table
from rummysim.runs.progress import showing_progress
from rummysim.runs.results.run import Run
from rummysim.runs.store.manifest import RUN_FORMAT, validator_of
from rummysim.runs.worker_pool import WorkerPool

TWINS, STARTER = "twins.json", "starter"
_OPPONENTS = ("greedy", "heuristic", "random")
_FEWEST_GAMES, _FEWEST_MOVES, _ENOUGH_MOVES = 20, 100, 50_000
_BOARDS = 2**42  # Far from the tournament's own, so that no program has seen these decks.


@dataclass(frozen=True)
class Twins:
    """`Twins` are entrants that made the same moves as each other, or as a bot that comes with rummysim."""

    labels: list[str]
    plays_as: str | None  # STARTER, or a bundled name.
    moves: int | None  # How many moves of each agreed, or None if their files and parameters are the same.


def _job(pool: WorkerPool, run: Run) -> Job:
    """Returns a job with the run's entrants, the opponents and the starter. Each has a table with each opponent."""
    plan, starter = run.plan, starter_source(run.plan.game.name)
    # No label that a user can give holds `=`.
    known = pool.load(
        [dataclasses.replace(name_strategy(name), label=f"={name}") for name in _OPPONENTS], compile=False
    )
    if not all(pool.sources[entrant.source].is_bundled for entrant in plan.strategies):
        pool.sources.setdefault(starter.digest, starter)
        known.append(Entrant(f"={STARTER}", starter.digest, sealed=True))
    first, strategies = len(plan.strategies), (*plan.strategies, *known)
    tables = tuple(
        Table((entrant, *[first + opponent] * (plan.seats - 1)), 0, _BOARDS + opponent, len(_OPPONENTS))
        for entrant in range(len(strategies))
        for opponent in range(len(_OPPONENTS))
    )
    job = pool.job(Plan(plan.seed, defaults.TWIN_GAMES, strategies, plan.variants, tables, independent=True))
    return dataclasses.replace(
        job, on_error="forfeit", log_protocol=False, uncompiled=job.uncompiled | {starter.digest}
    )


def _play(
    pool: WorkerPool, job: Job, out: dict[str, int], entrants: list[int], number: int
) -> dict[int, tuple[bytes, int]]:
    """Has each entrant play game `number`, and returns the moves and how many were its own. A hang gives nothing."""
    plan, (rest, opponent) = job.plan, divmod(number, len(_OPPONENTS))
    places = [Place(rest, len(_OPPONENTS) * entrant + opponent, rest % plan.tables[0].games) for entrant in entrants]
    batches = (Batch(game, game + 1, disqualified=out, replaying=True) for game in map(plan.game_at, places))
    found = {}
    for entrant, place, future in [*zip(entrants, places, (pool.local.submit(job, b) for b in batches), strict=True)]:
        outcome = future.result()
        if not any(failure.kind in (HANG, CRASH, LOAD) for failure in outcome.failures):
            moves, seat = unpack_array(outcome.moves[outcome.start]), plan.seated_entrants(place).index(entrant)
            failures = repr([(failure.hand, failure.move) for failure in outcome.failures]).encode()
            # A stand-in's moves show nothing. At least so many came before the failure.
            sure = moves[: min((failure.move for failure in outcome.failures), default=len(moves))]
            found[entrant] = moves.tobytes() + failures, int(np.count_nonzero(seat_of(sure) == seat))  # type: ignore[arg-type]
    return found


def _agreeing(pool: WorkerPool, job: Job, run: Run, entrants: list[int]) -> tuple[list[list[int]], Counter[int]]:
    """Returns the groups of the job's entrants that never differed, and how many moves each entrant made."""
    out, strategies = dict.fromkeys(run.disqualified, 0), run.plan.strategies
    # A slow bot plays no more games for this than it did in the tournament.
    slow = {entrant for entrant, strategy in enumerate(strategies) if strategy.command or not job.compiles(strategy)}
    own_games = max(_FEWEST_GAMES, run.contents.games * run.seats // len(strategies))
    tied, moves, groups = [entrants], Counter[int](), list[list[int]]()
    with showing_progress(pool.options.progress, 0, None) as show:
        for number in range(defaults.TWIN_GAMES):
            games, parts = _play(pool, job, out, list(itertools.chain(*tied)), number), defaultdict(list)
            for place, group in enumerate(tied):
                for entrant in filter(games.__contains__, group):
                    parts[place, games[entrant][0]].append(entrant)
                    moves[entrant] += games[entrant][1]
            still = [part for part in parts.values() if len(part) > 1 and part[0] < len(strategies)]
            tied = [p for p in still if moves[p[0]] < _ENOUGH_MOVES and (number + 1 < own_games or slow.isdisjoint(p))]
            groups += [part for part in still if part not in tied]
            if not tied:
                break
            show(number + 1, "looking for twins")
    return [group for group in (*groups, *tied) if moves[group[0]] >= _FEWEST_MOVES], moves


def find_twins(pool: WorkerPool, run: Run) -> list[Twins]:
    strategies, copies = (job := _job(pool, run)).plan.strategies, defaultdict[str, list[int]](list)
    for entrant, strategy in enumerate(strategies):
        if strategy.label not in run.disqualified:
            copies[strategy.identity].append(entrant)
    firsts = [same[0] for same in copies.values()]  # Copies agree without being asked.
    groups, moves = _agreeing(pool, job, run, firsts)
    found = []
    for group in sorted(groups + [[first] for first in set(firsts).difference(*groups)]):
        everyone = sorted(same for entrant in group for same in copies[strategies[entrant].identity])
        labels = [strategies[entrant].label for entrant in everyone if entrant < len(run.labels)]
        known = strategies[everyone[-1]].label[1:] if len(labels) < len(everyone) else None
        if len(labels) > 1 or (labels and len(group) > 1):
            found.append(Twins(labels, known, moves[group[0]] if len(group) > 1 else None))
    return found


def _about(run: Run) -> dict[str, object]:
    return {"format": RUN_FORMAT, "fingerprint": run.plan.fingerprint, "disqualified": sorted(run.disqualified)}


def write_twins(run: Run, twins: list[Twins]) -> None:
    content = _about(run) | {"twins": list(map(vars, twins))}
    with run.folder.writing():
        write_atomically(run.folder.path / TWINS, json.dumps(content, indent=1).encode())


def read_twins(run: Run) -> list[Twins] | None:
    """Returns the twins that were found when this run ended, or None if it has not looked among these entrants."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        content = json.loads((run.folder.path / TWINS).read_bytes())
        if all(content[key] == value for key, value in _about(run).items()):
            return list(validator_of(list[Twins])(content["twins"]))
    return None
