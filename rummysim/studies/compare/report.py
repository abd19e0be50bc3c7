"""The report of `compare` gives the sequential test's verdict and the evidence for it."""

from typing import Any

from rummysim.common.text import counted, listed
from rummysim.common.values import show
from rummysim.report import gameplay, habits, who_wins
from rummysim.report.document import Grid, Paragraph, Picture, Section
from rummysim.report.number_format import CHANGE
from rummysim.report.one_run import Report
from rummysim.studies.compare.results import Comparison


class ComparisonReport(Report[Comparison]):
    def method(self) -> str:
        return (
            "The verdict comes from a generalised sequential probability ratio test on boards in their order. "
            "The interval of the gain is widened, since a test stops where luck has carried it."
        )

    def title(self) -> str:
        return f"Is {self.run.labels[0]} better than {self.run.labels[1]}{self.words.basis}?"

    def contenders(self) -> list[int]:
        return [0, 1]

    def leaders(self) -> list[int]:
        return super().leaders() if self.run.seats_of(1) == 1 else []

    def what_was_played(self) -> str:
        run, played = self.run, super().what_was_played()
        others = "one opponent" if run.opponents else run.labels[1]
        return played + f" At each table, {others} has {run.plan.seats - 1} seats." * (run.plan.seats > 2)

    def comparable(self) -> dict[str, int]:
        """Returns only the two compared entrants, since another's rate would mix two opponents or several seats."""
        return {label: e for label, e in super().comparable().items() if e < 2 and self.run.seats_of(e) == 1}

    def verdict(self) -> list[str]:
        run, elo = self.run, self.run.scale.hypothesis_unit
        first, second = run.labels[:2]
        low, high, games = show(run.test.elo0), show(run.test.elo1), counted(run.contents.games, "game")
        versus = f" against {listed(run.opponents)}" * bool(run.opponents)
        versus += f" at tables of {run.plan.seats}" * (run.plan.seats > 2) + self.words.basis
        rival, bounds = second + versus, f"{run.test.lower:+.2f} or {run.test.upper:+.2f}"
        if run.test.elo0 >= 0:
            gained = f"{first} is better than {rival}: its gain is above {low} {elo}."
        else:
            gained = f"{first} is not worse than {rival} by {show(-run.test.elo0)} {elo} or more."
        if run.gain.below(0) if run.gain else run.win_rate(0).value < run.win_rate(1).value / run.seats_of(1):
            rejected = f"{first} is worse than {rival}."
        else:
            rejected = f"{first} is not shown to be better than {rival}: any gain is under {high} {elo}."
        finding = {
            "H1": gained,
            "H0": rejected,
            "no difference": f"No difference: {first} and {second} came out level on every board{versus}.",
            "undecided": f"Undecided: {games} do not tell whether {first} gains {low} or {high} {elo} on {rival}.",
        }[run.verdict]
        lines = [finding]
        if run.gain and run.verdict != "no difference":
            lines.append(f"The estimated gain is {CHANGE.in_words(run.gain, run.scale.gain_unit)}.")
            if run.verdict == "H1" and run.test.elo0 >= 0 and not run.gain.above(0):
                lines[-1] += " That interval is more cautious than the test, which only asks whether there is a gain."
        if run.verdict == "H1":
            leads = {name: run.against(place)[2] for place, name in enumerate(run.opponents)}
            if worse := [name for name, lead in leads.items() if lead.widened(len(leads)).below(0)]:
                lines.append(f"That is on average: against {listed(worse)} it does worse.")
        return [*lines, f"The LLR is {run.llr:+.2f} after {games}; the test stops at {bounds}."]

    def _by_opponent(self) -> list[Section]:
        run, words = self.run, self.words
        rows = [
            [name, words.unit.value(a), words.unit.value(b), words.change.value(lead), words.change.interval(lead)]
            for name, (a, b, lead) in zip(run.opponents, map(run.against, range(len(run.opponents))), strict=True)
        ]
        grid = Grid(["against", *run.labels[:2], "lead", "95% interval"], rows)
        key = Paragraph(f"The test weighs all opponents equally. A lead is in {words.gain}.")
        return [Section("By opponent", [grid, key], 2)] if len(rows) > 1 else []

    def sections(self) -> list[Section]:
        run = self.run

        def content() -> dict[str, Any]:
            return {
                "games": run.trace["games"],
                "llr": run.trace["llr"],
                "test": run.test,
                "unit": run.scale.hypothesis_unit,
            }

        caption = "The log-likelihood ratio (LLR) at each look. The test stops when it crosses a dashed line."
        trace = Picture("llr", caption, f"The LLR moving from 0 to {run.llr:+.2f}.", "likelihood", content)
        why = habits.section(run, range(len(run.labels)), self.leaders(), 0)
        return [who_wins.section(run, trace), *self._by_opponent(), why, gameplay.section(run, 0)]
