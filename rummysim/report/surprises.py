"""A surprise is an unexpected fact about a run's games that a reader should know before trusting the verdict."""

from collections.abc import Sequence

from rummysim.games.presets import rules_for
from rummysim.report.number_format import par_text
from rummysim.runs.results.run import Run

_FEWEST_GAMES = 50
_ONE_HAND, _STALEMATES, _CUT_SHORT, _FIRST_MOVER = 0.2, 0.1, 0.01, 0.05
_LOW_TARGET = 25  # With a lower target, games of one hand are intended.


def of_the_game(run: Run, variant: int) -> dict[str, tuple[float, str]]:
    """Returns a variant's surprises by kind, each as its size and a sentence without a full stop."""
    rules, lengths = run.plan.variants[variant], run.tallies.histogram("game_hands", scope=variant)
    if (games := lengths.sum()) < _FEWEST_GAMES:
        return {}
    found, players = {}, run.players_under(variant)
    single = lengths[1:2].sum() / games
    if single >= _ONE_HAND and rules.most_hands > 1 and rules.target >= _LOW_TARGET and not rules.zero_sum:
        found["one hand"] = single, f"{single:.0%} of games end after one hand, so a single deal often decides"
    if (
        rules.most_hands == rules_for(rules.game).most_hands
        and (cut := lengths[rules.most_hands :].sum() / games) >= _CUT_SHORT
    ):
        found["cut short"] = cut, f"{cut:.0%} of games run into the limit of {rules.most_hands:,} hands"
    if (stalemates := run.measure("stalemate_rate", variant)).value >= _STALEMATES:
        found["stalemates"] = stalemates.value, f"{run.plan.game.stalemates} {stalemates.value:.0%} of hands"
    first = run.measure("first_mover_game_rate", variant)
    is_low = first.below(1 / players - _FIRST_MOVER) and not run.tallies.total(
        "forfeits"
    )  # Nobody wins if all forfeit.
    if first.above(1 / players + _FIRST_MOVER) or is_low:
        words = f"The player who moves first wins {first.value:.0%} of games, where par is {par_text(players)}"
        found["first mover"] = abs(first.value - 1 / players), words
    return found


def of_variants(run: Run, names: Sequence[str]) -> list[str]:
    """Returns a sentence for each kind of surprise, from the variant where it is largest. `names` name variants."""
    most: dict[str, tuple[float, str]] = {}
    for variant, name in enumerate(names):
        for kind, (size, words) in of_the_game(run, variant).items():
            if size > most.get(kind, (0, ""))[0]:
                most[kind] = size, f"With {name}: {words[0].lower()}{words[1:]}." if name else f"{words}."
    return [sentence for _, sentence in most.values()]


def of_the_winner(run: Run, first: int, second: int) -> list[str]:
    best, other = run.row_of(first), run.row_of(second)
    if best["ci_high"] < other["ci_low"]:
        return [
            f"{run.labels[first]} is ahead of {run.labels[second]} though it wins fewer games: "
            f"{best['win_rate']:.1%} against {other['win_rate']:.1%}."
        ]
    clear = best["ci_low"] > other["ci_high"] and not best["forfeits"] + other["forfeits"]
    if not (clear and 1.03 * best["hand_win_rate"] < other["hand_win_rate"]):
        return []
    return [
        f"{run.labels[first]} wins more games than {run.labels[second]} though it wins fewer hands: "
        f"{best['hand_win_rate']:.0%} against {other['hand_win_rate']:.0%}."
    ]
