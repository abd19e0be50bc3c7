"""Before a run is resumed, some of its games are replayed to check that its strategies still play as they did."""

import itertools
import math
import time

from rummysim.bots.failures import HANG
from rummysim.common.errors import InputError
from rummysim.common.version import VERSION
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.replay import Replayer
from rummysim.runs.results.run import Run
from rummysim.runs.store.folder import Contents, RunFolder
from rummysim.runs.worker_pool import WorkerPool

_SECONDS, _GAMES_EACH = 2.0, 4
_GAMES_EACH_OF_ANOTHER_VERSION = 200  # Another version's compiler may have been wrong at rare moves.
_CHANCE = {"time", "datetime", "secrets", "uuid", "urandom", "SystemRandom"}


def refuse_drift(pool: WorkerPool, folder: RunFolder, contents: Contents) -> None:
    manifest, run = folder.manifest, Run(folder, contents)
    plan, replayer, version = run.plan, Replayer(pool, run), manifest.versions.get("rummysim")

    def is_users(entrant: Entrant) -> bool:
        return bool(entrant.command) or not manifest.sources[entrant.source].bundled

    def may_vary(entrant: Entrant) -> bool:
        """Returns whether an entrant may not repeat its moves. Such an entrant must not block the resume."""
        source = pool.sources[entrant.source]
        reads_the_clock = not run.is_compiled(plan.strategies.index(entrant)) and _CHANCE & source.imports
        return bool(entrant.command or reads_the_clock or entrant.label in contents.unrepeatable)

    own = {s.label: n for n, s in enumerate(plan.strategies) if is_users(s) and s.label not in run.disqualified}
    each = _GAMES_EACH if version == VERSION else _GAMES_EACH_OF_ANOTHER_VERSION
    rounds = itertools.zip_longest(
        *(itertools.islice(replayer.candidates([n]), each) for n in own.values() if manifest.keep_games)
    )
    deadline = math.inf
    for games in rounds:
        for game in sorted({game for game, _ in filter(None, games)}):
            seated = plan.seated(plan.place(game))
            if any(entrant.label in run.disqualified for entrant in seated):
                continue
            failures, differs = replayer.drift(game)
            steady = [entrant.label for entrant in seated if not may_vary(entrant)]
            failures = [f for f in failures if f.kind != HANG and (f.strategy in steady or "--" in f.reason)]
            if failures or (differs and len(steady) == len(seated)):
                who = " or ".join(entrant.label for entrant in seated if is_users(entrant))
                cause = f"{who} depends on something that has changed, such as Python, a library or an --allow"
                cause = "rummysim 1.0.0 compiled some bots wrongly" if version == "1.0.0" else cause
                cause = failures[0].headline() if failures else cause
                raise InputError(
                    f"Game {game} of {folder.path} comes out otherwise now, so the folder is left unchanged: "
                    f"{cause}. Mend that and resume, or start anew: {manifest.command}"
                )
        deadline = min(deadline, time.monotonic() + _SECONDS)  # The first round waits for the compiler.
        if time.monotonic() > deadline:
            return
