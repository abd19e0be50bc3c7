"""A judge values a position from 0 to 1. That is a chance of winning or, where the rules go by points, a score."""

from dataclasses import dataclass

from rummysim.engine.rules import Rules


@dataclass(frozen=True, order=True)
class Worth:
    """A `Worth` turns a judge's values into the figures and words that people read."""

    span: int  # The points between a value of 0 and a value of 1, or 0 for a chance of winning.
    lowest: int = 0  # The score at a value of 0. So no value stands for a loss that the rules do not allow.

    @classmethod
    def of(cls, rules: Rules, players: int) -> "Worth":
        return cls(rules.stake * players, -rules.stake) if rules.objective == "points" else cls(0)

    @property
    def key(self) -> str:
        """Returns the figure's name in JSON."""
        return "points" if self.span else "chance"

    def figure(self, value: float) -> float:
        return self.lowest + value * (self.span or 1)

    def value_of(self, figure: float) -> float:
        return (figure - self.lowest) / (self.span or 1)

    def text(self, value: float) -> str:
        return f"{self.figure(value):+.1f}" if self.span else f"{value:.1%}"

    def cost(self, lost: float) -> float:
        """Returns a loss of value in the figure's own unit."""
        return lost * (self.span or 1)

    def points(self, lost: float) -> float:
        """Returns a loss of value in points, or in percentage points."""
        return lost * (self.span or 100)

    def in_words(self, value: float) -> str:
        return (
            f"an expected score of {self.text(value)}"
            if self.span
            else f"a chance of {self.text(value)} to win the game"
        )
