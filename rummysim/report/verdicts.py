"""What a run showed, in plain words."""

from collections.abc import Iterable

import numpy as np

from rummysim.report.number_format import CHANGE, PERCENT, PLAIN, POINTS, par_text
from rummysim.results.kinds.compare import Comparison
from rummysim.results.kinds.sweep import Sweep
from rummysim.results.kinds.tournament import Tournament
from rummysim.results.kinds.tune import Tuning
from rummysim.results.run import Run
from rummysim.stats.intervals import Estimate, games_to_settle, paired_difference
from rummysim.stats.pairs import compare_pairs
from rummysim.text import counted, listed
from rummysim.values import show


def _settling(estimate: Estimate, level: float, games: int) -> list[str]:
    needed = games_to_settle(estimate, level, games)
    if needed is None:
        return ["Only more games could show a difference."]
    return [f"If the lead is real, about {max(needed, 2 * games):,} games would settle it."]


def _identical(run: Run, entrants: Iterable[int]) -> bool:
    identities = {run.plan.strategies[entrant].identity for entrant in entrants}
    return len(identities) == 1 and not run.habits["forfeits"].any()


def of_match(run: Run) -> list[str]:
    players, identities = run.plan.seats, [strategy.identity for strategy in run.plan.strategies]
    if _identical(run, range(players)):
        return [f"These strategies are identical, so they score par, {par_text(players)}, by construction."]
    first, *rest = sorted(range(players), key=lambda entrant: -run.win_rate(entrant).value)
    second = next((entrant for entrant in rest if identities[entrant] != identities[first]), rest[0])
    leader, rival, rate = run.labels[first], run.labels[second], run.win_rate(first)
    wins = f"wins {PERCENT.in_words(rate, 'of games')}, where par is {par_text(players)}."
    if players == 2:
        if rate.above(0.5):
            return [f"{leader} beats {rival}: it {wins}"]
        return [f"Too close to call: {leader} {wins}", *_settling(rate, 0.5, run.contents.games)]
    boards = np.full((players, players), run.distinct_boards([0]))
    if compare_pairs(np.arange(players)[None], run.wins, boards, np.zeros(players)).beats[first, second]:
        twins = identities.count(identities[first]) > 1
        return [f"{leader} is the strongest at this table{', with its copies' * twins}: it {wins}"]
    lead = paired_difference(run.record_of(first), run.record_of(second))
    return [f"Too close to call between {leader} and {rival}. {leader} {wins}", *_settling(lead, 0, run.contents.games)]


def of_tournament(run: Tournament) -> list[str]:
    if not run.rated:
        return ["No table without a disqualified entrant was played, so there is no ranking."]
    first = run.ranking[0]
    rivals = [run.label_at(place) for place in run.ranking[1:] if run.ratings.best_rank[place] == 1]
    rating = PLAIN.in_words(run.ratings.elo[first], "Elo")
    if first == run.anchor:
        lines = [f"{run.label_at(first)} comes first of {len(run.rated)}."]
    else:
        lines = [f"{run.label_at(first)} comes first of {len(run.rated)}, at {rating} over {anchor_of(run)}."]
    lines.append(
        f"Its lead over {listed(rivals)} is within the noise."
        if rivals
        else "Its lead over every other entrant is clear."
    )
    if run.cycles:
        ring = run.cycles[0]
        lines.append(f"No ranking tells the whole story here: {' beats '.join([*ring, ring[0]])}.")
    return lines


def anchor_of(run: Tournament) -> str:
    return "the median entrant" if run.anchor is None else run.label_at(run.anchor)


def of_comparison(run: Comparison) -> list[str]:
    first, second, *third = run.labels
    low, high, games = show(run.test.elo0), show(run.test.elo1), counted(run.contents.games, "game")
    versus = f" against {third[0]}" if third else ""
    if run.test.elo0 >= 0:
        gained = f"{first} is better than {second}{versus}: its gain is above {low} Elo."
    else:
        gained = f"{first} is not worse than {second}{versus} by {show(-run.test.elo0)} Elo or more."
    if run.gain.below(0) if run.gain else run.win_rate(0).value < run.win_rate(1).value:
        rejected = f"{first} is worse than {second}{versus}: any gain is under {high} Elo."
    else:
        rejected = f"{first} is not shown to be better than {second}{versus}: any gain is under {high} Elo."
    finding = {
        "H1": gained,
        "H0": rejected,
        "no difference": f"No difference: {first} and {second} came out level on every board{versus}.",
        "undecided": f"Undecided: {games} do not tell whether {first} gains {low} or {high} Elo on {second}{versus}.",
    }[run.verdict]
    lines = [
        finding,
        f"The LLR is {run.llr:+.2f} after {games}; the test stops at {run.test.lower:+.2f} or {run.test.upper:+.2f}.",
    ]
    if run.gain and run.verdict != "no difference":
        bias = " The test stopped early, so this estimate is biased." * (run.verdict != "undecided")
        lines.append(f"The estimated gain is {CHANGE.in_words(run.gain, 'Elo')}.{bias}")
    return lines


def setting_text(values: dict[str, object]) -> str:
    return ", ".join(f"{key}={show(value)}" for key, value in values.items())


def of_sweep(run: Sweep) -> list[str]:
    points = [point for point, games in enumerate(run.game_sums["games"]) if games.any()]

    def extremes(name: str) -> tuple[int, int]:
        values = {point: run.figure(name, point).value for point in points}
        return min(points, key=values.__getitem__), max(points, key=values.__getitem__)

    def at(point: int) -> str:
        return f"at {setting_text(run.values[point])}"

    (worst, best), (short, long) = extremes("win_rate"), extremes("hands_per_game")
    rates = [PERCENT.both(run.figure("win_rate", point)) for point in (best, worst)]
    first = PERCENT.both(run.figure("win_rate", 0))
    if all(_identical(run, lineup) for lineup in run.lineups):
        lines = ["These strategies are identical, so they score par at every point, by construction."]
    elif run.differs("win_rate"):
        lines = [f"{run.labels[0]} wins most {at(best)}, {rates[0]}, and least {at(worst)}, {rates[1]}."]
    else:
        lines = [f"No point clearly changes how often {run.labels[0]} wins: {first} {at(0)}."]
    if run.differs("hands_per_game"):
        lengths = [PLAIN.value(run.figure("hands_per_game", point)) for point in (short, long)]
        lines.append(f"A game lasts from {lengths[0]} hands {at(short)} to {lengths[1]} {at(long)}.")
    for name, what in (("stalemate_rate", "Stalemates end"), ("first_mover_hand_rate", "The first mover wins")):
        if run.differs(name):
            least, most = (f"{PERCENT.value(run.figure(name, point))} of hands {at(point)}" for point in extremes(name))
            lines.append(f"{what} from {least} to {most}.")
    if "players" in run.values[0]:
        lines.append("Par falls as players are added, so hold each rate against its own par: 50%, 33.3% or 25%.")
    return lines


def of_tuning(run: Tuning) -> list[str]:
    label, league = run.manifest.settings["label"], listed(run.opponents)
    after = f"{PERCENT.in_words(run.after, 'of games')} against {league}, on boards that the search never saw"
    if run.target_rate is not None:
        miss = abs(run.after.value - run.target_rate)
        lines = [f"Calibrated for {run.target_rate:.1%}, {label} wins {after}."]
        if miss > 0.02 and run.after.differs_from(run.target_rate):
            lines.append("The target was missed. It may be out of reach of these parameters, or need more games.")
        return lines
    if run.gain.above(0):
        gain = f"Tuning gained {POINTS.in_words(run.gain, 'points of win rate')}."
    elif run.gain.below(0):
        gain = f"No gain: the parameters found do worse, by {POINTS.in_words(run.gain, 'points')}. Keep the old ones."
    else:
        gain = f"No gain: the change of {POINTS.in_words(run.gain, 'points')} is within the noise."
    return [gain, f"Tuned, {label} wins {after}. Before, it won {PERCENT.value(run.before)}."]


def caveats(run: Run) -> list[str]:
    lines = []
    if not run.complete:
        searching = isinstance(run, Tuning) and not run.plan.rounds
        progress = (
            "the search has not ended" if searching else f"{run.contents.games:,} of {run.plan.games:,} games are in"
        )
        lines.append(f"This run is not finished: {progress}.")
    if run.disqualified:
        lines.append(f"Disqualified: {listed(list(run.disqualified))}.")
    if forfeits := int(run.habits["forfeits"].sum()):
        lines.append(f"The results include {counted(forfeits, 'forfeit')}.")
    return lines
