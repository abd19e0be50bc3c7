"""A sweep's report: how each figure changes from point to point."""

from typing import Any

from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.gameplay import TITLES, is_share, unit_of
from rummysim.report.number_format import CHANGE, PERCENT, PLAIN, POINTS
from rummysim.report.one_run import Report
from rummysim.report.win_rates import are_identical
from rummysim.results.kinds.sweep import FIGURES, Sweep
from rummysim.values import show, show_settings

_MOST_POINTS_LISTED = 60
_CHANGES = "A change is from the first row, on the same boards, with a 95% interval."


def _sweep_picture(run: Sweep, name: str) -> Picture:
    title = f"win rate of {run.labels[0]}" if name == "win_rate" else TITLES[name]
    axes = {key: list(dict.fromkeys(values[key] for values in run.values)) for key in run.values[0]}
    ends = [
        f"{unit_of(name).value(run.figure(name, p))} at {show_settings(run.values[p])}"
        for p in (0, len(run.values) - 1)
    ]
    owner = run.labels[0] if name == "win_rate" else None

    def content() -> dict[str, Any]:
        estimates = [run.figure(name, point) for point in range(len(run.values))]
        return {"axes": axes, "estimates": estimates, "title": title, "share": is_share(name), "owner": owner}

    as_grid = len(axes) == 2 and min(map(len, axes.values())) > 5
    caption = f"{title[0].upper()}{title[1:]}, by {' and '.join(axes)}{', with 95% intervals' * (not as_grid)}."
    alt = f"{caption} From {ends[0]} to {ends[1]}."
    return Picture(name.replace("_", "-"), caption, alt, "sweep_grid" if as_grid else "sweep_curves", content)


def _sweep_grid(run: Sweep, names: list[str]) -> Grid:
    rows = []
    for point, values in enumerate(run.values[:_MOST_POINTS_LISTED]):
        row = list(map(show, values.values()))
        for name in names:
            change = (POINTS if is_share(name) else CHANGE).both(run.change(name, point)) if point else ""
            row += [unit_of(name).value(run.figure(name, point)), change]
        rows.append(row)
    headers = [*run.values[0], *(header for name in names for header in (TITLES[name], "change"))]
    return Grid(headers, rows, range(len(run.values[0])))


class _SweepReport(Report[Sweep]):
    method = "Every point plays the same boards, so changes are paired. Each interval holds for its point alone."

    def title(self) -> str:
        return f"{super().title()}, by {' and '.join(self.run.values[0])}"

    def varied(self, entrant: int = 0) -> dict[str, Any]:
        return self.run.values[next(point for point, lineup in enumerate(self.run.lineups) if entrant in lineup)]

    def verdict(self) -> list[str]:
        run = self.run

        points = [point for point, games in enumerate(run.game_sums["games"]) if games.any()]

        def extremes(name: str) -> tuple[int, int]:
            values = {point: run.figure(name, point).value for point in points}
            return min(points, key=values.__getitem__), max(points, key=values.__getitem__)

        def at(point: int) -> str:
            return f"at {show_settings(run.values[point])}"

        (worst, best), (short, long) = extremes("win_rate"), extremes("hands_per_game")
        rates = [PERCENT.both(run.figure("win_rate", point)) for point in (best, worst)]
        first = PERCENT.both(run.figure("win_rate", 0))
        if all(are_identical(run, lineup) for lineup in run.lineups):
            lines = ["These strategies are identical, so they score par at every point, by construction."]
        elif run.differs("win_rate"):
            lines = [f"{run.labels[0]} wins most {at(best)}, {rates[0]}, and least {at(worst)}, {rates[1]}."]
        else:
            lines = [f"No point clearly changes how often {run.labels[0]} wins: {first} {at(0)}."]
        if run.differs("hands_per_game"):
            lengths = [PLAIN.value(run.figure("hands_per_game", point)) for point in (short, long)]
            lines.append(f"A game lasts from {lengths[0]} hands {at(short)} to {lengths[1]} {at(long)}.")
        for name, what in (("stalemate_rate", "Stalemates end"), ("first_mover_hand_rate", "The first mover wins")):
            if run.differs(name):
                least, most = (
                    f"{PERCENT.value(run.figure(name, point))} of hands {at(point)}" for point in extremes(name)
                )
                lines.append(f"{what} from {least} to {most}.")
        if "players" in run.values[0]:
            lines.append("Par falls as players are added, so hold each rate against its own par: 50%, 33.3% or 25%.")
        return lines

    def sections(self) -> list[Section]:
        run = self.run
        key = f"The win rate is {run.labels[0]}'s. {_CHANGES}"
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


REPORT = _SweepReport
