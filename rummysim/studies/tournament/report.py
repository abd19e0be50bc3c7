"""The report of `tournament` shows standings, ratings, pairs and cycles."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from rummysim.common.text import counted, listed
from rummysim.report import gameplay, habits, trouble, who_wins
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import CHANGE, PLAIN, Number, Unit, par_text
from rummysim.report.one_run import EntrantPage, Report
from rummysim.report.wording import wording_of
from rummysim.stats.intervals import Estimate
from rummysim.studies.tournament import twins_report
from rummysim.studies.tournament.results import Tournament

_MOST_PAIRS_LISTED, _MOST_IN_MIXTURE = 45, 7
_FAR = 0.75  # In widths of the range that holds the other ratings and their intervals.
_RATINGS = "Ratings with 95% intervals. An arrow marks an interval with an open end."


@dataclass(frozen=True)
class _Terms:
    """`_Terms` are the words for ratings and pairs under one objective."""

    rating: str
    unit: Unit
    axis: str
    cell: str  # What a cell of the heat map holds.
    column: str  # The same, as a heading.
    result: str  # A pair's result in a sentence, with the number to fill in.
    key: str
    method: str


_TERMS = {
    "wins": _Terms(
        rating="Elo",
        unit=PLAIN,
        axis="Elo",
        cell="share of the games that either won",
        column="share of their wins",
        result="wins {} of the games that either of them won",
        key="",
        method="Ratings fit Luce's choice model (Bradley–Terry for two players) with a weak prior.",
    ),
    "points": _Terms(
        rating="rating",
        unit=CHANGE,
        axis="points a game",
        cell="lead in points a game, at the tables that the two shared",
        column="lead in points a game",
        result="leads by {} points a game",
        key="A lead in rating is a lead in points a game at one table.",
        method="Ratings are a least-squares fit of the points.",
    ),
}


def _anchor_of(run: Tournament) -> str:
    return "the median entrant" if run.anchor is None else run.label_at(run.anchor)


def _ring_text(ring: list[str]) -> str:
    return " beats ".join([*ring, ring[0]])


def _standings(run: Tournament) -> Grid:
    rows, terms = [], _TERMS[run.objective]
    for place in run.ranking:
        rating, best, worst = run.ratings.estimates[place], run.ratings.best_rank[place], run.ratings.worst_rank[place]
        zero = "anchor" if place == run.anchor else "median" if rating.low == rating.high == 0 else ""
        row = [
            str(run.ranks[place]),
            run.label_at(place),
            terms.unit.value(rating),
            Number(zero, low=0, high=0) if zero else terms.unit.interval(rating),
        ]
        row.append(Number(str(best) if best == worst else f"{best}-{worst}", low=best, high=worst))
        rows.append(row + [wording_of(figure).unit.value(figure.of(run.rated[place])) for figure in run.shown])
    titles = [wording_of(figure).title for figure in run.shown]
    headers = ["rank", "strategy", terms.rating, "95% interval", "rank range", *titles]
    rated = set(map(run.label_at, run.ranking))
    unrated = (label for label in run.settings.entrants if label not in rated)
    status = {label: "disqualified" if label in run.disqualified else "not rated" for label in unrated}
    rows += [["", label, *[""] * (len(headers) - 2)] for label in status]
    if forfeits := trouble.forfeits_by_label(run):
        headers, rows = [*headers, "forfeits"], [[*row, f"{forfeits.get(row[1], 0):,}"] for row in rows]
    if status:
        headers, rows = [*headers, "status"], [[*row, status.get(row[1], "")] for row in rows]
    return Grid(headers, rows, [place for place, header in enumerate(headers) if header in ("strategy", "status")])


def _about_rates(run: Tournament) -> list[str]:
    lines = list(filter(None, [wording_of(run.judged).key, _TERMS[run.objective].key]))
    par = f"Par is {par_text(run.plan.seats)}{' of games' * bool(lines)}."
    lines.append(f"The rating of {_anchor_of(run)} is set to 0. {par}")
    if run.left_out:
        lines.append("Games with a disqualified entrant are left out.")
    if run.settings.gauntlet:
        lines.append(f"Every table has {run.settings.gauntlet}, so the others' win rates are against it.")
    return lines


def _upset(run: Tournament) -> list[str]:
    """Returns a sentence on the significant win over a higher-ranked entrant that spans the most ranks, if any."""
    order = np.ix_(run.ranking, run.ranking)
    upsets = np.argwhere(np.tril(run.head_to_head.beats[order]))
    if not len(upsets):
        return []
    low, high = max(upsets, key=lambda pair: pair[0] - pair[1])
    winner, loser = (run.label_at(run.ranking[rank]) for rank in (low, high))
    result = _TERMS[run.objective].result.format(
        wording_of(run.judged).rough(run.head_to_head.result[order][low, high])
    )
    return [f"{winner} ranks below {loser}, but beats it: it {result}."]


def _structure(run: Tournament) -> list[str]:
    lines = [f"A significant cycle: {_ring_text(ring)}." for ring in run.cycles[:5]]
    lines = lines or ["There is no significant cycle in who beats whom."]
    known, words = run.head_to_head, wording_of(run.judged)
    if missed := [pair for pair in run.met if known.mispredicted[pair]]:
        pair = max(missed, key=lambda pair: abs(known.result[pair] - known.predicted[pair]))
        lines.append(
            f"The ratings mispredict {counted(len(missed), 'pair')}, most of all {run.label_at(pair[0])} against "
            f"{run.label_at(pair[1])}: it {words.verb} {words.rough(known.result[pair])} where they predict "
            f"{words.rough(known.predicted[pair])}."
        )
    if run.nash and not run.settings.gauntlet:
        heavy = [
            f"{label} {weight:.0%}" for label, weight in list(run.nash.items())[:_MOST_IN_MIXTURE] if weight > 0.005
        ]
        rest = len(run.nash) - len(heavy)
        mixture = listed(heavy + [f"{counted(rest, 'other')} with less"] * bool(rest), _MOST_IN_MIXTURE + 1)
        lines.append(f"The Nash mixture, which no entrant beats{words.basis or ' at these win rates'}, is {mixture}.")
    return lines


def _pairs(run: Tournament) -> list[Block]:
    pairs, known, unit = run.met, run.head_to_head, wording_of(run.judged).unit
    clear = known.beats | known.beats.T
    differing = sum(clear[pair] for pair in pairs)
    note = f"{differing} of {counted(len(pairs), 'pair')} differ significantly, after Holm's correction."
    if len(pairs) > _MOST_PAIRS_LISTED:
        pairs = [pair for pair in itertools.pairwise(run.ranking) if known.games[pair]]
        note += " The table shows neighbours in the ranking."
    rows = []
    for pair in pairs:
        ends = (float(end[pair]) if math.isfinite(end[pair]) else None for end in (known.low, known.high))
        result = Estimate(float(known.result[pair]), *ends)
        finding = "clear" if clear[pair] else "within the noise"
        rows.append([*map(run.label_at, pair), unit.value(result), unit.interval(result), finding])
    headers = ["strategy", "against", _TERMS[run.objective].column, "95% interval", "result"]
    return [Paragraph(note), Grid(headers, rows, (0, 1, 4))]


def _far_out(estimates: list[Estimate]) -> list[int]:
    """Returns the places of the few highest and lowest ratings that would squeeze all the others in a chart."""
    count = len(estimates)
    for left_out in range(count // 4, 0, -1):
        for first in range(left_out + 1):
            kept = range(first, first + count - left_out)
            ends = [0, *(end for place in kept for end in vars(estimates[place]).values() if end is not None)]
            low, high = min(ends), max(ends)
            others, gap = [place for place in range(count) if place not in kept], _FAR * (high - low)
            if gap and not any(low - gap <= estimates[place].value <= high + gap for place in others):
                return others
    return []


def _ratings_section(run: Tournament) -> Section:
    if not run.rated:
        return who_wins.section_without_pictures(run, range(len(run.labels)))
    labels, order = list(map(run.label_at, run.ranking)), np.ix_(run.ranking, run.ranking)
    known, terms = run.head_to_head, _TERMS[run.objective]
    estimates, axis = [run.ratings.estimates[p] for p in run.ranking], f"{terms.axis} over {_anchor_of(run)}"
    off_scale = {place: terms.unit.value(estimates[place]) for place in _far_out(estimates)}
    ratings = {"labels": labels, "estimates": estimates, "axis": axis, "line": 0, "off_scale": off_scale}
    key = _RATINGS + " A rating far off the scale is written at its edge." * bool(off_scale)
    results, clear = np.where(known.games > 0, known.result, np.nan)[order], (known.beats | known.beats.T)[order]
    heat = {"labels": labels, "results": results, "clear": clear, "share": wording_of(run.judged).is_share}
    caption = f"The row's {terms.cell}. Brackets or a dot mark a result inside the noise."
    heat_text = f"A heat map of every pair's result among {len(labels)} entrants, with {labels[0]} in the top row."
    blocks: list[Block] = [
        _standings(run),
        Paragraph(" ".join(_about_rates(run))),
        Picture("ratings", key, f"Ratings from the highest: {listed(labels)}.", "intervals", lambda: ratings),
        Picture("head-to-head", caption, heat_text, "head_to_head", lambda: heat),
    ]
    return Section(who_wins.TITLE, blocks, brief=2)


class TournamentReport(Report[Tournament]):
    def method(self) -> str:
        return (
            f"{_TERMS[self.run.objective].method} Their intervals come from the spread between groups of boards. "
            "Pairs are tested at 5%, with Holm's correction."
        )

    def title(self) -> str:
        return f"A tournament of {len(self.run.settings.entrants)} at tables of {self.run.plan.seats}"

    def labels(self) -> list[str]:
        return list(map(self.run.label_at, self.run.ranking))

    def contenders(self) -> list[int]:
        run = self.run
        return [run.rated[place] for place in run.ranking] or list(range(len(run.labels)))

    def leaders(self) -> list[int]:
        return self.contenders()[:2] if self.run.rated else []

    def surprises(self) -> list[str]:
        upset = _upset(self.run) if self.run.rated else []
        return upset + twins_report.sentences(self.run) + super().surprises()

    def what_was_played(self) -> str:
        played = super().what_was_played()
        return f"{played} Every table has {self.run.settings.gauntlet}." if self.run.settings.gauntlet else played

    def comparable(self) -> dict[str, int]:
        return {self.run.labels[entrant]: entrant for entrant in self.run.rated}

    def findings(self) -> list[str]:
        return self.verdict()  # It still holds, since the tables of disqualified entrants are left out.

    def entrant_pages(self) -> dict[str, EntrantPage]:
        from rummysim.studies.tournament.entrant_pages import page_of  # The judge is slow to import.

        return {label: functools.partial(page_of, self.run, label) for label in self.run.settings.entrants}

    def other_files(self) -> list[str]:
        return [f"The standings are in {self.run.standings_path}"]

    def verdict(self) -> list[str]:
        run = self.run
        if not run.rated:
            return ["No table without a disqualified entrant was played, so there is no ranking."]
        first = run.ranking[0]
        rivals = [run.label_at(place) for place in run.ranking[1:] if run.ratings.best_rank[place] == 1]
        words, entrant = self.words, run.rated[first]
        winner, second = run.label_at(first), run.label_at(run.ranking[1])
        field = (
            f"{len(run.rated)}"
            if len(run.rated) == len(run.settings.entrants)
            else f"the {len(run.rated)} that are rated"
        )
        lines = [
            f"Too close to call{words.basis} between {winner} and {rivals[0]}, at the top of {field}. {winner}"
            if rivals
            else f"{winner} comes first of {field}{words.basis}, ahead of {second}. It"
        ]
        result = f"{words.unit.value(run.judged.of(entrant))} {words.noun.replace('of games', 'of its games')}"
        lines[0] += f" {words.verb} {result}, where par is {who_wins.par_of(run, run.plan.seats)}."
        lines[0] += who_wins.wins_beside(run, entrant)
        lead = (
            f"{listed(rivals)} is within the noise, when all comparisons are allowed for at once"
            if rivals
            else "every other entrant is clear"
        )
        lines.append(f"Its lead over {lead}.")
        if run.cycles:
            lines.append(f"No ranking tells the whole story here: {_ring_text(run.cycles[0])}.")
        if run.settings.anchor in run.disqualified:
            lines.append(f"{run.settings.anchor} has no rating, so it cannot be the anchor.")
        return lines

    def sections(self) -> list[Section]:
        run = self.run
        why = habits.section(run, self.contenders(), self.leaders(), 0)
        return [_ratings_section(run), why, gameplay.section(run, 0)]

    def details(self) -> list[Section]:
        run = self.run
        if not (run.contents.games and run.rated):
            return []
        return [Section("Pair by pair", [Paragraph(" ".join(_structure(run))), *_pairs(run)], brief=1)]
