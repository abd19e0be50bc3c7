"""The steps in which kinds of run differ, once they are planned. Each kind overrides those that it needs."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rummysim.commands import command_line
from rummysim.plans.plan import Entrant, Plan
from rummysim.store.folder import RunFolder
from rummysim.store.manifest import Manifest
from rummysim.studies.planning import check_size, rounds_for
from rummysim.studies.replay import Replayer

if TYPE_CHECKING:
    from rummysim.studies.runner import Runner
    from rummysim.studies.worker_pool import WorkerPool


class Study:
    """The defaults suit a run whose games are all fixed in advance."""

    takes_newcomers = False
    replayer = Replayer

    def check_resumable(self, folder: RunFolder) -> None:
        """Raises InputError if such a run cannot go on."""

    def play(self, runner: "Runner") -> None:
        runner.play(runner.contents.gaps(runner.folder.manifest.plan.games))

    def finish(self, run: Any) -> None:
        """Writes whatever else the finished run leaves behind."""

    def size_step(self, manifest: Manifest) -> int:
        """How much one round adds to the run's size, as `--games` counts it."""
        return manifest.plan.round_games // len(manifest.plan.variants)

    def size(self, manifest: Manifest) -> int:
        return manifest.plan.rounds * self.size_step(manifest)

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        """The manifest of the same run with a larger `--games`."""
        step = self.size_step(manifest)
        plan = check_size(dataclasses.replace(manifest.plan, rounds=rounds_for(games, step)))
        # Every command gives its size last, just before the seed.
        start, _, options = manifest.command.rpartition(" --seed ")
        command = f"{start.rpartition(' ')[0]} {plan.rounds * step} --seed {options}"
        return dataclasses.replace(manifest, plan=plan, command=command)

    def with_entrants(self, manifest: Manifest, entrants: Sequence[Entrant]) -> Manifest:
        """The manifest with these in play. Here they take the places that were kept when they could not load."""
        loaded = {entrant.label: entrant for entrant in entrants}
        strategies = [
            dataclasses.replace(loaded[s.label], parameters=loaded[s.label].parameters | s.parameters)
            if s.label in loaded
            else s
            for s in manifest.plan.strategies
        ]
        return dataclasses.replace(manifest, plan=dataclasses.replace(manifest.plan, strategies=tuple(strategies)))

    def prepare_extension(self, folder: RunFolder) -> None:
        """Moves aside what the longer run cannot use."""

    def drop_results_of(self, folder: RunFolder, source: str) -> None:
        """Deletes all that depends on the games of a strategy, so that it is played again."""
        folder.drop_batches_of(source)

    def seconds_for(self, pool: "WorkerPool", manifest: Manifest, games: int, seconds_a_game: float) -> float:
        """For an estimate: how long so many games take, if one of the sampled plan takes that on these workers."""
        return games * seconds_a_game

    def workload(self, manifest: Manifest, so_far: Any = None) -> tuple[Plan, int, int]:
        """For an estimate: a plan to sample, the games still to play, and how many of those will be stored."""
        kept = so_far and so_far.plan.fingerprint in manifest.plan.fingerprints
        left = manifest.plan.games - (so_far.contents.games if kept else 0)
        return manifest.plan, left, left


def with_resume_note(command: str, *options: object) -> str:
    """For a run that no single command would make again."""
    step = f"resume it with {command_line(*options).partition(' ')[2]}"
    return f"{command}, then {step}" if "  # then " in command else f"{command}  # then {step}"
