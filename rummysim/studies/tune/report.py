"""The report of `tune` shows the values found, the course of the search, and which parameters matter."""

from pathlib import Path

from rummysim.common.text import counted, listed
from rummysim.common.values import show, show_settings
from rummysim.report import habits, who_wins
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import PERCENT
from rummysim.report.one_run import Report
from rummysim.report.wording import wording_of
from rummysim.stats.intervals import Estimate
from rummysim.studies.before_and_after import strategy_path
from rummysim.studies.tune.results import AFTER, BEFORE, TUNED, Tuning

_WIDEST_CHECK = 0.1
_KEPT = "The strategy file keeps the old ones."


def _if_moved(run: Tuning, name: str) -> list[str]:
    if not (probe := run.search.probes.get(name)):
        return ["", ""]
    words = wording_of(run.judged)
    result = words.unit.both(Estimate(*probe.rate)) if probe.rate else words.change.both(run.changes[name])
    return [show(probe.value), result]


def _matters(run: Tuning, name: str) -> str:
    looks = 1 if run.settings.root_finding else len(run.settings.space)
    signs = [found[name] for found in (run.gains, run.changes) if name in found]
    return ("yes" if any(sign.widened(looks).differs_from(0) for sign in signs) else "not shown") * bool(signs)


def _search_section(run: Tuning) -> Section:
    names, gains = list(dict.fromkeys([*run.importance.index, *run.settings.space])), run.gains
    rows, words = [], wording_of(run.judged)
    for name in names:
        gain = words.change.both(gains[name]) if name in gains else ""
        rows.append(
            [name, show(run.start[name]), show(run.found[name]), gain, _matters(run, name), *_if_moved(run, name)]
        )
    generations = run.search.generations
    key = (
        f"The search played {counted(run.search.games, 'game')} in {counted(len(generations), 'generation')}. "
        f"A parameter's gain is its part of the whole, in {words.gain}. The last columns say what comes of "
        "moving it alone from its new value to another."
    )
    headers = ["parameter", "before", "after", "its gain", "matters", "if moved to", "result"]
    blocks: list[Block] = [Grid(headers, rows, (0, 4)), Paragraph(key)]
    if generations:
        history = run.history
        means, *band = (history[column] for column in history.columns[1:4])
        progress = {
            "games": history["games"],
            "rates": means,
            "band": band,
            "target": run.settings.target_rate,
            "title": words.title,
            "share": words.is_share,
        }
        paths = {"games": history["games"], "ranges": run.settings.space}
        paths["paths"] = {name: [generation.centre[name] for generation in generations] for name in names}
        rates = f"{words.rough(means.iloc[0])} to {words.rough(means.iloc[-1])}"
        caption = f"The candidates' mean {words.title} in each generation, and the range from the worst to the best."
        blocks.append(
            Picture(
                "progress", caption, f"The mean {words.title} going from {rates}.", "search_progress", lambda: progress
            )
        )
        caption = "Each parameter's path within its range. One that wanders makes little difference."
        blocks.append(Picture("paths", caption, f"The paths of {listed(names)}.", "parameter_paths", lambda: paths))
    shown, axis = (
        (gains, f"its part of the gain in {words.title}")
        if gains
        else (run.changes, f"change in {words.title} when moved")
    )
    if labels := [name for name in names if name in shown]:
        effects = {"labels": labels, "estimates": [shown[name] for name in labels], "owners": [None] * len(labels)}
        content = effects | {"axis": axis, "share": words.is_share, "line": 0}
        caption = f"Which parameters {'gave the gain' if gains else 'matter most when moved'}, with 95% intervals."
        alt = f"Parameters from the one that matters most: {listed(labels)}."
        blocks.append(Picture("importance", caption, alt, "intervals", lambda: content))
    return Section("The search", blocks, brief=2)


class TuningReport(Report[Tuning]):
    def method(self) -> str:
        return (
            "Each generation of the search plays its candidates on fresh boards. The figures before and after, and "
            "their difference, come from boards that the search never saw."
        )

    def title(self) -> str:
        return f"Tuning {self.run.settings.label}"

    def contenders(self) -> list[int]:
        return [BEFORE, AFTER]

    def watched(self) -> list[int]:
        return [AFTER]

    def descriptions(self) -> dict[str, str]:
        run, found = self.run, super().descriptions()
        label, before, after = run.settings.label, run.labels[BEFORE], run.labels[AFTER]
        return found | {
            before: f"{label} as it was. {found[before]}",
            after: f"{label.partition(':')[0]} with the values that were found.",
        }

    def comparable(self) -> dict[str, int]:
        """Returns only the strategy before and after tuning, since an opponent's rate would mix the two."""
        return {
            f"{self.run.settings.label.partition(':')[0]} {self.run.labels[side]} tuning": side
            for side in (BEFORE, AFTER)
        }

    def games_played(self) -> int:
        return super().games_played() + self.run.search.games

    def progress(self) -> str:
        return super().progress() if self.run.plan.rounds else "the search has not ended"

    def other_files(self) -> list[str]:
        return [f"The tuned strategy is {strategy_path(self.run, TUNED)}"]

    def without_games(self) -> tuple[list[str], list[Section]]:
        unchecked = "The parameters below are the best guess so far, and have not been checked."
        return [unchecked], [_search_section(self.run)]

    def verdict(self) -> list[str]:
        run = self.run
        values = show_settings({name: run.parameters[name] for name in run.settings.space})
        file = Path(strategy_path(run, TUNED))
        where = f"{file.name} in the run folder" if file.parent == run.folder.path else file.name
        return self._result() + [f"Use {values}. These values are in {where}."] * run.complete

    def _result(self) -> list[str]:
        run, words = self.run, self.words
        label, target, league = run.settings.label.partition(":")[0], run.settings.target_rate, listed(run.opponents)
        label = label if run.copies == 1 else f"{label}, in its {run.copies} seats together,"
        after = f"{words.does(run.after)} against {league}, on boards that the search never saw"
        if target is not None:
            miss = abs(run.after.value - target)
            missed = miss > 0.02 and run.after.differs_from(target)
            start = f"The target of {target:.1%} was missed:" if missed else f"Calibrated for {target:.1%},"
            lines = [f"{start} {label} {after}."]
            if run.kept_old:
                lines.append(f"The old values are nearer, at {PERCENT.value(run.before)}. {_KEPT}")
            elif missed:
                lines.append("It may be out of reach of these parameters, or need more games.")
            elif (run.after.high or 1) - (run.after.low or 0) > _WIDEST_CHECK:
                lines.append("That check is too short to confirm it. Give more --games, or measure it with simulate.")
            return lines
        change = words.change.in_words(run.gain, words.short_gain)
        if run.gain.above(0):
            gain = f"Tuning gained {words.change.in_words(run.gain, words.gain)}."
        elif run.gain.below(0):
            gain = f"No gain: the parameters found do worse, with a change of {change}." + f" {_KEPT}" * run.kept_old
        else:
            gain = f"No gain: the change of {change} is within the noise."
        return [gain, f"Tuned, {label} {after}. Before, it {words.past} {words.unit.value(run.before)}."]

    def sections(self) -> list[Section]:
        rates = who_wins.section_without_pictures(self.run, (BEFORE, AFTER))
        return [rates, _search_section(self.run), habits.section(self.run, (BEFORE, AFTER), self.leaders(), brief=0)]
