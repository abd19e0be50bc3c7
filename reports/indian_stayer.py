"""The champion of Indian rummy, but it never drops a first hand."""

from rummysim.bot import View
from rummysim.bundled import indian_champion
from rummysim.bundled.indian_champion import Me, discard, draw

__all__ = ["Me", "discard", "draw", "drop"]
GAMES = ["indian"]


def drop(view: View, me: Me) -> bool:
    return view.draws > 0 and bool(indian_champion.drop(view, me))
