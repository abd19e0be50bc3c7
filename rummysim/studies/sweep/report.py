"""The report of `sweep` shows how each figure changes from point to point."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from rummysim.common.text import listed
from rummysim.common.values import show, show_settings
from rummysim.report import surprises
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.gameplay import unit_of
from rummysim.report.number_format import CHANGE, PERCENT, POINTS, Number, Unit, par_text
from rummysim.report.one_run import Report
from rummysim.report.who_wins import are_identical
from rummysim.report.wording import wording_of
from rummysim.studies.sweep.results import WITH_PAR, Sweep
from rummysim.studies.sweep.settings import parameter_keys

_POINTS_IN_BRIEF = 60


def _title(run: Sweep, name: str) -> str:
    return run.measures[name].title if name in run.measures else wording_of(run.own_figures[name]).title


def _unit(run: Sweep, name: str) -> Unit:
    return unit_of(run, name) if name in run.measures else wording_of(run.own_figures[name]).unit


def _against_par(run: Sweep, name: str) -> bool:
    """Returns whether a figure is shown as a lead over par, as rates must be to compare across table sizes."""
    return name in WITH_PAR and "players" in run.values[0]


def _sweep_picture(run: Sweep, name: str) -> Picture:
    owner, share = None if name in run.measures else run.labels[0], _unit(run, name) is PERCENT
    title = _title(run, name) + f" of {owner}" * bool(owner)
    title += ", less par" * _against_par(run, name)
    figure = run.over_par if _against_par(run, name) else run.figure
    axes = {key: list(dict.fromkeys(values[key] for values in run.values)) for key in run.values[0]}
    ends = [
        f"{_unit(run, name).value(figure(name, p))} at {show_settings(run.values[p])}" for p in (0, len(run.values) - 1)
    ]

    def content() -> dict[str, Any]:
        estimates = [figure(name, point) for point in range(len(run.values))]
        return {"axes": axes, "estimates": estimates, "title": title, "share": share, "owner": owner}

    as_grid = len(axes) == 2 and min(map(len, axes.values())) > 5
    caption = f"{title[0].upper()}{title[1:]}, by {' and '.join(axes)}{', with 95% intervals' * (not as_grid)}."
    alt = f"{caption} From {ends[0]} to {ends[1]}."
    return Picture(name.replace("_", "-"), caption, alt, "sweep_grid" if as_grid else "sweep_curves", content)


def _setting(value: Any) -> str:
    return show(value) if isinstance(value, str | bool) else Number(show(value), value=value)


class _Rows(Sequence[list[str]]):
    """A row is worked out when it is first read, since a terminal shows few of what may be thousands."""

    def __init__(self, run: Sweep, names: list[str]) -> None:
        self._run, self._names, self._made = run, names, dict[int, list[str]]()
        self.with_par = any(_against_par(run, name) for name in names)

    def __len__(self) -> int:
        return len(self._run.values)

    def __getitem__(self, point: Any) -> Any:
        if point not in self._made:
            self._made[point] = self._row(point)
        return self._made[point]

    def _row(self, point: int) -> list[str]:
        run = self._run
        row = [*map(_setting, run.values[point].values()), *[par_text(len(run.lineups[point]))] * self.with_par]
        for name in self._names:
            change = (POINTS if _unit(run, name) is PERCENT else CHANGE).both(run.change(name, point)) if point else ""
            row += [_unit(run, name).value(run.figure(name, point)), change]
        return row


def _sweep_grid(run: Sweep, names: list[str]) -> Grid:
    rows = _Rows(run, names)
    headers = [*run.values[0], *["par"] * rows.with_par]
    for name in names:
        headers += [_title(run, name), f"change in {_title(run, name)}" + " over par" * _against_par(run, name)]
    return Grid(headers, rows, range(len(run.values[0])), _POINTS_IN_BRIEF)


def _varied(run: Sweep) -> Section:
    rules, seated = run.plan.variants[0], [run.plan.strategies[entrant] for entrant in max(run.lineups, key=len)]
    known = {field.name: ("a house rule", field.metadata["about"]) for field in dataclasses.fields(rules)}
    known["players"] = ("the size of the table", "How many play. The last strategy takes any further seats")
    keys = parameter_keys([one.label for one in seated], [one.parameters for one in seated], known)
    for key, (place, _) in keys.items():
        known[key] = (f"a parameter of {seated[place].label}", run.settings.about.get(key, ""))
    rows = []
    for key in run.values[0]:
        values = list(dict.fromkeys(show(point[key]) for point in run.values))
        shown = listed(values, 8) if len(values) <= 8 else f"{len(values):,} from {values[0]} to {values[-1]}"
        whose, about = known.get(key, ("", ""))
        rows.append([key, whose, about or "The run holds no description of it", shown])
    return Section("What was varied", [Grid(["setting", "what it is", "meaning", "values"], rows, range(4))])


class SweepReport(Report[Sweep]):
    def method(self) -> str:
        return "Changes are paired where points share their boards. Each interval holds for its point alone."

    def comparable(self) -> dict[str, int]:
        return {}

    def title(self) -> str:
        return f"{super().title()}, by {' and '.join(self.run.values[0])}"

    def watched(self) -> list[int]:
        return []

    def what_was_played(self) -> str:
        points, names = len(self.run.values), listed(list(self.run.values[0]))
        return f"{super().what_was_played()} The games are shared among {points:,} settings of {names}."

    def surprises(self) -> list[str]:
        return surprises.of_variants(self.run, list(map(show_settings, self.run.values)))

    def varied(self, entrant: int = 0) -> dict[str, Any]:
        return self.run.values[next(point for point, lineup in enumerate(self.run.lineups) if entrant in lineup)]

    def _extremes(self, name: str) -> tuple[int, int]:
        """Returns the two points at which a figure, less par, is lowest and highest."""
        values = {point: self.run.over_par(name, point).value for point in range(len(self.run.values))}
        points = [point for point, value in values.items() if not math.isnan(value)]
        return min(points, key=values.__getitem__), max(points, key=values.__getitem__)

    def _at(self, name: str, point: int) -> str:
        par = f" (par {par_text(len(self.run.lineups[point]))})" * _against_par(self.run, name)
        return f"at {show_settings(self.run.values[point])}{par}"

    def _who_wins(self) -> str:
        run, name, words = self.run, self.run.judged.name, self.words
        if all(are_identical(run, lineup) for lineup in run.lineups):
            return "These strategies are identical, so at every point any difference from par is luck."
        label, against_par = run.labels[0], _against_par(run, name)
        if not run.differs(name):
            what = f"how {label} does against par" if against_par else words.how.format(label)
            return f"No point clearly changes {what}: {words.unit.both(run.figure(name, 0))} {self._at(name, 0)}."
        worst, best = (f"{self._at(name, p)}, {words.unit.both(run.figure(name, p))}" for p in self._extremes(name))
        if against_par:
            return f"Against par, {label} does best {best}, and worst {worst}.{self._as_good()}"
        return f"{label} {words.most} {best}, and least {worst}.{self._as_good()}"

    def _as_good(self) -> str:
        """Returns a sentence about the points whose intervals overlap the best point's, or "" if none does."""
        run, name = self.run, self.run.judged.name
        worst, best = self._extremes(name)
        floor, others = run.over_par(name, best).low, set(range(len(run.values))) - {worst, best}
        close = [point for point in sorted(others) if floor is None or not run.over_par(name, point).below(floor)]
        if not close:
            return ""
        where = show_settings(run.values[close[0]]) if len(close) == 1 else f"{len(close):,} other points"
        return f" It may do as well at {where}."

    def verdict(self) -> list[str]:
        run, lines = self.run, [self._who_wins()]
        sentences = {
            "hands_per_game": "A game lasts from {} hands {} to {} {}.",
            "stalemate_rate": run.plan.game.stalemates + " from {} of hands {} to {} {}.",
            "first_mover_hand_rate": "The first mover wins from {} of hands {} to {} {}.",
        }
        for name, sentence in sentences.items():
            if run.differs(name):
                ends = [
                    (unit_of(run, name).value(run.figure(name, p)), self._at(name, p)) for p in self._extremes(name)
                ]
                lines.append(sentence.format(*ends[0], *ends[1]))
        return lines

    def sections(self) -> list[Section]:
        run = self.run
        paired = ", on the same boards" * (not run.plan.independent)
        own = [figure.name for figure in run.shown]
        whose = f"The {listed([_title(run, name) for name in own])} {'are' if own[1:] else 'is'} {run.labels[0]}'s."
        key = f"{self.words.key} {whose} A change is from the first row{paired}, with a 95% interval.".lstrip()
        names = [*own, "hands_per_game"]  # A grid has room for two figures.
        # The tables come last, since they may be very long.
        winners: list[Block] = [
            *(_sweep_picture(run, name) for name in own),
            Paragraph(key),
            _sweep_grid(run, names[:2]),
        ]
        more = [name for name in run.plan.game.measures if name != "stalemate_rate"]
        tables = [
            ["stalemate_rate", "first_mover_hand_rate"],
            names[2:],
            ["turns_per_hand", "first_mover_game_rate"],
            more,
        ]
        game: list[Block] = [
            *(_sweep_picture(run, name) for name in run.measures),
            *(_sweep_grid(run, figures) for figures in tables if figures),
        ]
        return [
            _varied(run),
            Section("Who wins", winners, len(winners)),
            Section("The game", game, len(run.measures) + 1),
        ]
