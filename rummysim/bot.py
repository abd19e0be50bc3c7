"""`rummysim.bot` is the bot API: everything that a bot imports. See docs/bot-api.md."""

from rummysim.bot_api.endings import GameEnd, HandEnd
from rummysim.bot_api.policy_tools import action_mask, move_of, observe
from rummysim.bot_api.toolkit import (
    can_go_out,
    deadwood,
    fits,
    is_meld,
    layable,
    loose,
    melded,
    melds_in,
    neighbours,
    outs,
    pick,
    points,
    same_rank,
)
from rummysim.bot_api.view import View
from rummysim.bot_api.worlds import World, imagine
from rummysim.bots.parameters import param
from rummysim.engine.cards import (
    ACE,
    ALL_CARDS,
    CLUBS,
    DIAMONDS,
    HEARTS,
    JACK,
    KING,
    QUEEN,
    SPADES,
    Card,
    Cards,
    card_of,
)
from rummysim.engine.moves import BEST, GO_OUT, NOTHING, PILE, STOCK, Move, best_of, layoff, meld

__all__ = [
    "ACE", "ALL_CARDS", "BEST", "CLUBS", "DIAMONDS", "GO_OUT", "HEARTS", "JACK", "KING", "NOTHING", "PILE",
    "QUEEN", "SPADES", "STOCK", "Card", "Cards", "GameEnd", "HandEnd", "Move", "View", "World", "action_mask",
    "best_of", "can_go_out", "card_of", "deadwood", "fits", "imagine", "is_meld", "layable", "layoff", "loose", "meld",
    "melded", "melds_in", "move_of", "neighbours", "observe", "outs", "param", "pick", "points", "same_rank",
]  # fmt: skip
