"""A `Wording` has the units and the words in which a report speaks of one figure: the win rate, or the points."""

from dataclasses import dataclass

from rummysim.report.number_format import CHANGE, PERCENT, POINTS, Unit
from rummysim.runs.results.figures import Figure, Points, Wins
from rummysim.stats.intervals import Estimate


@dataclass(frozen=True)
class Wording:
    title: str  # As a column's heading.
    plural: str
    axis: str
    picture: str
    unit: Unit
    change: Unit
    verb: str
    past: str
    noun: str  # What follows a value in a sentence.
    gain: str  # What follows a change in a sentence, in full and in short.
    short_gain: str
    most: str
    how: str  # What a sweep may change, with the strategy's label to fill in.
    basis: str  # What a claim such as "A beats B" adds, to say what it goes by.
    key: str  # What a reader must know to read the figure.
    method: str

    @property
    def is_share(self) -> bool:
        return self.unit is PERCENT

    def rough(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:+.1f}"

    def par(self, value: float) -> str:
        return f"{value * self.unit.scale:.3g}{self.unit.suffix}"

    def does(self, estimate: Estimate) -> str:
        """Returns words such as "wins 60% of games (95% interval: 58% to 62%)"."""
        return f"{self.verb} {self.unit.in_words(estimate, self.noun)}"


_WORDINGS = {
    Wins.objective: Wording(
        title="win rate",
        plural="Win rates",
        axis="games won",
        picture="win-rates",
        unit=PERCENT,
        change=POINTS,
        verb="wins",
        past="won",
        noun="of games",
        gain="points of win rate",
        short_gain="points",
        most="wins most",
        how="how often {} wins",
        basis="",
        key="",
        method="",
    ),
    Points.objective: Wording(
        title="points a game",
        plural="Points a game",
        axis="points a game, less the others' mean",
        picture="points",
        unit=CHANGE,
        change=CHANGE,
        verb="nets",
        past="netted",
        noun="points a game",
        gain="points a game",
        short_gain="points a game",
        most="nets most points a game",
        how="how many points {} nets",
        basis=" on points",
        key="This run goes by points a game: a strategy's score less the mean of the others' at its table. Penalties "
        "count as negative, so higher is better.",
        method="Points have t intervals over groups of boards, widened for skew and for large scores not yet seen. "
        "A forfeit costs twice the stake or more. ",
    ),
}


def wording_of(figure: Figure | type[Figure]) -> Wording:
    return _WORDINGS[figure.objective]
