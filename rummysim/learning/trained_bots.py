"""A trained bot is the champion's files with other weights."""

from rummysim.bots.sources.source import Source
from rummysim.common.errors import InputError
from rummysim.games import GAMES, game_type
from rummysim.learning.weights import Weights, pack_weights, unpack_weights
from rummysim.runs.naming import StrategySpec, for_game, name_strategy

CHAMPION = "champion"


def _weights_name(game: str) -> str:
    return f"{game_type(game).bundled_prefix}{CHAMPION}.npz"


def is_trained(source: Source, game: str) -> bool:
    return _weights_name(game) in source.files


def weights_in(source: Source, label: str, game: str) -> Weights:
    if other := next((name for name in GAMES if name != game and is_trained(source, name)), None):
        raise InputError(f"{label} was trained for {GAMES[other].title}, and this is {GAMES[game].title}.")
    if not is_trained(source, game):
        if "_judge.py" in source.files:
            raise InputError(f"{label} has lost its weights. Put its .npz file back in {source.origin}.")
        raise InputError(f"{label} is not a trained bot. Give {CHAMPION}, or a file that `rummysim train` wrote.")
    try:
        return unpack_weights(source.files[_weights_name(game)])
    except ValueError as error:
        raise InputError(f"{label} cannot be used: {error}.") from None


def weights_of(spec: StrategySpec, game: str) -> Weights:
    return weights_in(for_game(spec, game).source, spec.label, game)


def champion_with(weights: Weights, game: str) -> tuple[str, dict[str, bytes]]:
    """Returns the main file's name and all the files of the champion, with `weights` in place of its own."""
    source = for_game(name_strategy(CHAMPION), game).source
    return source.main, source.files | {_weights_name(game): pack_weights(weights)}
