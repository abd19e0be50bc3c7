"""Puts the report of one run together."""

from rummysim.report import gameplay, habits, search, verdicts, win_rates
from rummysim.report.document import Block, Document, Grid, Listing, Section
from rummysim.report.number_format import duration
from rummysim.results.kinds.compare import Comparison
from rummysim.results.kinds.sweep import Sweep
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.kinds.tune import AFTER, BEFORE, Tuning
from rummysim.results.run import Run
from rummysim.text import counted, listed
from rummysim.values import show

_BOARDS = (
    "Each board, a first dealer and a sequence of decks, is played in every seating, and is the unit of every "
    "interval. A win rate's 95% interval is Clopper–Pearson on the effective sample size, after Korn and Graubard. "
    "A shared win counts as a fraction. "
)
_METHODS = {
    "simulate": "",
    "tournament": "Ratings fit Luce's choice model (Bradley–Terry for two players) with a weak prior. Their intervals "
    "come from a jackknife over groups of boards. Pairs are tested at 5%, with Holm's correction.",
    "compare": "The verdict comes from a generalised sequential probability ratio test on boards in their order.",
    "sweep": "Every point plays the same boards, so changes are paired. Each interval holds for its point alone.",
    "tune": "CMA-ES plays each generation's candidates on the same fresh boards. The rates before and after, and "
    "their paired difference, come from boards that the search never saw.",
}


def _trouble(run: Run) -> list[Section]:
    forfeits = run.habits["forfeits"].groupby(run.labels, sort=False).sum()
    first = {failure.strategy: failure for failure in reversed(run.contents.failures)}
    rows = []
    for label in dict.fromkeys([*run.disqualified, *forfeits.index[forfeits > 0]]):
        reason = run.disqualified.get(label) or (first[label].reason if label in first else "")
        rows.append(
            [label, "disqualified" if label in run.disqualified else counted(forfeits[label], "forfeit"), reason]
        )
    blocks: list[Block] = [Grid(["strategy", "result", "reason"], rows, (0, 1, 2))]
    blocks += [Listing(first[row[0]].in_full()) for row in rows if row[0] in first]
    return [Section("Trouble", blocks, brief=1)] if rows else []


def extent(run: Run) -> str:
    games = run.contents.games + (run.search.games if isinstance(run, Tuning) else 0)
    return f"{counted(games, 'game')} in {duration(run.seconds)}, seed {run.seed}"


def rules_text(run: Run) -> str:
    varied = run.values[0] if isinstance(run, Sweep) else {}
    unusual = {key: value for key, value in run.plan.variants[0].unusual().items() if key not in varied}
    return verdicts.setting_text(unusual) or "classic"


def _provenance(run: Run) -> Section:
    varied = run.values[0] if isinstance(run, Sweep) else {}
    rules = {key: "varied" if key in varied else value for key, value in vars(run.plan.variants[0]).items()}
    rules["hand_size"] = rules["hand_size"] or "by players"
    rows = [
        ["played", f"{extent(run)}, begun {run.manifest.created[:10]}"],
        ["rules", verdicts.setting_text(rules)],
        ["versions", ", ".join(f"{name} {version}" for name, version in run.manifest.versions.items())],
        ["method", _BOARDS + _METHODS[run.manifest.kind]],
    ]
    if len(run.labels) <= 4:
        settings = {s.label: s.parameters for s in run.plan.strategies if s.parameters}
        rows[2:2] = [
            [label, ", ".join(f"{k}={show(v)}" for k, v in values.items())] for label, values in settings.items()
        ]
    return Section("How this was made", [Listing(run.manifest.command), Grid(["", ""], rows, (0, 1))])


def title_of(run: Run) -> str:
    if isinstance(run, Tournament):
        return f"A tournament of {len(run.manifest.settings['entrants'])} at tables of {run.plan.seats}"
    if isinstance(run, Tuning):
        return f"Tuning {run.manifest.settings['label']}"
    first, *others = dict.fromkeys(run.labels)
    if isinstance(run, Comparison):
        return f"Is {first} better than {others[0]}?"
    match = f"{first} against {listed(others)}"
    return f"{match}, by {' and '.join(run.values[0])}" if isinstance(run, Sweep) else match


def _findings(run: Run) -> tuple[list[str], list[Section]]:
    if not run.contents.games:
        if isinstance(run, Tuning):
            return ["The parameters below are the best guess so far, and have not been checked."], [search.section(run)]
        return ["No games have been played."], []
    if isinstance(run, Tuning):
        rates = Section(win_rates.TITLE, [win_rates.rates_grid(run, (BEFORE, AFTER))], brief=1)
        return verdicts.of_tuning(run), [rates, search.section(run), habits.section(run, (BEFORE, AFTER), brief=0)]
    if isinstance(run, Sweep):
        return verdicts.of_sweep(run), gameplay.sweep_sections(run)
    everyone = list(range(len(run.labels)))
    if isinstance(run, Tournament):
        ranked = [run.rated[place] for place in run.ranking] or everyone
        return verdicts.of_tournament(run), [
            win_rates.of_tournament(run),
            habits.section(run, ranked, 0),
            gameplay.section(run, 0),
        ]
    if isinstance(run, Comparison):
        return verdicts.of_comparison(run), [
            win_rates.of_comparison(run),
            habits.section(run, everyone, 0),
            gameplay.section(run, 0),
        ]
    return verdicts.of_match(run), [win_rates.of_match(run), habits.section(run, everyone), gameplay.section(run)]


def document_of(run: Run) -> Document:
    verdict, sections = _findings(run)
    labels = list(map(run.label_at, run.ranking)) if isinstance(run, Tournament) else run.labels
    return Document(
        title_of(run), verdict + verdicts.caveats(run), [*sections, *_trouble(run), _provenance(run)], labels
    )
