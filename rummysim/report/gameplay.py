"""The section "The game" reports the length of games, the stalemates and the advantage of moving first."""

import math
from typing import Any

from rummysim.report.document import Grid, Paragraph, Picture, Section
from rummysim.report.number_format import NOTHING, PERCENT, PLAIN, Unit, par_text
from rummysim.runs.results.run import Run

_HISTOGRAMS = {"hands_per_game": "game_hands", "turns_per_hand": "hand_turns"}


def unit_of(run: Run, name: str) -> Unit:
    return PERCENT if run.measures[name].is_share else PLAIN


def summary(run: Run, variant: int = 0) -> str:
    hands, turns, stalemates, first = (
        unit_of(run, name).value(run.measure(name, variant))
        for name in (*_HISTOGRAMS, "stalemate_rate", "first_mover_hand_rate")
    )
    scoring = (
        "no hand has scored" if first == NOTHING else f"the player who moves first wins {first} of those that score"
    )
    turns += " turn" if turns == "1" else " turns"
    length = f"A hand lasts {turns}" if hands in (NOTHING, "1") else f"A game lasts {hands} hands of {turns}"
    return f"{length}. {run.plan.game.stalemates} {stalemates} of hands, and {scoring}."


def section(run: Run, brief: int = 1, variant: int = 0) -> Section:
    rows = {}
    for name, ratio in run.measures.items():
        note = f"par is {par_text(run.players_under(variant))}" if name.startswith("first") else ratio.note
        if name in _HISTOGRAMS:
            note = "median {}, 90th percentile {}".format(*run.lengths(_HISTOGRAMS[name], variant))
        figure = run.measure(name, variant)
        note = "" if name in _HISTOGRAMS and math.isnan(figure.value) else note
        rows[name] = [ratio.title, unit_of(run, name).value(figure), unit_of(run, name).interval(figure), note]
    words = summary(run, variant)

    def content() -> dict[str, Any]:
        return {
            "counts": {
                run.measures[name].title: run.tallies.histogram(metric, scope=variant)
                for name, metric in _HISTOGRAMS.items()
            }
        }

    caption = "The lengths of games and of hands, with the median (solid) and the 90th percentile (dashed)."
    picture = Picture(
        "lengths" + f"-{variant}" * bool(variant), caption, f"Histograms of lengths. {words}", "lengths", content
    )
    return Section(
        "The game",
        [Paragraph(words), Grid(["", "average", "95% interval", ""], list(rows.values()), (0, 3)), picture],
        brief,
    )
