"""`tune` and `train` share a budget of games, a final check on fresh boards, and the writing of a strategy file."""

import dataclasses
import logging
import os
from pathlib import Path
from typing import Any

import tomli_w

from rummysim.runs.naming import STRATEGY_FORMAT
from rummysim.runs.results.figures import Wins
from rummysim.runs.results.run import Run
from rummysim.runs.store.batch_files import GAMES, TALLIES
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import Manifest
from rummysim.studies.before_and_after import BeforeAndAfter, is_its_own
from rummysim.studies.study import R, Study, with_resume_note

log = logging.getLogger("rummysim")

# The final check's boards start here. A search counts its boards from 0 and never gets this far.
CHECK_BOARDS = 2**40


def strategy_file(run: BeforeAndAfter, content: dict[str, Any], against: list[str], **more: Any) -> bytes:
    rate = run.kept(Wins(run))
    tuning = {
        "command": run.manifest.command,
        "against": against,
        **{figure.name: round(run.kept(figure).value, 4) for figure in run.shown},
        "ci95": [round(end or 0, 4) for end in (rate.low, rate.high)],
        **more,
    }
    return tomli_w.dumps(
        {"format": STRATEGY_FORMAT, "games": [run.plan.game.name], **content, "tuning": tuning}
    ).encode()


def may_replace(run: Run, out: Path, own: Path) -> bool:
    """Returns whether the run may write the requested strategy file `out`. `own` is the run folder's copy."""
    if not run.manifest.is_own:
        log.warning("This run was not made here, so %s is left alone. The result is in %s.", out, own)
        return False
    if not out.parent.is_dir():
        log.warning("The folder of %s is gone. The result is in %s.", out, own)
        return False
    if out.exists() and not is_its_own(run, out):
        log.warning("%s holds something else now, so it is left alone. The result is in %s.", out, own)
        return False
    return True


class SearchStudy(Study[R]):
    """A `SearchStudy` searches, then plays a final check. Its plan is the check's, with no rounds until then."""

    files: tuple[str, ...]  # What a finished search leaves in the run folder.

    def size(self, manifest: Manifest) -> int:
        return int(manifest.settings["budget"])

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        # The check moves on to boards that no earlier check has played.
        shift = (games - self.size(manifest)) * manifest.plan.tables[0].board_step
        tables = tuple(dataclasses.replace(t, first_board=t.first_board + shift) for t in manifest.plan.tables)
        plan, command = dataclasses.replace(manifest.plan, rounds=0, tables=tables), manifest.command
        settings = manifest.settings | {"budget": games}
        return dataclasses.replace(
            manifest, plan=plan, command=with_resume_note(command, "--games", games), settings=settings
        )

    def prepare_extension(self, folder: RunFolder) -> None:
        aside = folder.path / f"check-after-{self.size(folder.manifest)}-games"
        with folder.writing():
            for part in (TALLIES, GAMES, *self.files):
                if (folder.path / part).exists():
                    aside.mkdir(exist_ok=True)
                    os.replace(folder.path / part, aside / part)
