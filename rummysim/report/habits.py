"""The section "Why" explains a strategy's wins by the results of its hands and by its habits."""

import math
from collections.abc import Sequence
from typing import Any

from rummysim.common.text import listed
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import NOTHING, Number
from rummysim.runs.results.run import Run

_MOST_CURVES, _MOST_MARKERS = 6, 8


def _contrast(run: Run, first: int, second: int) -> str:
    best, other = run.row_of(first), run.row_of(second)
    if best["forfeits"] or other["forfeits"]:  # With forfeits, habits do not explain the whole result.
        return ""
    more_hands, more_points = (best[name] > 1.03 * other[name] for name in ("hand_win_rate", "points_per_win"))
    ceiling = run.judged.of(second).high
    if not (ceiling is not None and run.judged.of(first).above(ceiling) and (more_hands or more_points)):
        hands, points = ([cell(run, e, name) for e in (first, second)] for name in ("hand_win_rate", "points_per_win"))
        return (
            f"{run.labels[first]} wins {hands[0]} of its hands for {points[0]} points each, "
            f"and {run.labels[second]} {hands[1]} for {points[1]}. "
        ) * bool(best["hands_won"] and other["hands_won"])
    size = "more hands" if more_hands else "bigger hands"
    how = "more hands, and bigger ones" if more_hands and more_points else size
    return f"{run.labels[first]} gets ahead of {run.labels[second]} by winning {how}. "


def _distribution(run: Run, entrants: Sequence[int], metric: str, axis: str, caption: str) -> Picture:
    shown = [*entrants[: _MOST_CURVES - 1], entrants[-1]] if len(entrants) > _MOST_CURVES else entrants

    def content() -> dict[str, Any]:
        counts = {run.labels[entrant]: run.tallies.histogram(metric, who=entrant) for entrant in shown}
        return {"counts": counts, "axis": axis}

    caption += " The leaders and the last are shown." * (len(shown) < len(entrants))
    alt = f"The distribution of {axis} for {listed([run.labels[entrant] for entrant in shown])}."
    return Picture(metric.replace("_", "-"), caption, alt, "distributions", content)


def cell(run: Run, entrant: int, name: str) -> str:
    ratio = run.averages[name]
    if math.isnan(run.habits[ratio.top][entrant] + run.habits[ratio.bottom][entrant]):
        return Number("unknown", value=None)
    value = run.columns[name][entrant]
    return Number(NOTHING if math.isnan(value) else format(value, ".0%" if ratio.is_share else ".1f"), value=value)


def section(
    run: Run, entrants: Sequence[int], leaders: Sequence[int], brief: int = 2, noun: str = "strategy"
) -> Section:
    """Returns the section "Why". `leaders` are the winner and the runner-up, or empty if there are no such two."""
    game, labels = run.plan.game, [run.labels[entrant] for entrant in entrants]
    numbered = len(entrants) > _MOST_MARKERS
    grids = [
        Grid(
            [*["number"] * numbered, noun, *(ratio.title for ratio in table.values())],
            [
                [*[str(number)] * numbered, run.labels[entrant], *(cell(run, entrant, name) for name in table)]
                for number, entrant in enumerate(entrants, 1)
            ],
            (int(numbered),),
        )
        for table in game.averages
    ]
    key = game.habits_key
    if run.columns["forfeits"].any():
        only_own = run.manifest.versions.get("rummysim", "").startswith("1.")
        key += (
            " A player's hands after its own forfeit are left out."
            if only_own
            else " Hands after a forfeit are left out."
        )
    hands, points = (run.columns[name][list(entrants)].tolist() for name in ("hand_win_rate", "points_per_win"))
    scatter = {"labels": labels, "hands": hands, "points": points, "numbered": numbered}
    blocks: list[Block] = [
        *grids,
        Paragraph((_contrast(run, *leaders) if leaders else "") + key),
        Picture(
            "hands-and-points",
            "Hands won against the points of a won hand. Places on one grey curve score alike."
            + " The numbers are those of the table above." * numbered,
            f"Share of hands won against points a win, for {listed(labels)}.",
            "hands_and_points",
            lambda: scatter,
        ),
        _distribution(run, entrants, "hand_points", "points scored in a won hand", "What a won hand scores."),
        _distribution(run, entrants, game.histogram.metric, game.histogram.axis, game.histogram.caption),
    ]
    return Section("Why", blocks, brief and brief + len(grids) - 1)
