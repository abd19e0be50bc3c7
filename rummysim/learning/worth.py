"""A judge values a position from 0 to 1. That is a chance of winning or, where the rules go by points, a score."""

from dataclasses import dataclass

from rummysim.engine.rules import Rules


@dataclass(frozen=True)
class Worth:
    """A `Worth` turns a judge's values into the figures and words that people read."""

    span: int  # The points between a value of 0 and a value of 1, or 0 for a chance of winning.

    @classmethod
    def of(cls, rules: Rules, players: int) -> "Worth":
        return cls(2 * rules.stake * (players - 1) if rules.objective == "points" else 0)

    @property
    def key(self) -> str:
        """Returns the figure's name in JSON."""
        return "points" if self.span else "chance"

    def figure(self, value: float) -> float:
        return (value - 0.5) * self.span if self.span else value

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
