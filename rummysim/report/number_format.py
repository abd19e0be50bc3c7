"""This module formats numbers, and shows an estimate with only the digits that its interval supports."""

import math
from dataclasses import dataclass
from typing import Self

from rummysim.stats.intervals import Estimate

NOTHING = "n/a"  # Shown for an average of no values.


class Number(str):
    """A `Number` is text that keeps the unrounded `value`, `low` or `high` that it shows, for tables of data."""

    numbers: dict[str, float | None]

    def __new__(cls, text: str, **numbers: float | None) -> Self:
        self = super().__new__(cls, text)
        self.numbers = {name: None if n is None or not math.isfinite(n) else n for name, n in numbers.items()}
        return self


@dataclass(frozen=True)
class Unit:
    scale: float = 1
    suffix: str = ""
    sign: str = ""
    most_decimals: int = 4

    def _decimals(self, estimate: Estimate) -> int:
        if estimate.low is None or estimate.high is None or estimate.high <= estimate.low:
            return 0
        return min(max(0, -math.floor(math.log10((estimate.high - estimate.low) * self.scale / 4))), self.most_decimals)

    def _text(self, scaled: float, decimals: int) -> str:
        rounded = round(scaled, decimals) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        return f"{rounded:{self.sign if rounded else ''},.{decimals}f}{self.suffix}"

    def value(self, estimate: Estimate) -> str:
        if math.isnan(estimate.value):
            return Number(NOTHING, value=None)
        return Number(self._text(estimate.value * self.scale, self._decimals(estimate)), value=estimate.value)

    def interval(self, estimate: Estimate) -> str:
        if math.isnan(estimate.value):
            return Number(NOTHING, low=None, high=None)
        return Number(self._ends(estimate), low=estimate.low, high=estimate.high)

    def _ends(self, estimate: Estimate) -> str:
        """Returns an estimate's interval as text, rounded outwards so that it never looks narrower than it is."""
        decimals = self._decimals(estimate)
        low, high = (
            None
            if end is None
            else self._text(outwards(round(end * self.scale * 10**decimals, 6)) / 10**decimals, decimals)
            for end, outwards in ((estimate.low, math.floor), (estimate.high, math.ceil))
        )
        if low and high:
            return f"{low} to {high}"
        return f"{low} or more" if low else f"{high} or less" if high else "too few boards"

    def both(self, estimate: Estimate) -> str:
        if math.isnan(estimate.value):
            return Number(NOTHING, value=None, low=None, high=None)
        text = f"{self.value(estimate)} ({self._ends(estimate)})"
        return Number(text, value=estimate.value, low=estimate.low, high=estimate.high)

    def in_words(self, estimate: Estimate, noun: str) -> str:
        noun = noun.replace("points", "point", 1) if self.value(estimate).lstrip("+-") == "1" else noun
        return f"{self.value(estimate)} {noun} (95% interval: {self.interval(estimate)})"


PERCENT, PLAIN, WHOLE = Unit(100, "%"), Unit(), Unit(most_decimals=0)
POINTS, CHANGE = Unit(100, "", "+"), Unit(1, "", "+")


def par_text(players: int, seats: int = 1) -> str:
    return Number(f"{100 * seats / players:.3g}%", value=seats / players)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"


def moment(seconds: float) -> str:
    unit, length = next((u, n) for u, n in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= n or n == 1e-6)
    return Number(f"{seconds / length:,.{int(seconds < 10 * length)}f} {unit}", value=seconds)


def size(count: int) -> str:
    unit, length = next(
        (u, n) for u, n in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)) if count >= n or u == "kB"
    )
    return f"{count / length:,.{int(count < 10 * length)}f} {unit}"
