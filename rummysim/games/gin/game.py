"""`GAME` is gin rummy as the rest of the package sees it."""

import re

from rummysim.engine import seam, width
from rummysim.engine.cards import Card, as_cards, parse_card
from rummysim.engine.comparing import DISCARDS, DRAWS, laid_in, other_discard
from rummysim.engine.game_type import GameType, Histogram, Question, Ratio
from rummysim.engine.masks import DECK
from rummysim.engine.melds import points
from rummysim.engine.moves import BEST, KNOCK, PASS, Move, is_knock
from rummysim.engine.solver import left_after_laying
from rummysim.engine.state import DISCARDING, DRAWING, FORCED, KNOCKING, KNOCKING_BIG, OVER, SHOWING, Hand
from rummysim.engine.steps import allowed_discards
from rummysim.games.gin import counters, hand_loop, learning, outcomes, positions, showdown, state_machine
from rummysim.games.gin.deadwood import is_big_gin, knocking_cards
from rummysim.games.gin.faults import FAULTS
from rummysim.games.gin.rules import GinRules, own_rules
from rummysim.games.gin.state import gin_of

_KNOCK = Question("knock", bool, "True or False")


def _deadwood(hand: Hand, cards: int) -> int:
    return points(hand.rules, left_after_laying(hand, cards))


def _knocks(hand: Hand) -> int:
    return knocking_cards(hand, hand.now.hands[hand.seat], allowed_discards(hand))


def _best_discard(hand: Hand) -> int:
    cards = (card._mask for card in as_cards(allowed_discards(hand)))
    return min(cards, key=lambda card: _deadwood(hand, hand.now.hands[hand.seat] ^ card), default=0)


class _GinRummy(GameType):
    rules, engine, bundled_prefix, environment = GinRules, "gin", "gin_", "gin_rummy"
    functions = seam.bindings(
        state_machine, showdown, hand_loop, counters, learning, positions, outcomes, may_be_wide=width.never
    )
    faults, has_showdown, balance_turns = FAULTS, True, 28_000_000
    questions = {
        DRAWING: Question("draw", Move, "STOCK or PILE"),
        DISCARDING: Question("discard", Card, "one Card"),
        KNOCKING: _KNOCK,
        KNOCKING_BIG: _KNOCK,
        SHOWING: Question("show", Move, "BEST, NOTHING, best_of(...), meld(...) or layoff(...)"),
    }
    forced_move = staticmethod(hand_loop.forced_move)
    sample_rules = (
        GinRules(max_hands=4),
        GinRules(max_hands=2, oklahoma=True, ace="around", last_knock=True, rediscard=True),
        GinRules(max_hands=2, hand_size=7, big_gin_bonus=31, knock_limit=3, last_knock=True),
        GinRules(max_hands=4),
    )
    awkward_rules = {"hand_size": 8, "ace": "around", "knock_limit": 0, "big_gin_bonus": 31, "last_knock": True}

    habits = tuple(field[0] for field in counters.OwnHabits._fields_)
    listed_habits = ("knocks", "gins", "undercuts", "knocks_undercut")
    averages = (
        {
            "hand_win_rate": Ratio("hands_won", "hands", "hands won", True),
            "points_per_win": Ratio("points_won", "hands_won", "points a win"),
            "knock_rate": Ratio("knocks", "hands", "knocks", True),
            "gin_rate": Ratio("gins", "hands", "gins", True),
            "undercut_rate": Ratio("undercuts", "hands", "undercuts", True),
            "take_rate": Ratio("discards_taken", "turns", "takes discard", True),
        },
        {
            "knock_turn": Ratio("knock_turns", "knocks", "knocks on turn"),
            "deadwood_per_knock": Ratio("knock_deadwood", "knocks", "with deadwood"),
            "knocks_undercut_rate": Ratio("knocks_undercut", "knocks", "and is undercut", True),
            "deadwood_per_defence": Ratio("defence_deadwood", "defences", "deadwood as defender"),
        },
    )
    habits_key = (
        "Knocks, gins and undercuts are shares of all hands, and gins are among the knocks. "
        "Deadwood is the points left outside melds, for the defender after laying off."
    )
    histogram = Histogram("knock_turn", "own turn of the knock", "When each knocks, in the hands where it does.")
    game_counts = ("gins", "undercuts")
    measures = {
        "gin_rate": Ratio("gins", "hands", "gins", True, "of all hands"),
        "undercut_rate": Ratio("undercuts", "hands", "undercuts", True, "of all hands"),
        "stalemate_rate": Ratio("stalemates", "hands", "void hands", True, "of all hands"),
    }
    ending = {
        "knocker": int,
        "gin": bool,
        "undercut": bool,
        "stalemate": bool,
        **dict.fromkeys(("knock_limit", "knocker_deadwood", "defender_deadwood"), int),
    }
    differences = DRAWS | DISCARDS | {"knocked sooner": "knock", "played on": "knock", "showed other cards": "show"}

    actions, planes, numbers = learning.ACTIONS, learning.PLANES, learning.NUMBERS
    not_learned = ("show", "forced")

    move_hint = "draw stock, draw discard, pass, discard Kd, knock Kd, meld 3s 4s 5s or layoff 6s 0"
    in_titles = ", at gin rummy"
    dealing = "after a void hand the dealer deals again, and after any other next_dealer decides"
    stalemates = "Void hands make up"
    primer = (
        "Draw a card and discard one. A meld is three or more cards of one rank, or of one suit in a row, and your "
        "other cards are deadwood. With little deadwood you may knock, and the lower deadwood scores the difference. "
        "With none you have gin."
    )
    play_help = """\
  s, stock        draw from the stock          t, take      take the top discard
  Kd              discard                      k, knock Kd  knock with your best card, or that one
  b, best         show your best, and pass     p, pass      leave the upcard, or end your showing
  3s 4s 5s        show a meld                  lay 6s [N]   lay a card off, on meld N
  h, hint         ask a bot                    q, quit      leave the game"""

    def own_move(self, words: list[str]) -> int | None:
        match words:
            case ["pass"]:
                return PASS
            case ["knock", *cards] if len(cards) < 2:
                return KNOCK | sum(map(parse_card, cards))
        return None

    def typed_move(self, text: str, hand: Hand) -> int | None:
        if text in ("k", "knock", "gin"):
            return KNOCK if is_big_gin(hand, hand.now.hands[hand.seat]) else KNOCK | _best_discard(hand)
        if found := re.fullmatch(r"(?:k|knock|gin) (\S+)", text):
            return KNOCK | parse_card(found[1])
        if text in ("b", "best", "lay", "all", "meld", "show"):
            return BEST._code
        return PASS if text in ("p", "pass") else None

    def task(self, hand: Hand) -> str:
        if gin_of(hand).knocked:
            return "show its melds and pass" if gin_of(hand).knocked == hand.seat + 1 else "meld, lay off and pass"
        if hand.phase in (DRAWING, FORCED):
            return "take the discard or pass" if gin_of(hand).stock_closed else "draw"
        return {KNOCKING: "knock or play on"}.get(
            hand.phase, "knock" if gin_of(hand).must_knock else "discard or knock"
        )

    def prompt(self, hand: Hand) -> str:
        if gin_of(hand).knocked:
            return "Show: (b)est, a meld, a lay-off or (p)ass? "
        if gin_of(hand).stock_closed:
            return f"(t)ake it{' and knock' * gin_of(hand).must_knock}, or (p)ass? "
        if hand.phase == DRAWING:
            return "Draw: (s)tock or (t)ake? "
        return "Knock: " if gin_of(hand).must_knock else "Discard, or (k)nock: " if _knocks(hand) else "Discard: "

    def remarks(self, hand: Hand) -> list[tuple[str, str]]:
        held, limit = hand.now.hands[hand.seat], f"a knock needs {gin_of(hand).knock_limit} or less"
        if hand.phase == OVER:
            return []
        if gin_of(hand).knocked:
            return [("deadwood", f"{_deadwood(hand, held)} after the best showing")]
        if hand.phase in (DISCARDING, KNOCKING_BIG):
            return [("deadwood", f"{_deadwood(hand, held ^ _best_discard(hand))} after the best discard; {limit}")]
        return [("deadwood", f"{_deadwood(hand, held)}; {limit}")]

    def about_upcard(self, hand: Hand) -> str:
        limit = gin_of(hand).knock_limit
        return f", so the knock limit is {limit}{'' if limit else ': only gin will do'}" * bool(
            own_rules(hand).oklahoma
        )

    def scored_by_cards(self, hand: Hand) -> bool:
        return bool(gin_of(hand).knocked)

    def compare(self, hand: Hand, played: list[int], instead: list[int]) -> tuple[list[str], str | None]:
        shown = "showed other cards" if laid_in(played) != laid_in(instead) else None
        if hand.phase in (SHOWING, FORCED):
            return (["show"], shown) if hand.phase == SHOWING else ([], None)
        knocked, would_knock = is_knock(played[0]), is_knock(instead[0])
        both_have_cards = played[0] & DECK and instead[0] & DECK
        faced = ["discard"] + ["knock"] * bool(knocked or would_knock or _knocks(hand) & played[0])
        if knocked != would_knock or not (both_have_cards or played[0] == instead[0]):
            return faced, "played on" if would_knock and not (knocked and instead[0] & DECK) else "knocked sooner"
        if kind := other_discard(played[0], instead[0]):
            return faced, kind
        return faced + ["show"] * knocked, shown


GAME = _GinRummy()
