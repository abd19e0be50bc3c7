"""The results of `tune` and `train` both end in a final check, a match that compares the old strategy and the new."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.common.errors import InputError
from rummysim.common.tomlfiles import read_toml
from rummysim.runs.results.figures import Figure, Points, Wins
from rummysim.runs.results.run import Run, bounds_of, estimate_dict, known
from rummysim.stats.intervals import Estimate


class BeforeAndAfter(Run):
    fixed_in_advance = False

    def before_and_after(self, figure: Figure) -> tuple[Estimate, Estimate]:
        """Returns the old and the new strategy's figure in the final check."""
        raise NotImplementedError

    @property
    def before(self) -> Estimate:
        return self.before_and_after(self.judged)[0]

    @property
    def after(self) -> Estimate:
        return self.before_and_after(self.judged)[1]

    @property
    def gain(self) -> Estimate:
        """Returns `after` minus `before`. All three are in the judged figure."""
        raise NotImplementedError

    def kept(self, figure: Figure) -> Estimate:
        """Returns the figure of the strategy that the run's file holds."""
        return self.before_and_after(figure)[0 if self.kept_old else 1]

    @property
    def kept_old(self) -> bool:
        raise NotImplementedError

    @property
    def complete(self) -> bool:
        """Returns whether the final check has been played. It is planned only once the search or training ends."""
        return self.plan.rounds > 0 and super().complete

    def to_dict(self) -> dict[str, Any]:
        sides = {
            name: {"win_rate": known(rate.value), "ci95": bounds_of(rate)}
            | {"points": known(points.value), "points_ci95": bounds_of(points)}
            for name, rate, points in zip(
                ("before", "after"), self.before_and_after(Wins(self)), self.before_and_after(Points(self)), strict=True
            )
        }
        return super().to_dict() | {
            **sides,
            "gain": estimate_dict(self.gain) | {"significant": self.gain.above(0)},
            "kept_old": self.kept_old,
        }


def is_its_own(run: Run, out: Path) -> bool:
    """Returns whether the strategy file `out` was written by `run`, judging by the command that the file names."""
    with suppress(InputError, KeyError, TypeError):
        commands = str(read_toml(out)["tuning"]["command"]), run.manifest.command
        return len({command.partition("  # then ")[0] for command in commands}) == 1
    return False


def strategy_path(run: Run, own: str) -> str:
    """Returns the strategy file that the user asked for or, if that may be out of date, `own` in the run folder."""
    out = run.manifest.is_own and run.manifest.settings.get("out")
    return str(out if out and is_its_own(run, Path(out)) else run.folder.path / own)
