"""The report of `balance` says in plain words what the rules are like as a game."""

import dataclasses
import math

from rummysim.common.shell import command_line
from rummysim.common.text import counted
from rummysim.common.values import show_settings
from rummysim.report import gameplay, players, surprises, who_wins
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import CHANGE, PERCENT, PLAIN, WHOLE, Unit
from rummysim.report.one_run import Headline, Report
from rummysim.stats.intervals import Estimate
from rummysim.studies.balance.results import GOOD, MIDDLING, Balance

_SEATS = ("first", "second", "third", "fourth", "fifth", "sixth")
_SKILL = {
    "elo_spread": ("Elo from the weakest bot to the strongest", WHOLE),
    "points_spread": ("points a game from the weakest bot to the strongest", PLAIN),
    "games_to_tell": ("games to tell a good player from a middling one", WHOLE),
    "deal_share": ("share of the result that the deal explains", PERCENT),
}
# By the most games that it takes to tell a good player from a middling one.
_VERDICTS = {3: "Skill decides", 20: "Skill shows within an evening", 200: "Skill shows only over many games"}
_FINDINGS = {
    "essential": "{} does far worse if it may never {}.",
    "useful": "{} does worse if it may never {}.",
    "negligible": "{} does about as well if it may never {}: a dead rule, or a choice with one right answer.",
    "harmful": "{} does better if it may never {}: that is a dominant tactic.",
}
_METHOD = (
    "Ratings fit Luce's choice model to the ladder's tables. The games to tell two players apart come from the "
    "sums of single games' leads. The deal's share is the intraclass correlation "
    "of a seat's result between two plays of the same "
    "decks. Restricted play follows Jaffe and others (2012), without retuning the restricted bot."
)


def _chart(
    name: str, caption: str, estimates: dict[str, Estimate], axis: str, unit: Unit, line: float | None
) -> Picture:
    content = {"labels": list(estimates), "estimates": list(estimates.values()), "axis": axis, "line": line}
    content |= {"share": unit is PERCENT, "owners": [None] * len(estimates)}
    alt = f"{caption} {'; '.join(f'{label}: {unit.value(one)}' for label, one in estimates.items())}."
    return Picture(name, caption, alt, "intervals", lambda: content)


class BalanceReport(Report[Balance]):
    def method(self) -> str:
        return _METHOD

    def title(self) -> str:
        changes = show_settings(
            {key: value for key, value in self.run.plan.variants[0].unusual().items() if key != "game"}
        )
        return f"The balance of {self.run.plan.game.title} for {self.run.seats} players" + f", with {changes}" * bool(
            changes
        )

    def full_title(self) -> str:
        return self.title()

    def watched(self) -> list[int]:
        return []

    def comparable(self) -> dict[str, int]:
        return {}

    def descriptions(self) -> dict[str, str]:
        found = super().descriptions()
        return {self.run.labels[entrant]: found[self.run.labels[entrant]] for entrant in self.run.ladder}

    def what_was_played(self) -> str:
        run = self.run
        return (
            f"{counted(self.games_played(), 'game')} of {players.game_in_words(run)} The games are shared among "
            f"{len(run.plan.tables)} tables of bots. Here {GOOD} stands for a good player, and {MIDDLING} for a "
            "middling one. People may find tactics that these bots lack."
        )

    def surprises(self) -> list[str]:
        found = surprises.of_the_game(self.run, 0)
        return [
            f"Between good players, {found[kind][1].partition(', so ')[0]}."
            for kind in ("one hand", "cut short")
            if kind in found
        ]

    def other_files(self) -> list[str]:
        both = command_line("report", self.run.path, "OTHER_RUN")
        return [f"To read these rules beside others: {both}"]

    def headlines(self) -> dict[str, Headline]:
        run, words, par = self.run, self.words, self.run.judged.par_at(self.run.seats)
        found = {_SKILL[name][0]: Headline(_SKILL[name][1], estimate) for name, estimate in run.skill.items()}
        for seat, figures in zip(_SEATS, run.seat_figures, strict=False):
            found[f"{words.title} of the {seat} to move"] = Headline(words.unit, figures[run.judged.name], par)
        for name in ("hands_per_game", "turns_per_hand", *run.plan.game.measures):
            found[run.measures[name].title] = Headline(gameplay.unit_of(run, name), run.measure(name))
        for deficit, (_, rate) in run.comeback_rates.items():
            found[f"wins from {deficit:,} or more behind"] = Headline(PERCENT, rate, 1 / run.seats)
        for label, move in run.moves_barred.items():
            result = run.judged.of(run.labels.index(label))
            found[f"{words.title} if it may never {move}"] = Headline(words.unit, result, par)
        return found

    def _skill(self) -> list[str]:
        run, games = self.run, self.run.games_to_tell
        name, spread = next(iter(run.skill.items()))
        if games.high is None:
            told = "These games do not show that a good player beats a middling one."
            verdict = "Luck decides, or nearly so. " * games.above(max(_VERDICTS)) + told
        else:
            kind = next((words for most, words in _VERDICTS.items() if games.value <= most), "Luck nearly decides")
            after = WHOLE.in_words(games, "game" + "s" * (games.value != 1))
            verdict = (
                f"{kind}{self.words.basis}: a good player is ahead of a middling one, 19 times in 20, after {after}."
            )
        apart = _SKILL[name][1].in_words(spread, "Elo" if name == "elo_spread" else "points a game")
        lines = [f"The strongest bot is above the weakest by {apart}."] * (not math.isnan(spread.value))
        if not math.isnan(run.deal_share.value):
            lines.append(f"The deal explains {PERCENT.in_words(run.deal_share, 'of a result')}.")
        return [verdict, *[" ".join(lines)] * bool(lines)]

    def _seats(self) -> list[str]:
        run, words = self.run, self.words
        par, figures = run.judged.par_at(run.seats), [seat[run.judged.name] for seat in run.seat_figures]
        if math.isnan(figures[0].value):
            return []
        best, worst = (pick(range(run.seats), key=lambda seat: figures[seat].value) for pick in (max, min))
        does = f"the {_SEATS[best]} to move {words.does(figures[best])}, where par is {words.par(par)}"
        if not any(one.widened(run.seats * (run.seats > 2) or 1).differs_from(par) for one in figures):
            return [f"No seat is shown to be better: {does}."]
        return [f"The seats are not equal: {does}, and the {_SEATS[worst]} {words.unit.value(figures[worst])}."]

    def _comebacks(self) -> list[str]:
        rates, deficits = self.run.comeback_rates, self.run.plan.deficits
        if not rates:
            return []
        deficit = min(rates, key=lambda one: abs(one - deficits[len(deficits) // 2]))
        wins = PERCENT.in_words(rates[deficit][1], "of games")
        return [f"A player who falls {counted(deficit, 'point')} or more behind still wins {wins}."]

    def _moves(self) -> list[str]:
        run, lines = self.run, list[str]()
        for finding, sentence in _FINDINGS.items():
            if moves := [move for label, move in run.moves_barred.items() if run.finding(label) == finding]:
                lines.append(sentence.format("It" if lines else "A good player", ", or never ".join(moves)))
        return [" ".join(lines)] if lines else []

    def verdict(self) -> list[str]:
        lengths = [gameplay.summary(self.run)] if self.run.boards_under(0) else []
        return [*self._skill(), *self._seats(), *lengths, *self._comebacks(), *self._moves()]

    def _skill_section(self) -> Section:
        run = self.run
        rows = [[_SKILL[n][0], _SKILL[n][1].value(one), _SKILL[n][1].interval(one)] for n, one in run.skill.items()]
        ratings, axis = run.ratings[run.objective].estimates, "Elo" if self.words.is_share else self.words.title
        order = sorted(run.ladder, key=lambda entrant: -ratings[entrant].value)
        ladder = [
            [
                run.labels[e],
                CHANGE.value(ratings[e]),
                CHANGE.interval(ratings[e]) if run.labels[e] != MIDDLING else "",
                run.opponent_of(e),
                self.words.unit.both(run.judged.of(e)),
            ]
            for e in order
        ]
        blocks: list[Block] = [
            Grid(["", "value", "95% interval"], rows),
            Paragraph(
                "To find the deal's share, good players and middling ones each play the same decks among themselves. "
                "It is 100% if the same seat always comes out the same, and 0% if the cards say nothing."
            ),
            Grid(["bot", axis, "95% interval", "against", "its result"], ladder, (0, 3)),
        ]
        estimates = {run.labels[entrant]: ratings[entrant] for entrant in order}
        picture = _chart(
            "ladder", "The ladder's ratings, with 95% intervals.", estimates, f"{axis} over {MIDDLING}", CHANGE, 0
        )
        return Section("Skill or luck", [*blocks, picture])

    def _seat_section(self) -> Section:
        run, words = self.run, self.words
        seats = dict(zip(_SEATS, run.seat_figures, strict=False))
        rows = [[seat, *who_wins.cells_of(run, [own[one.name] for one in run.shown])] for seat, own in seats.items()]
        estimates, par = {seat: own[run.judged.name] for seat, own in seats.items()}, run.judged.par_at(run.seats)
        blocks: list[Block] = [
            Paragraph("All the players here are good. A seat is named by when it moves in the first hand."),
            Grid(["moves", *who_wins.headers_of(run)], rows),
            _chart("seats", f"{words.plural} by seat. The dashed line is par.", estimates, words.axis, words.unit, par),
        ]
        return Section("Seats", blocks)

    def _comeback_section(self) -> list[Section]:
        rates = self.run.comeback_rates
        rows = [[f"{d:,}", PERCENT.value(r), PERCENT.interval(r), f"{n:,}"] for d, (n, r) in rates.items()]
        estimates = {f"{deficit:,} behind": rate for deficit, (_, rate) in rates.items()}
        caption = "How often a player comes back. The dashed line is par."
        blocks: list[Block] = [
            Paragraph(
                "These are the good players who trailed the leader by at least so many points between two hands."
            ),
            Grid(["behind", "still wins", "95% interval", "cases"], rows),
            _chart("comebacks", caption, estimates, "games won", PERCENT, 1 / self.run.seats),
        ]
        return [Section("Comebacks", blocks)] if rates else []

    def _move_section(self) -> Section:
        run, words = self.run, self.words
        entrants = sorted(map(run.labels.index, run.moves_barred), key=lambda entrant: run.judged.of(entrant).value)
        moves = {run.moves_barred[run.labels[entrant]]: entrant for entrant in entrants}
        rows = [
            [move, *who_wins.cells_of(run, [figure.of(e) for figure in run.shown]), run.finding(run.labels[e])]
            for move, e in moves.items()
        ]
        headers, par = ["it may never", *who_wins.headers_of(run), "the move is"], run.judged.par_at(run.seats)
        estimates = {f"never {move}": run.judged.of(entrant) for move, entrant in moves.items()}
        blocks: list[Block] = [
            Grid(headers, rows, (0, len(headers) - 1)),
            Paragraph(
                f"A good player goes without one kind of move, among good players who have them all. Par is "
                f"{words.par(par)}. It is not taught to make up for the loss, so a move may be worth less than this. "
                "The last column allows for the number of rows."
            ),
            _chart("restricted", "Restricted play. The dashed line is par.", estimates, words.axis, words.unit, par),
        ]
        return Section("What each kind of move is worth", blocks, brief=2)

    def sections(self) -> list[Section]:
        lengths = dataclasses.replace(gameplay.section(self.run, 0), title="Lengths and stalemates")
        middle = [self._seat_section(), lengths, *self._comeback_section()] if self.run.boards_under(0) else []
        return [self._skill_section(), *middle, self._move_section()]
