"""Keeps games that version 1.0.0 miscompiled apart from right ones."""

import itertools
import time

from rummysim.errors import InputError
from rummysim.results.run import Run
from rummysim.store.folder import Contents, RunFolder
from rummysim.studies.replay import Replayer
from rummysim.studies.worker_pool import WorkerPool

_SECONDS, _MOST_GAMES = 2.0, 200


def refuse_miscompiled_games(pool: WorkerPool, folder: RunFolder, contents: Contents) -> None:
    """Plays a sample of an old run's games again, before the run goes on."""
    manifest, plan = folder.manifest, folder.manifest.plan
    own = {s.label for s in plan.strategies if not manifest.sources[s.source].bundled and not s.command}
    if manifest.versions.get("rummysim") != "1.0.0" or not own or not manifest.keep_games:
        return
    replayer, deadline = Replayer(pool, Run(folder, contents)), None
    games = (game for batch in contents.batches for game in range(batch.start, batch.stop))
    theirs = (game for game in games if any(s.label in own for s in plan.seated(plan.place(game))))
    for game in itertools.islice(theirs, _MOST_GAMES):
        first = replayer.replay(game)
        if first.differs and first.record == replayer.replay(game).record:  # Else the bot is not repeatable.
            raise InputError(
                f"Game {game} of {folder.path} comes out otherwise now: rummysim 1.0.0 compiled some bots wrongly, "
                f"and its games are not mixed with right ones. The folder is unchanged. Start anew: {manifest.command}"
            )
        deadline = deadline or time.monotonic() + _SECONDS  # The first game waits for the compiler.
        if time.monotonic() > deadline:
            return
