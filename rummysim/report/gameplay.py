"""The game itself: its length, its stalemates and the worth of moving first, in one run or along a sweep."""

from typing import Any

from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import CHANGE, PERCENT, PLAIN, POINTS, Unit, par_text
from rummysim.report.verdicts import setting_text
from rummysim.results.kinds.sweep import FIGURES, Sweep
from rummysim.results.run import MEASURES, Run
from rummysim.values import show

_TITLES = {
    "win_rate": "win rate",
    "hands_per_game": "hands a game",
    "turns_per_hand": "turns a hand",
    "stalemate_rate": "stalemates",
    "first_mover_hand_rate": "hands won by the first mover",
    "first_mover_game_rate": "games won by the first mover",
}
_HISTOGRAMS = {"hands_per_game": "game_hands", "turns_per_hand": "hand_turns"}
_MOST_POINTS_LISTED = 60


def _is_share(name: str) -> bool:
    return name == "win_rate" or MEASURES[name][2]


def _unit(name: str) -> Unit:
    return PERCENT if _is_share(name) else PLAIN


def section(run: Run, brief: int = 1) -> Section:
    rows = []
    for name in MEASURES:
        note = f"par is {par_text(run.plan.seats)}" if name.startswith("first") else "of all hands"
        if name in _HISTOGRAMS:
            note = "median {}, 90th percentile {}".format(*run.lengths(_HISTOGRAMS[name]))
        rows.append(
            [_TITLES[name], _unit(name).value(run.measure(name)), _unit(name).interval(run.measure(name)), note]
        )
    hands, turns, stalemates, first = (row[1] for row in rows[:4])
    summary = (
        f"A game lasts {hands} hands of {turns} turns. Stalemates end {stalemates} of hands, "
        f"and the player who moves first wins {first} of those that score."
    )

    def content() -> dict[str, Any]:
        return {"counts": {_TITLES[name]: run.tallies.histogram(metric) for name, metric in _HISTOGRAMS.items()}}

    caption = "The lengths of games and of hands, with the median (solid) and the 90th percentile (dashed)."
    picture = Picture("lengths", caption, f"Histograms of lengths. {summary}", "lengths", content)
    return Section(
        "The game", [Paragraph(summary), Grid(["", "average", "95% interval", ""], rows, (0, 3)), picture], brief
    )


def _sweep_picture(run: Sweep, name: str) -> Picture:
    title = f"win rate of {run.labels[0]}" if name == "win_rate" else _TITLES[name]
    axes = {key: list(dict.fromkeys(values[key] for values in run.values)) for key in run.values[0]}
    estimates = [run.figure(name, point) for point in range(len(run.values))]
    ends = [f"{_unit(name).value(estimates[p])} at {setting_text(run.values[p])}" for p in (0, -1)]
    owner = run.labels[0] if name == "win_rate" else None
    content = {"axes": axes, "estimates": estimates, "title": title, "share": _is_share(name), "owner": owner}
    as_grid = len(axes) == 2 and min(map(len, axes.values())) > 5
    caption = f"{title[0].upper()}{title[1:]}, by {' and '.join(axes)}{', with 95% intervals' * (not as_grid)}."
    alt = f"{caption} From {ends[0]} to {ends[1]}."
    return Picture(name.replace("_", "-"), caption, alt, "sweep_grid" if as_grid else "sweep_curves", lambda: content)


def _sweep_grid(run: Sweep, names: list[str]) -> Grid:
    rows = []
    for point, values in enumerate(run.values[:_MOST_POINTS_LISTED]):
        row = list(map(show, values.values()))
        for name in names:
            change = (POINTS if _is_share(name) else CHANGE).both(run.change(name, point)) if point else ""
            row += [_unit(name).value(run.figure(name, point)), change]
        rows.append(row)
    headers = [*run.values[0], *(header for name in names for header in (_TITLES[name], "change"))]
    return Grid(headers, rows, range(len(run.values[0])))


def sweep_sections(run: Sweep) -> list[Section]:
    key = f"The win rate is {run.labels[0]}'s. A change is from the first row, on the same boards, with a 95% interval."
    if len(run.values) > _MOST_POINTS_LISTED:
        key += f" The first {_MOST_POINTS_LISTED} of {len(run.values):,} points are listed; --json has them all."
    winners: list[Block] = [
        _sweep_grid(run, ["win_rate", "hands_per_game"]),
        Paragraph(key),
        _sweep_picture(run, "win_rate"),
    ]
    game: list[Block] = [
        _sweep_grid(run, ["stalemate_rate", "first_mover_hand_rate"]),
        _sweep_grid(run, ["turns_per_hand", "first_mover_game_rate"]),
        *(_sweep_picture(run, name) for name in FIGURES[1:]),
    ]
    return [Section("Who wins", winners, brief=2), Section("The game", game, brief=1)]
