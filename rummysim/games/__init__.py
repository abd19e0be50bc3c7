"""Each folder of this package is one game, and this module is the only place that lists the games."""

from rummysim.engine.game_type import GAME_TYPES, GameType
from rummysim.games.basic import game as basic
from rummysim.games.basic.view import BasicEnd, BasicView
from rummysim.games.gin import game as gin
from rummysim.games.gin.view import GinEnd, GinView, GinWorld
from rummysim.games.indian import game as indian
from rummysim.games.indian.toolkit import arrange, best_discard, distance, has_pure, improving, pure_outs
from rummysim.games.indian.view import IndianEnd, IndianView, IndianWorld

__all__ = ["arrange", "best_discard", "distance", "has_pure", "improving", "pure_outs"]
GAMES: dict[str, GameType] = {game.name: game for game in (basic.GAME, gin.GAME, indian.GAME)}
FIRST_GAME = basic.GAME.name  # This game is played where no game is named.


# A bot may play several games, so it can read every game's own names in all of them.
class OwnViews(BasicView, GinView, IndianView, compiled=False):
    __slots__ = ()


class OwnEnds(BasicEnd, GinEnd, IndianEnd, compiled=False):
    __slots__ = ()


class OwnWorlds(GinWorld, IndianWorld, compiled=False):
    __slots__ = ()


def game_type(name: str = FIRST_GAME) -> GameType:
    """Returns a game by its name, or a game's wide type by the name of its engine."""
    return next(game for game in GAME_TYPES.values() if game.engine == name)
