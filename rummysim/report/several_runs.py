"""A report on several runs shows them side by side, and pools them where that is sound."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Sequence

from rummysim.common.text import counted, listed
from rummysim.common.values import show_settings
from rummysim.report import win_rates
from rummysim.report.document import Block, Document, Grid, Paragraph, Section
from rummysim.report.number_format import PERCENT
from rummysim.report.one_run import report_of
from rummysim.runs.results.pooled import PooledRuns, pool_runs
from rummysim.runs.results.run import Run

_MOST_BARS = 40


def _seed(run: Run) -> str:
    return "none" if run.seed is None else str(run.seed)


def _folders(runs: Sequence[Run]) -> list[str]:
    """Returns the shortest ending of each run's path that tells it from the other paths."""
    paths = [run.path.absolute().parts if run.path else () for run in runs]

    def ending(own: tuple[str, ...]) -> tuple[str, ...]:
        return next(own[-n:] for n in itertools.count(1) if all(path == own or path[-n:] != own[-n:] for path in paths))

    return ["/".join(ending(path)) for path in paths]


def _comparable(runs: dict[int, Run]) -> dict[int, dict[str, int]]:
    """Returns entrants by run and name. A name with several versions of code or parameters says which is meant."""
    named = {number: report_of(run).comparable() for number, run in runs.items()}
    versions: defaultdict[str, dict[str, int]] = defaultdict(dict)  # The first run of each name and identity.

    def first_run(number: int, name: str) -> int:
        entrant = dataclasses.replace(runs[number].plan.strategies[named[number][name]], sealed=False)
        return versions[name].setdefault(entrant.identity, number)

    firsts = {(number, name): first_run(number, name) for number in named for name in named[number]}
    return {
        number: {
            name + f" (as in run {firsts[number, name]})" * (len(versions[name]) > 1): e for name, e in own.items()
        }
        for number, own in named.items()
    }


def _overview(runs: Sequence[Run]) -> Section:
    rows = [
        [str(number), folder, report.title(), report.rules_text(), _seed(report.run), f"{report.games_played():,}"]
        for number, (folder, report) in enumerate(zip(_folders(runs), map(report_of, runs), strict=True), 1)
    ]
    blocks: list[Block] = [Grid(["run", "folder", "what", "rules", "seed", "games"], rows, (1, 2, 3))]
    single = {n: run for n, run in enumerate(runs, 1) if run.contents.games and report_of(run).comparable()}
    entrants = _comparable(single)
    labels = list(dict.fromkeys(label for found in entrants.values() for label in found))
    rates = {
        (label, n): run.win_rate(entrants[n][label])
        for label in labels
        for n, run in single.items()
        if label in entrants[n]
    }
    if rates:
        cells = [
            [label, *(PERCENT.both(rates[label, n]) if (label, n) in rates else "" for n in single)] for label in labels
        ]
        blocks += [
            Paragraph("Win rates, with 95% intervals:"),
            Grid(["strategy", *(f"run {n}" for n in single)], cells),
        ]
    if 0 < len(rates) <= _MOST_BARS:
        seats = {run.seats for run in single.values()}
        names = [f"{label}, run {number}" for label, number in rates]
        par = 1 / min(seats) if len(seats) == 1 else None
        blocks.append(win_rates.rates_picture(names, list(rates.values()), par, [label for label, _ in rates]))
    return Section("Side by side", blocks)


def _numbers(pool: PooledRuns) -> str:
    return listed([str(index + 1) for index in pool.members], 20)


def _pooled(pool: PooledRuns, model: Run) -> Section:
    rows = []
    for entrant, (rate, games) in enumerate(pool.rates):
        where = f" at {show_settings(varied)}" if (varied := report_of(model).varied(entrant)) else ""
        rows.append([model.labels[entrant] + where, PERCENT.value(rate), PERCENT.interval(rate), f"{games:,}"])
    return Section(f"Runs {_numbers(pool)}, pooled", [Grid(["strategy", "win rate", "95% interval", "games"], rows)])


def document_of(runs: Sequence[Run], replays: int) -> Document:
    """Returns the report on one run or several. The `replays` are divided among the runs."""
    parts = [report_of(run).document(len(range(place, replays, len(runs)))) for place, run in enumerate(runs)]
    if len(parts) == 1:
        return parts[0]
    found = pool_runs(runs)
    verdict = []
    for pool in found:
        best = max(range(len(pool.rates)), key=lambda entrant: pool.rates[entrant][0].value)
        verdict.append(
            f"Runs {_numbers(pool)} have the same rules and strategies on different boards, so they are pooled."
        )
        if not report_of(model := runs[pool.members[0]]).varied():
            verdict[-1] += (
                f" Over all of them, {model.labels[best]} wins {PERCENT.in_words(pool.rates[best][0], 'of games')}."
            )
        if forfeits := sum(runs[member].tallies.total("forfeits") for member in pool.members):
            verdict[-1] += f" They include {counted(forfeits, 'forfeit')}."
    names = [f"Run {number}" + f" ({folder})" * bool(folder) for number, folder in enumerate(_folders(runs), 1)]
    for name, part, run in zip(names, parts, runs, strict=True):
        verdict.append(" ".join([f"{name}: {part.verdict[0]}", *report_of(run).caveats()]))
    if sum(len(pool.members) for pool in found) < len(runs):
        verdict.append(
            f"{'The other runs are' if found else 'These runs are'} not pooled. That takes the same rules and "
            "strategies, another seed, a number of games that was fixed in advance, and nobody disqualified in play."
        )
    sections = [_overview(runs), *(_pooled(pool, runs[pool.members[0]]) for pool in found)]
    labels = [label for part in parts for label in part.strategies]
    parts = [dataclasses.replace(part, title=f"{name}: {part.title}") for name, part in zip(names, parts, strict=True)]
    return Document(f"{len(runs)} runs", verdict, sections, labels, parts)
