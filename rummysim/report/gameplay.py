"""The game itself: its length, its stalemates and the worth of moving first."""

import math
from typing import Any

from rummysim.report.document import Grid, Paragraph, Picture, Section
from rummysim.report.number_format import NOTHING, PERCENT, PLAIN, Unit, par_text
from rummysim.results.run import MEASURES, Run

TITLES = {
    "win_rate": "win rate",
    "hands_per_game": "hands a game",
    "turns_per_hand": "turns a hand",
    "stalemate_rate": "stalemates",
    "first_mover_hand_rate": "hands won by the first mover",
    "first_mover_game_rate": "games won by the first mover",
}
_HISTOGRAMS = {"hands_per_game": "game_hands", "turns_per_hand": "hand_turns"}


def is_share(name: str) -> bool:
    return name == "win_rate" or MEASURES[name][2]


def unit_of(name: str) -> Unit:
    return PERCENT if is_share(name) else PLAIN


def section(run: Run, brief: int = 1, variant: int = 0) -> Section:
    rows = []
    for name in MEASURES:
        note = f"par is {par_text(run.players_under(variant))}" if name.startswith("first") else "of all hands"
        if name in _HISTOGRAMS:
            note = "median {}, 90th percentile {}".format(*run.lengths(_HISTOGRAMS[name], variant))
        figure = run.measure(name, variant)
        note = "" if name in _HISTOGRAMS and math.isnan(figure.value) else note
        rows.append([TITLES[name], unit_of(name).value(figure), unit_of(name).interval(figure), note])
    hands, turns, stalemates, first = (row[1] for row in rows[:4])
    scoring = (
        "no hand has scored" if first == NOTHING else f"the player who moves first wins {first} of those that score"
    )
    length = f"A hand lasts {turns} turns" if hands == NOTHING else f"A game lasts {hands} hands of {turns} turns"
    summary = f"{length}. Stalemates end {stalemates} of hands, and {scoring}."

    def content() -> dict[str, Any]:
        return {
            "counts": {
                TITLES[name]: run.tallies.histogram(metric, scope=variant) for name, metric in _HISTOGRAMS.items()
            }
        }

    caption = "The lengths of games and of hands, with the median (solid) and the 90th percentile (dashed)."
    picture = Picture(
        "lengths" + f"-{variant}" * bool(variant), caption, f"Histograms of lengths. {summary}", "lengths", content
    )
    return Section(
        "The game", [Paragraph(summary), Grid(["", "average", "95% interval", ""], rows, (0, 3)), picture], brief
    )
