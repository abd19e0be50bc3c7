"""Why a strategy wins: how its hands go, its habits, and its heaviest losses."""

import math
from collections.abc import Sequence
from typing import Any

from rummysim.commands import command_line
from rummysim.report.document import Block, Grid, Listing, Paragraph, Picture, Section
from rummysim.report.number_format import NOTHING
from rummysim.results.run import Run
from rummysim.text import listed

_MOST_CURVES = 6


def _contrast(run: Run, entrants: Sequence[int]) -> str:
    rows = run.by_entrant.iloc[list(entrants)].sort_values("win_rate", kind="stable")
    if rows["forfeits"].any():  # Then habits are not the whole reason.
        return ""
    best, worst = rows.iloc[-1], rows.iloc[0]
    more_hands, more_points = (best[name] > 1.03 * worst[name] for name in ("hand_win_rate", "points_per_win"))
    if best["ci_low"] <= worst["ci_high"] or not (more_hands or more_points):
        return ""
    size = "more hands" if more_hands else "bigger hands"
    how = "more hands, and bigger ones" if more_hands and more_points else size
    return f"{best.name} gets ahead of {worst.name} by winning {how}. "


def _distribution(run: Run, entrants: Sequence[int], metric: str, axis: str, caption: str) -> Picture:
    shown = [*entrants[: _MOST_CURVES - 1], entrants[-1]] if len(entrants) > _MOST_CURVES else entrants

    def content() -> dict[str, Any]:
        counts = {run.labels[entrant]: run.tallies.histogram(metric, who=entrant) for entrant in shown}
        return {"counts": counts, "axis": axis}

    caption += " The leaders and the last are shown." * (len(shown) < len(entrants))
    alt = f"The distribution of {axis} for {listed([run.labels[entrant] for entrant in shown])}."
    return Picture(metric.replace("_", "-"), caption, alt, "distributions", content)


def _losses(run: Run, entrants: Sequence[int]) -> list[Block]:
    lines = []
    for entrant in entrants:
        for game, margin in run.worst_losses(entrant)[: 3 if len(entrants) <= 4 else 1]:
            command = command_line("replay", run.path, "--game", game) if run.path else f"game {game}"
            lines.append(f"{command}  # {run.labels[entrant]} lost by {margin}")
    return [Paragraph("The heaviest losses, to watch move by move:"), Listing("\n".join(lines))] if lines else []


def _cell(run: Run, entrant: int, name: str) -> str:
    ratio = run.averages[name]
    if run.habits.loc[entrant, [ratio.top, ratio.bottom]].isna().any():
        return "unknown"
    value = run.by_entrant[name].iloc[entrant]
    return NOTHING if math.isnan(value) else format(value, ".0%" if ratio.is_share else ".1f")


def section(run: Run, entrants: Sequence[int], brief: int = 2, noun: str = "strategy") -> Section:
    rows = run.by_entrant.iloc[list(entrants)]
    game = run.plan.game
    grids = [
        Grid(
            [noun, *(ratio.title for ratio in table.values())],
            [[run.labels[entrant], *(_cell(run, entrant, name) for name in table)] for entrant in entrants],
        )
        for table in game.averages
    ]
    key = game.habits_key
    key += " Hands after a forfeit are left out." * bool(rows["forfeits"].any())
    hands, points = rows["hand_win_rate"].tolist(), rows["points_per_win"].tolist()
    scatter = {"labels": list(rows.index), "hands": hands, "points": points}
    blocks: list[Block] = [
        *grids,
        Paragraph(_contrast(run, entrants) + key),
        Picture(
            "hands-and-points",
            "Hands won against the points of a won hand. Places on one grey curve score alike."
            + " Numbers are places in the table above." * (len(entrants) > 8),
            f"Share of hands won against points a win, for {listed(list(rows.index))}.",
            "hands_and_points",
            lambda: scatter,
        ),
        _distribution(run, entrants, "hand_points", "points scored in a won hand", "What a won hand scores."),
        _distribution(run, entrants, game.histogram.metric, game.histogram.axis, game.histogram.caption),
    ]
    return Section("Why", blocks + _losses(run, entrants), brief and brief + len(grids) - 1)
