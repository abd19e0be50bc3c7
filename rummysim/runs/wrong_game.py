"""This module refuses a strategy that does not play the chosen game."""

from collections.abc import Sequence

from rummysim.common.errors import InputError
from rummysim.common.text import listed
from rummysim.games import GAMES
from rummysim.runs.naming import StrategySpec, bundled_names


class WrongGameError(InputError):
    def __init__(self, label: str, reason: str) -> None:
        super().__init__(label, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]} {self.reason}."


def check_game(spec: StrategySpec, declared: Sequence[str], game: str) -> None:
    """Raises WrongGameError unless the strategy plays `game`. `declared` lists the games that its code plays."""
    own = [name for name in declared if name in spec.games] or list(spec.games or declared)
    if game in declared and game in spec.games:
        return
    if game not in spec.games and (game in declared or spec.bundled):
        cure = f'let its strategy file have games = ["{game}"], if its parameters suit that'
    elif spec.source.is_bundled or game not in spec.games:
        cure = f"choose from {listed(bundled_names(game))}"
    else:
        cure = f'write GAMES = ["{game}"] beside its functions, if it knows that game'
    plays = listed([GAMES[name].title for name in own])
    raise WrongGameError(
        spec.label,
        f"plays {plays}, and not {GAMES[game].title}. Use --rules {GAMES[own[0]].rules.usual_preset()}, or {cure}",
    )
