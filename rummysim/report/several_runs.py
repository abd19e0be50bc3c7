"""A report on several runs shows them side by side, and pools them where that is sound."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Sequence

from rummysim.common.text import counted, listed
from rummysim.common.values import show_settings
from rummysim.report import who_wins
from rummysim.report.document import Block, Document, Grid, Paragraph, Section
from rummysim.report.one_run import report_of
from rummysim.report.wording import wording_of
from rummysim.runs.results.figures import Figure
from rummysim.runs.results.pooled import PooledRuns, pool_runs
from rummysim.runs.results.run import Run

_MOST_BARS, _MOST_NAMED = 40, 4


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


def _side_by_side(kind: type[Figure], runs: dict[int, Run]) -> list[Block]:
    entrants, figures = _comparable(runs), {number: kind(run) for number, run in runs.items()}
    labels = list(dict.fromkeys(label for found in entrants.values() for label in found))
    found = {(label, n): figures[n].of(entrants[n][label]) for label in labels for n in runs if label in entrants[n]}
    words = wording_of(figure := figures[min(runs)])
    cells = [
        [label, *(words.unit.both(found[label, n]) if (label, n) in found else "" for n in runs)] for label in labels
    ]
    blocks: list[Block] = [
        Paragraph(f"{words.plural}, with 95% intervals:"),
        Grid(["strategy", *(f"run {n}" for n in runs)], cells),
    ]
    if len(found) <= _MOST_BARS:
        pars = {figure.par_at(run.seats) for run in runs.values()}
        names, owners = [f"{label}, run {number}" for label, number in found], [label for label, _ in found]
        blocks.append(
            who_wins.picture(figure, names, list(found.values()), min(pars) if len(pars) == 1 else None, owners)
        )
    return blocks


def _about_the_games(runs: Sequence[Run]) -> tuple[list[str], list[Section]]:
    """Returns the runs' figures about their games side by side, and a sentence on those whose intervals lie apart."""
    own = {
        number: found
        for number, run in enumerate(runs, 1)
        if run.contents.games and (found := report_of(run).headlines())
    }
    if len(own) < 2:
        return [], []
    rows, differing = [], []
    for title in dict.fromkeys(title for found in own.values() for title in found):
        figures = [found.get(title) for found in own.values()]
        known = [one.estimate.scaled(1 / (one.par or 1)) for one in figures if one]
        differs = any(one.high is not None and other.above(one.high) for one in known for other in known)
        rows.append([title, *(one.unit.both(one.estimate) if one else "" for one in figures), "yes" * differs])
        differing += [title] * differs
    shown = {number: runs[number - 1] for number in own}
    sizes = len({run.seats for run in shown.values()}) > 1
    names = [f"run {n} ({report_of(run).rules_text()}{f', {run.seats} players' * sizes})" for n, run in shown.items()]
    key = "Brackets hold 95% intervals. A figure clearly differs where two of its intervals do not overlap."
    key += " Table sizes differ, so win rates are compared as multiples of par." * sizes
    blocks: list[Block] = [Paragraph(key), Grid(["", *names, "clearly differs"], rows)]
    found_so = f"The rules clearly differ in {counted(len(differing), 'figure')}."
    among = f"{'They include' if differing[_MOST_NAMED:] else 'That is'}: {'; '.join(differing[:_MOST_NAMED])}."
    verdict = [found_so, among] if differing else ["No figure clearly differs between these rules."]
    return verdict, [Section("The rules side by side", blocks)]


def _overview(runs: Sequence[Run]) -> Section:
    rows = [
        [str(number), folder, report.title(), report.rules_text(), _seed(report.run), f"{report.games_played():,}"]
        for number, (folder, report) in enumerate(zip(_folders(runs), map(report_of, runs), strict=True), 1)
    ]
    blocks: list[Block] = [Grid(["run", "folder", "what", "rules", "seed", "games"], rows, (1, 2, 3))]
    single = {n: run for n, run in enumerate(runs, 1) if run.contents.games and report_of(run).comparable()}
    for figure in max((run.shown for run in single.values()), key=len, default=[]):
        blocks += _side_by_side(type(figure), single)
    return Section("Side by side", blocks)


def _numbers(pool: PooledRuns) -> str:
    return listed([str(index + 1) for index in pool.members], 20)


def _pooled(pool: PooledRuns, model: Run) -> Section:
    rows = []
    for entrant, (estimates, games) in enumerate(pool.results):
        where = f" at {show_settings(varied)}" if (varied := report_of(model).varied(entrant)) else ""
        rows.append([model.labels[entrant] + where, *who_wins.cells_of(model, estimates), f"{games:,}"])
    return Section(f"Runs {_numbers(pool)}, pooled", [Grid(["strategy", *who_wins.headers_of(model), "games"], rows)])


def document_of(runs: Sequence[Run], replays: int) -> Document:
    """Returns the report on one run or several. The `replays` are divided among the runs."""
    parts = [report_of(run).document(len(range(place, replays, len(runs)))) for place, run in enumerate(runs)]
    if len(parts) == 1:
        return parts[0]
    found = pool_runs(runs)
    verdict, games = _about_the_games(runs)
    for pool in found:
        judged = [estimates[0] for estimates, _ in pool.results]
        best = max(range(len(judged)), key=lambda entrant: judged[entrant].value)
        verdict.append(
            f"Runs {_numbers(pool)} have the same rules and strategies on different boards, so they are pooled."
        )
        if not report_of(model := runs[pool.members[0]]).varied():
            verdict[-1] += f" Over all of them, {model.labels[best]} {wording_of(model.judged).does(judged[best])}."
        if forfeits := sum(runs[member].tallies.total("forfeits") for member in pool.members):
            verdict[-1] += f" They include {counted(forfeits, 'forfeit')}."
    names = [f"Run {number}" + f" ({folder})" * bool(folder) for number, folder in enumerate(_folders(runs), 1)]
    for name, part, run in zip(names, parts, runs, strict=True):
        verdict.append(" ".join([f"{name}: {part.verdict[0]}", *report_of(run).caveats()]))
    if not games and sum(len(pool.members) for pool in found) < len(runs):
        verdict.append(
            f"{'The other runs are' if found else 'These runs are'} not pooled. That takes the same rules, "
            "objective and strategies, another seed, a number of games that was fixed in advance, and nobody "
            "disqualified in play."
        )
    sections = [_overview(runs), *games, *(_pooled(pool, runs[pool.members[0]]) for pool in found)]
    labels = [label for part in parts for label in part.strategies]
    parts = [dataclasses.replace(part, title=f"{name}: {part.title}") for name, part in zip(names, parts, strict=True)]
    return Document(f"{len(runs)} runs", verdict, sections, labels, parts)
