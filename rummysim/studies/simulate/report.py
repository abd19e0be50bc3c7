"""The report of `simulate` says who wins at one table, and why."""

import numpy as np

from rummysim.report import gameplay, habits, who_wins
from rummysim.report.document import Section
from rummysim.report.one_run import Report
from rummysim.runs.results.run import Run
from rummysim.stats.intervals import Estimate, games_to_settle


def _settling(run: Run, estimate: Estimate, level: float) -> list[str]:
    games = run.contents.games
    needed = games_to_settle(estimate, level, games, run.distinct_boards([0]))
    if needed is None:
        return ["Only more games could show a difference."]
    return [f"If the lead is real, about {max(needed, 2 * games):,} games would settle it."]


class MatchReport(Report[Run]):
    def verdict(self) -> list[str]:
        run, figure, basis = self.run, self.run.judged, self.words.basis
        players, identities = run.plan.seats, [strategy.identity for strategy in run.plan.strategies]
        par = who_wins.par_of(run, players)
        if who_wins.are_identical(run, range(players)):
            return [f"These strategies are identical, so any difference from par, {par}{basis}, is luck."]
        first, *rest = sorted(range(players), key=lambda entrant: -figure.of(entrant).value)
        second = next((entrant for entrant in rest if identities[entrant] != identities[first]), rest[0])
        leader, rival, result = run.labels[first], run.labels[second], figure.of(first)
        does = f"{self.words.does(result)}, where par is {par}.{who_wins.wins_beside(run, first)}"
        if players == 2:
            if result.above(figure.par_at(2)):
                return [f"{leader} beats {rival}{basis}: it {does}"]
            return [f"Too close to call{basis}: {leader} {does}", *_settling(run, result, figure.par_at(2))]
        boards = np.full((players, players), run.distinct_boards([0]))
        if figure.pairs([0], range(players), boards, np.zeros(players)).beats[first, second]:
            twins = identities.count(identities[first]) > 1
            return [f"{leader} is the strongest{basis} at this table{', with its copies' * twins}: it {does}"]
        return [
            f"Too close to call{basis} between {leader} and {rival}. {leader} {does}",
            *_settling(run, figure.lead(first, second), 0),
        ]

    def sections(self) -> list[Section]:
        run = self.run
        return [who_wins.section(run), habits.section(run, self.contenders(), self.leaders()), gameplay.section(run)]
