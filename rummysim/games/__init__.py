"""Each folder of this package is one game, and this module is the only place that lists the games."""

from rummysim.engine.game_type import GameType
from rummysim.games.basic import game as basic
from rummysim.games.basic.view import BasicEnd, BasicView
from rummysim.games.gin import game as gin
from rummysim.games.gin.view import GinEnd, GinView, GinWorld

GAMES: dict[str, GameType] = {game.name: game for game in (basic.GAME, gin.GAME)}
FIRST_GAME = basic.GAME.name  # This game is played where no game is named.


# A bot may play several games, so it can read every game's own names in all of them.
class OwnViews(BasicView, GinView, compiled=False):
    __slots__ = ()


class OwnEnds(BasicEnd, GinEnd, compiled=False):
    __slots__ = ()


class OwnWorlds(GinWorld, compiled=False):
    __slots__ = ()


def game_type(name: str = FIRST_GAME) -> GameType:
    return GAMES[name]
