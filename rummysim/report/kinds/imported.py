"""The report of imported games."""

import dataclasses

import numpy as np

from rummysim.report import gameplay, habits, players, surprises, win_rates
from rummysim.report.document import Block, Grid, Listing, Paragraph, Section
from rummysim.report.number_format import NOTHING, PERCENT
from rummysim.report.one_run import Report, rules_in_words
from rummysim.results.kinds.imported import ImportedRun
from rummysim.stats.intervals import BinomialRate, holm
from rummysim.store.imported_games import SKIPPED
from rummysim.text import counted, listed

_MOST_PLAYERS, _MOST_PAIRS, _MOST_VARIANTS = 20, 20, 4
_BY_GAME = "These games were imported, and so are not paired: no deal was played again from the other seats."
_METHOD = (
    "Every record was checked against the rules, move by move. A win rate's 95% interval is Clopper–Pearson on the "
    "player's finished games, which are taken to be independent. A shared win counts as a fraction. Par is the average "
    "share of a seat at the player's tables. Leads over par are tested at 5%, with Holm's correction."
)


class _ImportedReport(Report[ImportedRun]):
    def _shown(self) -> list[int]:
        """Those with the most games, the furthest above par first."""
        table = self.run.by_entrant.reset_index().nlargest(_MOST_PLAYERS, ["games", "hands"])
        return list((table["win_rate"] - table["par"]).sort_values(ascending=False, kind="stable").index)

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
        """Only win rates with the same par compare."""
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
        run, table = self.run, self.run.by_entrant
        if not table["games"].any():
            return (
                "No game was finished, so there are no win rates. For records of single hands, add --rule max_hands=1."
            )
        if len(run.labels) == 2:
            first, second = self._shown()
            wins = f"{PERCENT.in_words(run.win_rate(first), 'of games')}, where par is 50%."
            if run.win_rate(first).above(0.5):
                return f"{run.labels[first]} beats {run.labels[second]}, and wins {wins}"
            return f"Too close to call: {run.labels[first]} wins {wins}"
        played = table[table["games"] > 0]
        p_values = BinomialRate.of_games(played["wins"].to_numpy(), played["games"].to_numpy()).p_value(
            played["par"].to_numpy()
        )
        lead = (played["win_rate"] - played["par"])[holm(p_values) <= 0.05]
        if ahead := list(lead[lead > 0].sort_values(ascending=False).index):
            verb = "wins" if len(ahead) == 1 else "win"
            return f"Of {len(run.labels):,} players, {listed(ahead)} {verb} more often than par."
        return f"None of the {len(run.labels):,} players is shown to win more often than par."

    def verdict(self) -> list[str]:
        run, settings = self.run, self.run.settings
        lines = [self._finding(), _BY_GAME + " A win rate depends on whom the player met." * (len(run.labels) > 2)]
        if run.unfinished:
            lines.append(f"Win rates leave out {counted(run.unfinished, 'unfinished game')}. All finished hands count.")
        if settings.skipped:
            lines.append(f"Left out: {counted(settings.skipped, 'bad record')}, listed in the run folder's {SKIPPED}.")
        if settings.repeats:
            repeats = counted(settings.repeats, "game")
            lines.append(f"Warning: the records have {repeats} more than once, which makes the intervals too narrow.")
        return lines

    def _rates(self, shown: list[int]) -> Section:
        run, rows = self.run, []
        for entrant in shown:
            rate, row = run.win_rate(entrant), run.by_entrant.iloc[entrant]
            par = f"{100 * row['par']:.3g}%" if row["games"] else NOTHING
            rows.append([run.labels[entrant], PERCENT.value(rate), PERCENT.interval(rate), par, f"{row['games']:,.0f}"])
        blocks: list[Block] = [Grid(["player", "win rate", "95% interval", "par", "games"], rows)]
        if len(shown) < len(run.labels):
            blocks.append(Paragraph(f"These are the {len(shown)} with the most games. The JSON has all."))
        brief, rated = len(blocks), [entrant for entrant in shown if run.by_entrant["games"].iloc[entrant]]
        if rated:
            par_line = 1 / run.seats if self.comparable() else None
            blocks.append(
                win_rates.rates_picture([run.labels[e] for e in rated], list(map(run.win_rate, rated)), par_line)
            )
        return Section(win_rates.TITLE, blocks, brief)

    def _meetings(self, shown: list[int]) -> list[Section]:
        pairs = (
            sorted(self.run.meetings(shown).items(), key=lambda item: -item[1][0]) if len(self.run.labels) > 2 else []
        )
        rows = [
            [
                *pair,
                f"{games:,}",
                f"{first:,} to {second:,}",
                PERCENT.both(BinomialRate.of_games(first, first + second).estimate()),
            ]
            for pair, (games, first, second) in pairs[:_MOST_PAIRS]
        ]
        grid = Grid(["player", "against", "games", "wins", "share of those wins"], rows, (0, 1))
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
        return [self._rates(shown), *self._meetings(shown), *why, *self._games()]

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
            ["method", _METHOD],
        ]
        return Section("How this was made", [Listing(run.manifest.command), Grid(["", ""], rows, (0, 1))])


REPORT = _ImportedReport
