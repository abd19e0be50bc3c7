"""What tuning and training share: a last match that compares the old strategy with the new."""

from pathlib import Path
from typing import Any

from rummysim.runs.results.run import Run, bounds_of, estimate_dict, known
from rummysim.stats.intervals import Estimate


class BeforeAndAfter(Run):
    fixed_in_advance = False

    @property
    def before(self) -> Estimate:
        raise NotImplementedError

    @property
    def after(self) -> Estimate:
        raise NotImplementedError

    @property
    def gain(self) -> Estimate:
        raise NotImplementedError

    @property
    def kept_old(self) -> bool:
        raise NotImplementedError

    @property
    def complete(self) -> bool:
        """The match is only planned once the search or the training has ended."""
        return self.plan.rounds > 0 and super().complete

    def to_dict(self) -> dict[str, Any]:
        rates = {"before": self.before, "after": self.after}
        return super().to_dict() | {
            **{name: {"win_rate": known(rate.value), "ci95": bounds_of(rate)} for name, rate in rates.items()},
            "gain": estimate_dict(self.gain) | {"significant": self.gain.above(0)},
            "kept_old": self.kept_old,
        }


def is_its_own(run: Run, out: Path) -> bool:
    """Whether a strategy file is the one that this run wrote."""
    return out.is_file() and f"--seed {run.seed}".encode() in out.read_bytes()


def strategy_path(run: Run, own: str) -> str:
    """The file that was asked for, or if that is gone or replaced, the run folder's."""
    out = run.manifest.settings.get("out")
    return str(out if out and is_its_own(run, Path(out)) else run.folder.path / own)
