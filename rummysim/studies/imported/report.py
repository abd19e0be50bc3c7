"""The report of `import` ranks the players of imported games against par."""

import dataclasses
import functools
from collections.abc import Iterable

import numpy as np

from rummysim.common.text import counted, listed
from rummysim.report import gameplay, habits, players, surprises, who_wins
from rummysim.report.document import Block, Grid, Listing, Paragraph, Picture, Section
from rummysim.report.number_format import CHANGE, NOTHING, PERCENT
from rummysim.report.one_run import Report, rules_in_words
from rummysim.report.wording import wording_of
from rummysim.stats.intervals import Estimate, average, bounds_with_unknown, holm
from rummysim.studies.imported import fairness_report
from rummysim.studies.imported.results import ImportedRun
from rummysim.studies.imported.stored_games import SKIPPED

_MOST_PLAYERS, _MOST_NAMED, _MOST_PAIRS, _MOST_VARIANTS = 20, 5, 20, 4
_BY_GAME = "These games were imported, and so are not paired: no deal was played again from the other seats."
_METHOD = (
    "Every record was checked against the rules, move by move. A win rate's 95% interval is Clopper–Pearson on the "
    "player's games, which are taken to be independent. Its lower end counts each unfinished game as lost, and its "
    "upper end as won. A shared win counts as a fraction. Par is the average share of a seat at the player's "
    "tables. Leads over par are tested at 5%, with Holm's correction. Ratings fit Luce's choice model to the wins, "
    "with strengths from a normal law."
)
_RATINGS = "Ratings with 95% intervals. With few games, a rating stays near 0 and its interval is wide or open."


class ImportedReport(Report[ImportedRun]):
    @functools.cached_property
    def _ahead(self) -> list[int]:
        """Returns the players shown to beat par even if they lost all their unfinished games, best first."""
        (leads, p_values), rated = self.run.leads(), np.flatnonzero(self.run.by_entrant["games"])
        shown = rated[(holm(p_values[rated]) <= 0.05) & (leads[rated] > 0)]
        return sorted(shown.tolist(), key=lambda entrant: -leads[entrant])

    def _by_lead(self, entrants: Iterable[int]) -> list[int]:
        table = self.run.by_entrant.reset_index().iloc[list(entrants)]
        lead = table["win_rate"] - table["par"] if self.words.is_share else table["points"]
        return list(lead.sort_values(ascending=False, kind="stable").index)

    @functools.cached_property
    def _best_rated(self) -> list[int]:
        ratings = self.run.columns["elo"]
        return [int(best) for best in np.argsort(-ratings, kind="stable")[:_MOST_NAMED] if not np.isnan(ratings[best])]

    def _shown(self) -> list[int]:
        """Returns the players that the verdict names and those with the most games, furthest above par first."""
        busiest = self.run.by_entrant.reset_index().nlargest(_MOST_PLAYERS, ["games", "hands"]).index
        return self._by_lead(
            list(dict.fromkeys([*self._ahead[:_MOST_NAMED], *self._best_rated, *busiest]))[:_MOST_PLAYERS]
        )

    def _variant_text(self, variant: int) -> str:
        rules = rules_in_words(self.run.plan.variants[variant])
        return f"{self.run.players_under(variant)} players, {rules}" + " rules" * ("=" not in rules)

    def title(self) -> str:
        count = len(self.run.labels)
        return f"Imported games of {listed(self.labels()) if count <= 4 else counted(count, 'player')}"

    def labels(self) -> list[str]:
        return [self.run.labels[entrant] for entrant in self._shown()]

    def contenders(self) -> list[int]:
        return self._shown()

    def leaders(self) -> list[int]:
        """Returns the two best players, or none if table sizes differ: only rates with the same par compare."""
        rated = [entrant for entrant in self._shown() if self.run.by_entrant["games"].iloc[entrant]]
        return rated[:2] if len(rated) > 1 and self.comparable() else []

    def descriptions(self) -> dict[str, str]:
        return {}

    def what_was_played(self) -> str:
        run, variants = self.run, len(self.run.plan.variants)
        game = f"{run.plan.game.title}, under {variants} sets of rules or table sizes."
        game = players.game_in_words(run) if variants == 1 else game
        return f"{counted(self.games_played(), 'imported game')} of {game}"

    def surprises(self) -> list[str]:
        names = list(map(self._variant_text, range(len(self.run.plan.variants))))
        return surprises.of_variants(self.run, names if len(names) > 1 else [""])

    def comparable(self) -> dict[str, int]:
        alike = len({variant.players for variant in self.run.settings.variants}) == 1
        return {self.run.labels[entrant]: entrant for entrant in self._shown()} if alike else {}

    def _finding(self) -> str:
        run, table, words = self.run, self.run.by_entrant, self.words
        if not table["games"].any():
            return (
                "No game was finished, so there are no win rates. For records of single hands, add --rule max_hands=1."
            )
        if len(run.labels) == 2:
            first, second = self._shown()
            figure, par = run.judged.of(first), run.judged.par_at(2)
            does = f"{words.does(figure)}, where par is {words.par(par)}."
            if figure.above(par):
                return f"{run.labels[first]} beats {run.labels[second]}{words.basis}, and {does}"
            return f"Too close to call{words.basis}: {run.labels[first]} {does}"
        more = "more often than par" if words.is_share else "more points than par"
        if ahead := [run.labels[entrant] for entrant in self._ahead]:
            verb = words.verb if len(ahead) == 1 else words.verb[:-1]
            return f"Of {len(run.labels):,} players, {listed(ahead, _MOST_NAMED)} {verb} {more}."
        return f"None of the {len(run.labels):,} players is shown to {words.verb[:-1]} {more}."

    def verdict(self) -> list[str]:
        run = self.run
        rated = [
            f"A win rate depends on whom the player met. Allowing for that, {run.labels[best]} has the highest rating: "
            f"{CHANGE.in_words(run.rating(best), 'Elo over the mean player')}."
            for best in self._best_rated[:1]
            if run.rating(best).above(0)
        ] or ["A win rate depends on whom the player met, and the Elo allows for that."]
        who, deals = [self._finding(), *rated * (len(run.labels) > 2)], fairness_report.verdict(run.tested_deals)
        is_suspect = run.tested_deals and run.tested_deals.findings
        return [deals, *who, _BY_GAME] if is_suspect else [*who, deals, _BY_GAME]

    def caveats(self) -> list[str]:
        run, settings, lines = self.run, self.run.settings, super().caveats()
        if run.unfinished:
            lines.append(
                f"Win rates leave out {counted(run.unfinished, 'unfinished game')}, and their intervals allow for any "
                'result of those. Where a player gave up, end the record with the move "resign".'
            )
        if settings.skipped:
            lines.append(f"Left out: {counted(settings.skipped, 'bad record')}, listed in the run folder's {SKIPPED}.")
        if settings.repeats_left_out:
            lines.append(f"Left out: {counted(settings.repeats_left_out, 'record')} of a game that another has too.")
        if names := [f"{label} (also {listed(others, 3)})" for label, others in settings.other_names.items()]:
            lines.append(f"Names with one id are one player: {listed(names)}.")
        if settings.repeats:
            repeats = counted(settings.repeats, "game")
            lines.append(f"Warning: the records have {repeats} more than once, which makes the intervals too narrow.")
        return lines

    def _grid(self, entrants: list[int]) -> Grid:
        run, rows = self.run, []
        pars, games, unfinished = (run.by_entrant[name].to_numpy() for name in ("par", "games", "unfinished"))
        for entrant in entrants:
            par = f"{100 * pars[entrant]:.3g}%" if games[entrant] else NOTHING
            shown = [(wording_of(figure).unit, figure.of(entrant)) for figure in run.shown]
            cells = [cell for unit, one in shown for cell in (unit.value(one), unit.interval(one))]
            rows.append([run.labels[entrant], *cells, par, CHANGE.both(run.rating(entrant)), f"{games[entrant]:,}"])
            rows[-1] += [f"{unfinished[entrant]:,}"] * bool(run.unfinished)
        titles = [title for figure in run.shown for title in (wording_of(figure).title, "95% interval")]
        return Grid(["player", *titles, "par", "Elo", "games", *["unfinished"] * bool(run.unfinished)], rows)

    def details(self) -> list[Section]:
        everyone = range(len(self.run.labels))
        return [Section("All players", [self._grid(self._by_lead(everyone))])] if len(everyone) > _MOST_PLAYERS else []

    def _rates(self, shown: list[int]) -> Section:
        run, blocks = self.run, list[Block]([self._grid(shown), *map(Paragraph, filter(None, [self.words.key]))])
        if len(shown) < len(run.labels):
            blocks.append(
                Paragraph('These are the leaders and the busiest. The full report lists all under "All players".')
            )
        brief, rated = len(blocks), [entrant for entrant in shown if run.by_entrant["games"].iloc[entrant]]
        if rated:
            par_line = run.judged.par_at(run.seats) if self.comparable() or not self.words.is_share else None
            blocks.append(
                who_wins.picture(run.judged, [run.labels[e] for e in rated], list(map(run.judged.of, rated)), par_line)
            )
            labels, ratings = [run.labels[entrant] for entrant in rated], list(map(run.rating, rated))
            content = {"labels": labels, "estimates": ratings, "axis": "Elo over the mean player", "line": 0}
            blocks.append(
                Picture("ratings", _RATINGS, f"The ratings of {listed(labels)}.", "intervals", lambda: content)
            )
        return Section(who_wins.TITLE, blocks, brief)

    def _meetings(self, shown: list[int]) -> list[Section]:
        pairs = (
            sorted(self.run.meetings(shown).items(), key=lambda item: -item[1][0]) if len(self.run.labels) > 2 else []
        )
        rows = [
            [
                *pair,
                f"{games:,}",
                f"{first:,}",
                f"{second:,}",
                PERCENT.both(
                    Estimate(average(first, first + second), *bounds_with_unknown(first, first + second, open_))
                ),
            ]
            for pair, (games, first, second, open_) in pairs[:_MOST_PAIRS]
        ]
        grid = Grid(["player", "against", "games", "wins", "losses", "share of those wins"], rows, (0, 1))
        return [Section("Head to head", [Paragraph("The pairs that met most often:"), grid])] if rows else []

    def _games(self) -> list[Section]:
        hands = self.run.game_sums["hands"].sum(axis=1)
        usual = [int(variant) for variant in np.argsort(-hands, kind="stable")[:_MOST_VARIANTS] if hands[variant]]
        if len(hands) == 1:
            return [gameplay.section(self.run) for _ in usual]
        sections = (gameplay.section(self.run, 0, variant) for variant in usual)
        return [
            dataclasses.replace(section, title=f"{section.title}: {self._variant_text(variant)}")
            for variant, section in zip(usual, sections, strict=True)
        ]

    def sections(self) -> list[Section]:
        shown = self._shown()
        why = (
            [habits.section(self.run, shown, self.leaders(), noun="player")] if self.run.tallies.total("hands") else []
        )
        return [
            self._rates(shown),
            *fairness_report.sections(self.run.tested_deals),
            *self._meetings(shown),
            *why,
            *self._games(),
        ]

    def extent(self) -> str:
        return f"{counted(self.games_played(), 'game')} imported"

    def rules_text(self) -> str:
        return "various" if len(set(self.run.plan.variants)) > 1 else super().rules_text()

    def provenance(self) -> Section:
        run = self.run
        rows = [
            ["imported", f"{counted(self.games_played(), 'game')}, on {run.manifest.created[:10]}"],
            *([f"rules {variant}", self._variant_text(variant)] for variant in range(len(run.plan.variants))),
            ["version", f"rummysim {run.manifest.versions.get('rummysim')}"],
            ["method", f"{_METHOD} {fairness_report.METHOD}"],
        ]
        return Section("How this was made", [Listing(run.manifest.command), Grid(["", ""], rows, (0, 1))])
