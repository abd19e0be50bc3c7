"""Before a run goes on, some of its games are played again, to see that its Python bots still play as they did."""

import itertools
import time
from collections.abc import Iterator

from rummysim.errors import InputError
from rummysim.plans.plan import Entrant
from rummysim.results.run import Run
from rummysim.store.folder import Contents, RunFolder
from rummysim.studies.replay import Replayer
from rummysim.studies.worker_pool import WorkerPool

_SECONDS, _GAMES_EACH = 1.0, 4
# Version 1.0.0 compiled some bots wrongly, at rare moves too.
_FIRST_SECONDS, _FIRST_GAMES_EACH = 2.0, 200


def _sample(replayer: Replayer, run: Run, each: int) -> Iterator[list[int]]:
    """Rounds of one game for each bot. One that writes files is left out, as a second game would show in them."""

    def is_quiet(entrant: Entrant) -> bool:
        known = entrant.label in run.contents.unrepeatable or entrant.label in run.disqualified
        return not (known or entrant.command or run.manifest.sources[entrant.source].written)

    plan, own = run.plan, [n for n, s in enumerate(run.plan.strategies) if not run.manifest.sources[s.source].bundled]
    by_label = {plan.strategies[n].label: n for n in reversed(own) if is_quiet(plan.strategies[n])}
    listed = [
        (game for game, _ in replayer.games_of([entrant], 200) if all(map(is_quiet, plan.seated(plan.place(game)))))
        for entrant in by_label.values()
    ]
    for games in itertools.islice(itertools.zip_longest(*listed), each):
        yield sorted({game for game in games if game is not None})


def refuse_drift(pool: WorkerPool, folder: RunFolder, contents: Contents) -> None:
    manifest, run = folder.manifest, Run(folder, contents)
    if not manifest.keep_games:
        return
    is_first, replayer, deadline = manifest.versions.get("rummysim") == "1.0.0", Replayer(pool, run), None
    for games in _sample(replayer, run, _FIRST_GAMES_EACH if is_first else _GAMES_EACH):
        if (game := next(filter(replayer.has_drifted, games), None)) is not None:
            who = " or ".join(
                s.label for s in run.plan.seated(run.plan.place(game)) if not manifest.sources[s.source].bundled
            )
            cause = (
                "rummysim 1.0.0 compiled some bots wrongly, and its games are not mixed with right ones. Start"
                if is_first
                else f"{who} depends on something that has changed, such as a library, a variable of the environment "
                "or whether a file exists. Put that back and resume, or start"
            )
            raise InputError(
                f"Game {game} of {folder.path} comes out otherwise now, so the folder is left unchanged: "
                f"{cause} anew: {manifest.command}"
            )
        # The first round waits for the compiler.
        deadline = deadline or time.monotonic() + (_FIRST_SECONDS if is_first else _SECONDS)
        if time.monotonic() > deadline:
            return
