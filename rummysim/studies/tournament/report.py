"""The report of `tournament` shows standings, ratings, pairs and cycles."""

import numpy as np

from rummysim.common.text import counted, listed
from rummysim.report import gameplay, habits, surprises
from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import PERCENT, PLAIN, par_text
from rummysim.report.one_run import Report
from rummysim.report.win_rates import TITLE, rates_grid
from rummysim.stats.intervals import Estimate
from rummysim.studies.tournament.results import Tournament

_MOST_PAIRS_LISTED, _MOST_IN_MIXTURE = 45, 7
_RATINGS = "Ratings with 95% intervals. An arrow marks an interval with an open end."
_HEAD_TO_HEAD = "The row's share of the games that either won. Brackets or a dot mark a result inside the noise."


def _anchor_of(run: Tournament) -> str:
    return "the median entrant" if run.anchor is None else run.label_at(run.anchor)


def _ring_text(ring: list[str]) -> str:
    return " beats ".join([*ring, ring[0]])


def _standings(run: Tournament) -> Grid:
    rows = []
    for place in run.ranking:
        elo, rate = run.ratings.elo[place], run.win_rate(run.rated[place])
        best, worst = run.ratings.best_rank[place], run.ratings.worst_rank[place]
        zero = "anchor" if place == run.anchor else "median" if elo.low == elo.high == 0 else ""
        interval = zero or PLAIN.interval(elo)
        ranks = str(best) if best == worst else f"{best}-{worst}"
        rows.append(
            [str(run.ranks[place]), run.label_at(place), PLAIN.value(elo), interval, ranks, PERCENT.value(rate)]
        )
    return Grid(["rank", "strategy", "Elo", "95% interval", "rank range", "win rate"], rows, words=(1,))


def _about_rates(run: Tournament) -> list[str]:
    lines = [f"The rating of {_anchor_of(run)} is set to 0. Par is {par_text(run.plan.seats)}."]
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
    share = run.head_to_head.share[order][low, high]
    return [f"{winner} ranks below {loser}, but beats it: it wins {share:.0%} of the games that either of them won."]


def _structure(run: Tournament) -> list[str]:
    lines = [f"A significant cycle: {_ring_text(ring)}." for ring in run.cycles[:5]]
    lines = lines or ["There is no significant cycle in who beats whom."]
    missed = run.pairs[run.pairs["mispredicted"]]
    if len(missed):
        pair = missed.loc[(missed["share"] - missed["predicted"]).abs().idxmax()]
        lines.append(
            f"The ratings mispredict {counted(len(missed), 'pair')}, most of all {pair['strategy']} against "
            f"{pair['opponent']}: it wins {pair['share']:.0%} where they predict {pair['predicted']:.0%}."
        )
    if run.nash and not run.settings.gauntlet:
        heavy = [
            f"{label} {weight:.0%}" for label, weight in list(run.nash.items())[:_MOST_IN_MIXTURE] if weight > 0.005
        ]
        rest = len(run.nash) - len(heavy)
        mixture = listed(heavy + [f"{counted(rest, 'other')} with less"] * bool(rest), _MOST_IN_MIXTURE + 1)
        lines.append(f"The Nash mixture, which no entrant beats at these win rates, is {mixture}.")
    return lines


def _pairs(run: Tournament) -> list[Block]:
    pairs = run.pairs
    note = (
        f"{pairs['significant'].sum()} of {counted(len(pairs), 'pair')} differ significantly, after Holm's correction."
    )
    if len(pairs) > _MOST_PAIRS_LISTED:
        ranks = {run.label_at(place): rank for rank, place in enumerate(run.ranking)}
        pairs = pairs[pairs["opponent"].map(ranks) - pairs["strategy"].map(ranks) == 1]
        note += " The table shows neighbours in the ranking."
    rows = []
    for pair in pairs.itertuples():
        share = Estimate(pair.share, pair.ci_low, pair.ci_high)
        finding = "clear" if pair.significant else "within the noise"
        rows.append([pair.strategy, pair.opponent, PERCENT.value(share), PERCENT.interval(share), finding])
    return [
        Paragraph(note),
        Grid(["strategy", "against", "share of their wins", "95% interval", "result"], rows, (0, 1, 4)),
    ]


def _ratings_section(run: Tournament) -> Section:
    if not run.rated:
        return Section(TITLE, [rates_grid(run, range(len(run.labels)))], brief=1)
    labels, order = list(map(run.label_at, run.ranking)), np.ix_(run.ranking, run.ranking)
    known, axis = run.head_to_head, f"Elo over {_anchor_of(run)}"
    ratings = {"labels": labels, "estimates": [run.ratings.elo[p] for p in run.ranking], "axis": axis, "line": 0}
    shares = np.where(known.games > 0, known.share, np.nan)[order]
    heat = {"labels": labels, "shares": shares, "clear": (known.beats | known.beats.T)[order]}
    heat_text = f"A heat map of every pair's result among {len(labels)} entrants, with {labels[0]} in the top row."
    blocks: list[Block] = [
        _standings(run),
        Paragraph(" ".join(_about_rates(run))),
        Picture("ratings", _RATINGS, f"Ratings from the highest: {listed(labels)}.", "intervals", lambda: ratings),
        Picture("head-to-head", _HEAD_TO_HEAD, heat_text, "head_to_head", lambda: heat),
    ]
    return Section(TITLE, blocks, brief=2)


class TournamentReport(Report[Tournament]):
    method = (
        "Ratings fit Luce's choice model (Bradley–Terry for two players) with a weak prior. Their intervals "
        "come from the spread between groups of boards. Pairs are tested at 5%, with Holm's correction."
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
        return upset + surprises.of_copies(self.run, self.contenders()) + super().surprises()

    def what_was_played(self) -> str:
        played = super().what_was_played()
        return f"{played} Every table has {self.run.settings.gauntlet}." if self.run.settings.gauntlet else played

    def comparable(self) -> dict[str, int]:
        return {self.run.labels[entrant]: entrant for entrant in self.run.rated}

    def findings(self) -> list[str]:
        return self.verdict()  # It still holds, since the tables of disqualified entrants are left out.

    def other_files(self) -> list[str]:
        return [f"The standings are in {self.run.standings_path}"]

    def verdict(self) -> list[str]:
        run = self.run
        if not run.rated:
            return ["No table without a disqualified entrant was played, so there is no ranking."]
        first = run.ranking[0]
        rivals = [run.label_at(place) for place in run.ranking[1:] if run.ratings.best_rank[place] == 1]
        rate = PERCENT.value(run.win_rate(run.rated[first]))
        winner, second = run.label_at(first), run.label_at(run.ranking[1])
        field = (
            f"{len(run.rated)}"
            if len(run.rated) == len(run.settings.entrants)
            else f"the {len(run.rated)} that are rated"
        )
        lines = [
            f"Too close to call between {winner} and {rivals[0]}, at the top of {field}. {winner} wins"
            if rivals
            else f"{winner} comes first of {field}, ahead of {second}. It wins"
        ]
        lines[0] += f" {rate} of its games, where par is {par_text(run.plan.seats)}."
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
