"""Who wins: rates, ratings, pairs and the sequential test."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rummysim.report.document import Block, Grid, Paragraph, Picture, Section
from rummysim.report.number_format import PERCENT, PLAIN, par_text
from rummysim.report.verdicts import anchor_of
from rummysim.results.kinds.compare import Comparison
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.run import Run
from rummysim.stats.intervals import Estimate
from rummysim.text import counted, listed

TITLE = "Who wins"
_MOST_PAIRS_LISTED = 45


def rates_grid(run: Run, entrants: Sequence[int]) -> Grid:
    rows = []
    for entrant in entrants:
        rate, games = run.win_rate(entrant), run.by_entrant["games"].iloc[entrant]
        par = par_text(run.players_with(entrant))
        rows.append([run.labels[entrant], PERCENT.value(rate), PERCENT.interval(rate), par, f"{games:,}"])
    return Grid(["strategy", "win rate", "95% interval", "par", "games"], rows)


def rates_picture(
    labels: list[str], rates: list[Estimate], par: float | None, colours: list[str] | None = None
) -> Picture:
    shown = listed([f"{label} {PERCENT.value(rate)}" for label, rate in zip(labels, rates, strict=True)])
    content = {"labels": labels, "estimates": rates, "axis": "games won", "share": True, "line": par, "owners": colours}
    caption = f"Win rates with 95% intervals.{' The dashed line is par.' * (par is not None)}"
    return Picture("win-rates", caption, f"Win rates: {shown}.", "intervals", lambda: content)


def _running_picture(run: Run) -> Picture:
    def content() -> dict[str, Any]:
        series = {}
        for table, planned in enumerate(run.plan.tables):
            for slot in range(1 if run.plan.seats == 2 else run.plan.seats):
                games, rate = run.running_rate(table, slot)
                series[run.labels[planned.entrants[slot]]] = (games, rate.mean, *rate.bounds())
        return {"series": series, "par": 1 / run.plan.seats}

    alt = f"The win rate of {run.labels[0]} settling at {PERCENT.value(run.win_rate(0))} as games accumulate."
    return Picture(
        "running-estimate", "The estimate and its 95% interval as games accumulate.", alt, "running", content
    )


def of_match(run: Run) -> Section:
    entrants = range(len(run.labels))
    picture = rates_picture(run.labels, list(map(run.win_rate, entrants)), 1 / run.plan.seats)
    return Section(TITLE, [rates_grid(run, entrants), picture, _running_picture(run)], brief=1)


def of_comparison(run: Comparison) -> Section:
    def content() -> dict[str, Any]:
        return {"games": run.trace["games"], "llr": run.trace["llr"], "test": run.test}

    caption = "The log-likelihood ratio (LLR) at each look. The test stops when it crosses a dashed line."
    trace = Picture("llr", caption, f"The LLR moving from 0 to {run.llr:+.2f}.", "likelihood", content)
    rates, *pictures = of_match(run).blocks
    return Section(TITLE, [rates, trace, *pictures], brief=1)


def _standings(run: Tournament) -> Grid:
    rows = []
    for rank, place in enumerate(run.ranking, 1):
        elo, rate = run.ratings.elo[place], run.win_rate(run.rated[place])
        best, worst = run.ratings.best_rank[place], run.ratings.worst_rank[place]
        interval = "anchor" if place == run.anchor else PLAIN.interval(elo)
        ranks = str(best) if best == worst else f"{best}-{worst}"
        rows.append([str(rank), run.label_at(place), PLAIN.value(elo), interval, ranks, PERCENT.value(rate)])
    return Grid(["rank", "strategy", "Elo", "95% interval", "rank range", "win rate"], rows, words=(1,))


def _structure(run: Tournament) -> list[str]:
    lines = [f"A significant cycle: {' beats '.join([*ring, ring[0]])}." for ring in run.cycles[:5]]
    lines = lines or ["There is no significant cycle in who beats whom."]
    surprises = run.pairs[run.pairs["mispredicted"]]
    if len(surprises):
        pair = surprises.loc[(surprises["share"] - surprises["predicted"]).abs().idxmax()]
        lines.append(
            f"The ratings mispredict {counted(len(surprises), 'pair')}, most of all {pair['strategy']} against "
            f"{pair['opponent']}: it wins {pair['share']:.0%} where they predict {pair['predicted']:.0%}."
        )
    if run.nash:
        mixture = listed([f"{label} {weight:.0%}" for label, weight in run.nash.items()], 8)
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


def of_tournament(run: Tournament) -> Section:
    if not run.rated:
        return Section(TITLE, [rates_grid(run, range(len(run.labels)))], brief=1)
    labels, order = list(map(run.label_at, run.ranking)), np.ix_(run.ranking, run.ranking)
    known, axis = run.head_to_head, f"Elo over {anchor_of(run)}"
    ratings = {"labels": labels, "estimates": [run.ratings.elo[p] for p in run.ranking], "axis": axis, "line": 0}
    shares = np.where(known.games > 0, known.share, np.nan)[order]
    heat = {"labels": labels, "shares": shares, "clear": (known.beats | known.beats.T)[order]}
    blocks: list[Block] = [
        _standings(run),
        Paragraph(" ".join([f"Par is {par_text(run.plan.seats)}.", *_structure(run)])),
        Picture(
            "ratings",
            "Ratings with 95% intervals. An arrow marks an interval with an open end.",
            f"Ratings from the highest: {listed(labels)}.",
            "intervals",
            lambda: ratings,
        ),
        Picture(
            "head-to-head",
            "The row's share of the games that either won. Brackets or a dot mark a result inside the noise.",
            f"A heat map of every pair's result among {len(labels)} entrants, with {labels[0]} in the top row.",
            "head_to_head",
            lambda: heat,
        ),
    ]
    return Section(TITLE, blocks + _pairs(run), brief=2)
