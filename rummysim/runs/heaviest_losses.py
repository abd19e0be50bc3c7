"""This module picks the losses that a report shows, stores their moves as a run ends, and replays them."""

import itertools
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rummysim.common import limits
from rummysim.common.errors import RummysimError
from rummysim.runs.replay import Replay, Replayer
from rummysim.runs.results.run import Run
from rummysim.runs.store.kept_moves import read_kept_moves, write_kept_moves
from rummysim.runs.worker_pool import WorkerPool

_EACH = 3
_LEAST_SECONDS, _SHARE = 2.0, 0.05  # Keeping losses may take this share of the run's time, or these seconds if more.


class Loss(NamedTuple):
    label: str
    game: int
    margin: int


def heaviest_of(run: Run, name: str) -> list[Loss]:
    losses = (Loss(run.labels[e], *loss) for e in run.find_entrants(name) for loss in run.worst_losses(e))
    return sorted(losses, key=lambda loss: -loss.margin)


def in_turn(run: Run, entrants: Sequence[int], each: int = _EACH) -> list[Loss]:
    """Returns every entrant's heaviest loss, then every entrant's second, and so on, with no game twice."""
    own = ([Loss(run.labels[e], *loss) for loss in run.worst_losses(e)[:each]] for e in entrants)
    by_game: dict[int, Loss] = {}
    for loss in filter(None, itertools.chain(*itertools.zip_longest(*own))):
        by_game.setdefault(loss.game, loss)
    return list(by_game.values())


def keep_losses(pool: WorkerPool, run: Run) -> None:
    """Stores the moves of the heaviest losses among compiled bots. The rows of other games already hold moves."""
    plan, moves = run.plan, {}
    if all(pool.sources[entrant.source].is_bundled for entrant in plan.strategies) or not run.contents.games:
        return
    replayer, count = Replayer(pool, run), len(run.labels)
    losses = in_turn(run, range(count), min(_EACH, math.ceil(limits.REPORT_GAMES / count)))
    seconds, deadline = max(_LEAST_SECONDS, _SHARE * run.seconds), math.inf
    with suppress(RummysimError):  # The run is complete without these moves.
        job = pool.job(plan)
        for loss in losses:
            if time.monotonic() > deadline:
                break
            if all(job.compiles(entrant) and not entrant.command for entrant in plan.seated(plan.place(loss.game))):
                made, forfeited, failures = replayer.play_again(loss.game)
                deadline = min(deadline, time.monotonic() + seconds)  # The first game may have started a worker.
                if not (forfeited or failures) and len(made) <= limits.REPORT_GAME_MOVES:
                    moves[loss.game] = made
        if moves:
            write_kept_moves(run.folder, moves)


def replays_of(replayer: Replayer, run: Run, losses: Sequence[Loss]) -> dict[Loss, Replay]:
    """Replays the losses, except a game that is too long, needs a user's code, or differs from the stored result."""
    replayer.kept, replays = read_kept_moves(run.folder), {}
    for loss in losses:
        with suppress(RummysimError):
            if replayer.needs_users_code(loss.game) or len(replayer.moves(loss.game)[0]) > limits.REPORT_GAME_MOVES:
                continue
            replay = replayer.replay(loss.game)
            scores, players = replay.record["scores"], replay.record["players"]
            best = min(scores) if replayer.referee(loss.game).rules.penalty_scoring else max(scores)
            margins = {abs(best - score) for score, name in zip(scores, players, strict=True) if name == loss.label}
            if loss.margin in margins and not replay.differs and not replay.failures:
                replays[loss] = replay
    return replays
