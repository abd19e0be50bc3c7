"""The report of `simulate` says who wins at one table, and why."""

import numpy as np

from rummysim.report import gameplay, habits
from rummysim.report.document import Section
from rummysim.report.number_format import PERCENT, par_text
from rummysim.report.one_run import Report
from rummysim.report.win_rates import are_identical, rates_section
from rummysim.runs.results.run import Run
from rummysim.stats.intervals import Estimate, games_to_settle
from rummysim.stats.pairs import compare_pairs


def _settling(run: Run, estimate: Estimate, level: float) -> list[str]:
    games = run.contents.games
    needed = games_to_settle(estimate, level, games, run.distinct_boards([0]))
    if needed is None:
        return ["Only more games could show a difference."]
    return [f"If the lead is real, about {max(needed, 2 * games):,} games would settle it."]


class MatchReport(Report[Run]):
    def verdict(self) -> list[str]:
        run = self.run
        players, identities = run.plan.seats, [strategy.identity for strategy in run.plan.strategies]
        if are_identical(run, range(players)):
            return [f"These strategies are identical, so any difference from par, {par_text(players)}, is luck."]
        first, *rest = sorted(range(players), key=lambda entrant: -run.win_rate(entrant).value)
        second = next((entrant for entrant in rest if identities[entrant] != identities[first]), rest[0])
        leader, rival, rate = run.labels[first], run.labels[second], run.win_rate(first)
        wins = f"wins {PERCENT.in_words(rate, 'of games')}, where par is {par_text(players)}."
        if players == 2:
            if rate.above(0.5):
                return [f"{leader} beats {rival}: it {wins}"]
            return [f"Too close to call: {leader} {wins}", *_settling(run, rate, 0.5)]
        boards = np.full((players, players), run.distinct_boards([0]))
        if compare_pairs(np.arange(players)[None], run.wins, boards, np.zeros(players)).beats[first, second]:
            twins = identities.count(identities[first]) > 1
            return [f"{leader} is the strongest at this table{', with its copies' * twins}: it {wins}"]
        lead = run.lead(first, second)
        return [
            f"Too close to call between {leader} and {rival}. {leader} {wins}",
            *_settling(run, lead, 0),
        ]

    def sections(self) -> list[Section]:
        run = self.run
        return [rates_section(run), habits.section(run, self.contenders(), self.leaders()), gameplay.section(run)]
