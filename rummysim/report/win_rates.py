"""The section "Who wins" shows win rates as a table and as pictures."""

from collections.abc import Sequence
from typing import Any

from rummysim.common.text import listed
from rummysim.report.document import Grid, Picture, Section
from rummysim.report.number_format import PERCENT, par_text
from rummysim.runs.results.run import Run
from rummysim.stats.intervals import Estimate

TITLE = "Who wins"


def are_identical(run: Run, entrants: Sequence[int]) -> bool:
    """Returns whether the entrants are all the same strategy and nobody forfeited, so that any lead is luck."""
    return (
        len({run.plan.strategies[entrant].identity for entrant in entrants}) == 1 and not run.habits["forfeits"].any()
    )


def rates_grid(run: Run, entrants: Sequence[int]) -> Grid:
    rows = []
    for entrant in entrants:
        rate, games = run.win_rate(entrant), run.columns["games"][entrant]
        par = par_text(run.players_with(entrant), run.seats_of(entrant))
        rows.append([run.labels[entrant], PERCENT.value(rate), PERCENT.interval(rate), par, f"{games:,}"])
    return Grid(["strategy", "win rate", "95% interval", "par", "games"], rows)


def rates_picture(
    labels: list[str], rates: list[Estimate], par: float | None, colours: list[str] | None = None
) -> Picture:
    shown = listed([f"{label} {PERCENT.value(rate)}" for label, rate in zip(labels, rates, strict=True)])
    content = {"labels": labels, "estimates": rates, "axis": "games won", "share": True, "line": par, "owners": colours}
    caption = f"Win rates with 95% intervals.{' The dashed line is par.' * (par is not None)}"
    return Picture("win-rates", caption, f"Win rates: {shown}.", "intervals", lambda: content)


def _running_picture(run: Run) -> Picture:
    def content() -> dict[str, Any]:
        series = {}
        for table, planned in enumerate(run.plan.tables):
            for slot in range(1 if run.plan.seats == 2 else run.plan.seats):
                games, rate = run.running_rate(table, slot)
                series[run.labels[planned.entrants[slot]]] = (games, rate.mean, *rate.bounds())
        return {"series": series, "par": 1 / run.plan.seats}

    alt = f"The win rate of {run.labels[0]} settling at {PERCENT.value(run.win_rate(0))} as games accumulate."
    caption = "The estimate and its 95% interval as games accumulate."
    return Picture("running-estimate", caption, alt, "running", content)


def rates_section(run: Run) -> Section:
    entrants = range(len(run.labels))
    picture = rates_picture(run.labels, list(map(run.win_rate, entrants)), 1 / run.plan.seats)
    return Section(TITLE, [rates_grid(run, entrants), picture, _running_picture(run)], brief=1)
