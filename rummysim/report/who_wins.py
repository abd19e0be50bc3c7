"""The section "Who wins" shows the judged figure, and the win rate beside it, as a table and as pictures."""

from collections.abc import Sequence
from typing import Any

from rummysim.common.text import listed
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import par_text
from rummysim.report.wording import wording_of
from rummysim.runs.results.figures import Figure
from rummysim.runs.results.run import Run
from rummysim.runs.tallies.count import TRACED_TABLES
from rummysim.stats.intervals import Estimate

TITLE = "Who wins"


def are_identical(run: Run, entrants: Sequence[int]) -> bool:
    """Returns whether the entrants are all the same strategy and nobody forfeited, so that any lead is luck."""
    return (
        len({run.plan.strategies[entrant].identity for entrant in entrants}) == 1 and not run.habits["forfeits"].any()
    )


def par_of(run: Run, players: int) -> str:
    return wording_of(run.judged).par(run.judged.par_at(players))


def wins_beside(run: Run, entrant: int) -> str:
    """Returns a sentence on the entrant's win rate, to follow one on its judged figure, or "" if they are the same."""
    others = ((wording_of(figure), figure.of(entrant)) for figure in run.shown[1:])
    return "".join(f" It {words.verb} {words.unit.value(rate)} {words.noun}." for words, rate in others)


def headers_of(run: Run) -> list[str]:
    return [header for figure in run.shown for header in (wording_of(figure).title, "95% interval")]


def cells_of(run: Run, estimates: Sequence[Estimate]) -> list[str]:
    """Returns the cells under `headers_of`, from an estimate of each figure that the run shows."""
    units = (wording_of(figure).unit for figure in run.shown)
    return [cell for unit, one in zip(units, estimates, strict=True) for cell in (unit.value(one), unit.interval(one))]


def table(run: Run, entrants: Sequence[int]) -> list[Block]:
    """Returns the entrants' figures as a grid, followed by its key if it needs one."""
    rows = []
    for entrant in entrants:
        cells, games = cells_of(run, [figure.of(entrant) for figure in run.shown]), run.columns["games"][entrant]
        rows.append(
            [run.labels[entrant], *cells, par_text(run.players_with(entrant), run.seats_of(entrant)), f"{games:,}"]
        )
    key = wording_of(run.judged).key
    return [Grid(["strategy", *headers_of(run), "par", "games"], rows), *[Paragraph(key)] * bool(key)]


def picture(
    figure: Figure, labels: list[str], estimates: list[Estimate], par: float | None, colours: list[str] | None = None
) -> Picture:
    words = wording_of(figure)
    shown = listed([f"{label} {words.unit.value(one)}" for label, one in zip(labels, estimates, strict=True)])
    content = {"labels": labels, "estimates": estimates, "axis": words.axis, "share": words.is_share}
    caption = f"{words.plural} with 95% intervals.{' The dashed line is par.' * (par is not None)}"
    alt = f"{words.plural}: {shown}."
    return Picture(words.picture, caption, alt, "intervals", lambda: content | {"line": par, "owners": colours})


def _running_picture(run: Run, entrants: Sequence[int]) -> Picture:
    figure, words = run.judged, wording_of(run.judged)

    def content() -> dict[str, Any]:
        series = {
            run.labels[planned.entrants[slot]]: figure.running(table, slot)
            for table, planned in enumerate(run.plan.tables)
            for slot in range(1 if run.plan.seats == 2 else run.plan.seats)
            if planned.entrants[slot] in entrants
        }
        return {"series": series, "par": figure.par_at(run.plan.seats), "title": words.title, "share": words.is_share}

    alt = f"The {words.title} of {run.labels[0]} settling at {words.unit.value(figure.of(0))} as games accumulate."
    caption = "The estimate and its 95% interval as games accumulate."
    return Picture("running-estimate", caption, alt, "running", content)


def section(run: Run, *first_pictures: Picture) -> Section:
    """Returns the section for the entrants that have one seat at a table."""
    entrants = [entrant for entrant in range(len(run.labels)) if run.seats_of(entrant) == 1]
    blocks, labels = table(run, entrants), [run.labels[entrant] for entrant in entrants]
    pictures = [picture(one, labels, list(map(one.of, entrants)), one.par_at(run.plan.seats)) for one in run.shown]
    pictures += [_running_picture(run, entrants)] if len(run.plan.tables) <= TRACED_TABLES else []
    return Section(TITLE, [*blocks, *first_pictures, *pictures], brief=len(blocks))


def section_without_pictures(run: Run, entrants: Sequence[int]) -> Section:
    return Section(TITLE, blocks := table(run, entrants), brief=len(blocks))
