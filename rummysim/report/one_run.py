"""A `Report` assembles the document of one run. Each kind of run supplies its own verdict and sections."""

from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from rummysim.bots.sources.source import PICKLE
from rummysim.common.errors import InputError
from rummysim.common.text import counted, listed
from rummysim.common.values import show_settings
from rummysim.common.version import VERSION
from rummysim.engine.rules import Rules
from rummysim.report import losses, players, surprises, trouble
from rummysim.report.document import Block, Document, Grid, Listing, Paragraph, Section
from rummysim.report.number_format import Unit, duration, moment
from rummysim.report.wording import wording_of
from rummysim.runs.plans.batch import MoveTimes, add_times
from rummysim.runs.results.run import Run
from rummysim.stats.intervals import Estimate

if TYPE_CHECKING:
    from rummysim.tools.review import Reviewed

R = TypeVar("R", bound=Run)
EntrantPage = Callable[["Reviewed | None"], Document]
_BOARDS = (
    "Each board, a first dealer and a sequence of decks, is played in every different seating, and is the unit of "
    "every interval. A win rate's 95% interval is Clopper–Pearson on the effective sample size, after Korn and "
    "Graubard. A shared win counts as a fraction. "
)
_INDEPENDENT = (
    "Every game has decks of its own, and all seatings are played equally often. A win rate's 95% interval is "
    "Clopper–Pearson on the games. A shared win counts as a fraction. "
)


class Headline(NamedTuple):
    unit: Unit
    estimate: Estimate
    par: float = 0


def rules_in_words(rules: Rules, left_out: Container[str] = ()) -> str:
    changes = {key: value for key, value in rules.unusual().items() if key not in left_out}
    named = changes.pop("game", None) or not changes
    return ", ".join(filter(None, [rules.usual_preset() if named else "", show_settings(changes)]))


def _move_times(run: Run) -> list[Section]:
    by_label: dict[int, MoveTimes] = {}
    first = {label: entrant for entrant, label in reversed(list(enumerate(run.labels)))}
    for entrant, times in run.contents.move_times.items():
        add_times(by_label, {first[run.labels[entrant]]: times})
    rows = []
    for entrant, (moves, seconds, longest) in sorted(by_label.items()):
        mode = "a program" if run.plan.strategies[entrant].command else "interpreted"
        rows += [[run.labels[entrant], mode, f"{moves:,}", moment(seconds / moves), moment(longest)]] if moves else []
    blocks: list[Block] = [
        Grid(["strategy", "runs as", "moves", "time a move", "longest"], rows, (0, 1)),
        Paragraph(
            "This is time on the clock. It leaves out loading, a program's first answer and moves that failed. "
            "Compiled strategies are not timed."
        ),
    ]
    return [Section("Time", blocks, brief=1)] if rows else []


class Report(Generic[R]):
    def __init__(self, run: R) -> None:
        self.run, self.words = run, wording_of(run.judged)

    def method(self) -> str:
        """Returns the statistics that only this kind of run uses."""
        return ""

    def verdict(self) -> list[str]:
        """Returns sentences that say in plain words what the run showed."""
        raise NotImplementedError

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def details(self) -> list[Section]:
        """Returns the sections for statisticians, which come late in the report."""
        return []

    def without_games(self) -> tuple[list[str], list[Section]]:
        """Returns the verdict and the sections of a run that has stored no game yet."""
        return ["No games have been played."], []

    def title(self) -> str:
        first, *others = dict.fromkeys(self.run.labels)
        return f"{first} against {listed(others)}"

    def full_title(self) -> str:
        return self.title() + self.run.plan.game.in_titles

    def labels(self) -> list[str]:
        """Returns the entrants' labels, in the order in which they get their colours."""
        return self.run.labels

    def contenders(self) -> Sequence[int]:
        """Returns the entrants that the report is about."""
        return range(len(self.run.labels))

    def leaders(self) -> list[int]:
        """Returns the winner and the best contender that is not a copy of it, or [] if there are no such two."""
        first, *rest = sorted(self.contenders(), key=lambda entrant: -self.run.judged.of(entrant).value)
        strategies = self.run.plan.strategies
        return next(([first, other] for other in rest if strategies[other].identity != strategies[first].identity), [])

    def watched(self) -> Sequence[int]:
        """Returns the entrants whose heaviest losses are shown."""
        return self.contenders()

    def descriptions(self) -> dict[str, str]:
        """Returns a sentence about each player, by label."""
        found = players.descriptions(self.run)
        return {label: found[label] for label in (*self.labels(), *self.run.labels) if label in found}

    def what_was_played(self) -> str:
        run = self.run
        return f"{counted(self.games_played(), 'game')} of {players.game_in_words(run, self.varied())}"

    def surprises(self) -> list[str]:
        about_winner = surprises.of_the_winner(self.run, *leaders) if (leaders := self.leaders()) else []
        return surprises.of_variants(self.run, [""]) + about_winner

    def comparable(self) -> dict[str, int]:
        """Returns, by name, the entrants whose win rates can be compared with those of other runs."""
        run = self.run
        return {} if run.disqualified else {label: entrant for entrant, label in enumerate(run.labels)}

    def headlines(self) -> dict[str, Headline]:
        """Returns, by title, the figures about the game that a report on several runs sets side by side."""
        return {}

    def findings(self) -> list[str]:
        """Returns the verdict, or a notice if a disqualification has made the verdict meaningless."""
        if out := [label for label in self.run.disqualified if label in self.run.labels]:
            return [f"No result: {listed(out)} did not play on, so the rates below do not show who is stronger."]
        return self.verdict()

    def varied(self, entrant: int = 0) -> dict[str, Any]:
        """Returns the settings that differ within the run, with their values at this entrant's tables."""
        return {}

    def entrant_pages(self) -> dict[str, EntrantPage]:
        """Returns, by label, what makes the page for each entrant from a review of its games."""
        raise InputError(
            f"Only a tournament has a page for each entrant, and this is a run of `{self.run.manifest.kind}`."
        )

    def other_files(self) -> list[str]:
        """Returns sentences that say where the finished run has left further results."""
        return []

    def games_played(self) -> int:
        return self.run.contents.games

    def progress(self) -> str:
        return f"{self.run.contents.games:,} of {self.run.plan.games:,} games are in"

    def extent(self) -> str:
        return f"{counted(self.games_played(), 'game')} in {duration(self.run.seconds)}, seed {self.run.seed}"

    def rules_text(self) -> str:
        return rules_in_words(self.run.plan.variants[0], self.varied())

    def deals(self) -> str:
        """Returns a line that says which deals were used and why, or "" for older runs and imports."""
        which = "Every game has decks of its own" if self.run.plan.independent else "Decks are played in every seating"
        kind = "independent deals" if self.run.plan.independent else "boards"
        return f"{which} ({kind}), since {why}.\n" if (why := self.run.manifest.deals_reason) else ""

    def in_short(self) -> str:
        return f"{self.extent()}, {self.rules_text()} rules."

    def caveats(self) -> list[str]:
        lines = [] if self.run.complete else [f"This run is not finished: {self.progress()}."]
        if self.run.disqualified:
            lines.append(f"Disqualified: {listed(list(self.run.disqualified))}.")
        if forfeits := trouble.forfeits_by_label(self.run):
            each = listed([f"{count:,} by {label}" for label, count in forfeits.items()])
            lines.append(f"The games include {counted(sum(forfeits.values()), 'forfeit')}: {each}.")
        unrepeatable = self.run.contents.unrepeatable
        for why in dict.fromkeys(unrepeatable.values()):
            who = listed([label for label in unrepeatable if unrepeatable[label] == why])
            lines.append(f"Warning: the seed will not repeat the games of {who}: {why}.")
        return lines

    def provenance(self) -> Section:
        run = self.run
        rules = {
            key: "varied" if key in self.varied() else value for key, value in run.plan.variants[0].values().items()
        }
        first = run.plan.variants[0]
        for key in [key for key, value in rules.items() if value is None]:
            usual = {first.for_players(count)[key] for count in first.players if first.suits(count)}
            rules[key] = usual.pop() if len(usual) == 1 else "by players"
        versions = ", ".join(f"{name} {version}" for name, version in run.manifest.versions.items())
        versions += f"; reported with rummysim {VERSION}" * (run.manifest.versions.get("rummysim") != VERSION)
        rows = [
            ["played", f"{self.extent()}, begun {run.manifest.created[:10]}"],
            ["rules", show_settings(rules)],
            *([["deals", self.deals().strip()]] if self.deals() else []),
            ["versions", versions],
            ["method", (_INDEPENDENT if run.plan.independent else _BOARDS) + self.words.method + self.method()],
        ]
        blocks: list[Block] = [Listing(run.manifest.command)]
        if objects := [s.label for s in run.plan.strategies if run.manifest.sources[s.source].main == PICKLE]:
            names = listed(list(dict.fromkeys(objects)))
            blocks.append(Paragraph(f"{names} came from Python without a file. The command needs one saved for each."))
        return Section("How this was made", [*blocks, Grid(["", ""], rows, (0, 1)), players.checksums(run)])

    def document(self, replays: int = 0) -> Document:
        """Returns the whole report. Up to `replays` of the heaviest losses are replayed for the reader to watch."""
        run = self.run
        verdict, sections = (self.findings(), self.sections()) if run.contents.games else self.without_games()
        opening, everyone = players.sections(self.what_was_played(), self.descriptions())
        noticed: list[Block] = list(map(Paragraph, self.surprises())) if run.contents.games else []
        failed, in_full = trouble.sections(run)
        after_results = next((place + 1 for place, section in enumerate(sections) if section.brief), 0)
        sections = [*sections[:after_results], *failed, *sections[after_results:]]
        sections = [*[Section("Worth noticing", noticed, len(noticed))] * bool(noticed), *opening, *sections]
        sections += [*losses.sections(run, self.watched(), replays), *self.details(), *everyone]
        sections += [*_move_times(run), *in_full, self.provenance()]
        return Document(self.full_title(), verdict + self.caveats(), sections, self.labels())

    def notebook_cell(self) -> str:
        from rummysim.report.html import cell_of

        return cell_of(self.document(), self.in_short())


def report_of(run: Run) -> Report[Any]:
    report: Report[Any] = run.study.report(run)
    return report
