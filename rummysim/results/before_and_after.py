"""What tuning and training share: a last match that compares the old strategy with the new."""

from typing import Any

from rummysim.results.run import Run, bounds_of, estimate_dict, known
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
