"""`GAME` is Indian rummy as the rest of the package sees it."""

import re

from rummysim.common.text import counted
from rummysim.engine import seam, width
from rummysim.engine.cards import CARD_NAMES, RANKS, Card, parse_card
from rummysim.engine.comparing import DISCARDS, DRAWS, other_discard
from rummysim.engine.game_type import GameType, Histogram, Question, Ratio
from rummysim.engine.moves import DECLARE, DROP, Move, is_declaration
from rummysim.engine.multisets import cards_listed, minus
from rummysim.engine.rules import Rules
from rummysim.engine.state import DISCARDING, DRAWING, DROPPING, OVER, STOCK_ONLY, Hand
from rummysim.engine.steps import allowed_discards
from rummysim.games.indian import counters, hand_loop, learning, outcomes, positions, solver, state_machine
from rummysim.games.indian.rules import HAND_SIZE, IndianRules
from rummysim.games.indian.state import FAULTS, indian_of

_RANK_NAMES = (
    "aces", "twos", "threes", "fours", "fives", "sixes", "sevens",
    "eights", "nines", "tens", "jacks", "queens", "kings",
)  # fmt: skip


def _held(hand: Hand, seat: int) -> tuple[int, int]:
    return hand.now.hands[seat], hand.now.more.hands[seat]


def _best_discard(hand: Hand) -> int:
    return solver.card_to_discard(hand, *_held(hand, hand.seat), allowed_discards(hand))


def _wild_in_words(hand: Hand) -> str:
    rank = (hand.now.wild & (1 << len(RANKS)) - 1).bit_length() - 1
    return f"{CARD_NAMES[hand.now.cut]}, so {_RANK_NAMES[rank]} are wild"


class _IndianRummy(GameType):
    rules, engine, is_wide, environment = IndianRules, "indian", True, "indian_rummy"
    bundled_prefix = learner_prefix = "indian_"
    functions = seam.bindings(
        state_machine, hand_loop, counters, learning, solver, positions, outcomes, may_be_wide=width.always
    )
    faults, cards_cut, has_table, has_showdown = FAULTS, 1, False, False
    balance_turns = 1_600_000
    questions = {
        DROPPING: Question("drop", bool, "True or False"),
        DRAWING: Question("draw", Move, "STOCK or PILE"),
        DISCARDING: Question("discard", Card, "one Card"),
    }
    forced_move = staticmethod(hand_loop.forced_move)
    sample_rules = (
        IndianRules(max_hands=2),
        IndianRules(match="points", take_jokers=True, rediscard=True, jokers=4),
        IndianRules(match="deals", max_hands=2, decks=1, jokers=0, lone_pure_exempt=False),
        IndianRules(max_hands=2, target=50),
    )
    awkward_rules = {"jokers": 4, "take_jokers": True, "lone_pure_exempt": False, "target": 30}

    habits = tuple(field[0] for field in counters.OwnHabits._fields_)
    listed_habits = ("declarations", "first_drops", "middle_drops")
    averages = (
        {
            "hand_win_rate": Ratio("hands_won", "hands", "hands won", True),
            "points_per_win": Ratio("points_won", "hands_won", "points a win"),
            "paid_per_hand": Ratio("points_conceded", "hands", "pays a hand"),
            "first_drop_rate": Ratio("first_drops", "hands", "drops at once", True),
            "middle_drop_rate": Ratio("middle_drops", "hands", "drops later", True),
            "take_rate": Ratio("discards_taken", "turns", "takes discard", True),
        },
        {
            "declaration_turn": Ratio("declaration_turns", "declarations", "declares on turn"),
            "caught_per_loss": Ratio("points_shown", "hands_shown", "caught with"),
            "full_count_rate": Ratio("full_counts", "hands_shown", "of which at the cap", True),
        },
    )
    habits_key = (
        "Points a win: what the others pay when it wins a hand. Caught with: what it pays when another player declares."
    )
    histogram = Histogram(
        "declaration_turn", "own turn of the declaration", "When each declares, in the hands where it does."
    )
    game_counts = ("declared_hands", "hands_with_drops")
    measures = {
        "declaration_rate": Ratio("declared_hands", "hands", "declarations", True, "of all hands"),
        "drop_rate": Ratio("hands_with_drops", "hands", "hands with a drop", True, "of all hands"),
        "stalemate_rate": Ratio("stalemates", "hands", "void hands", True, "of all hands"),
    }
    ending = {"declared": bool, "stalemate": bool, "dropped_seats": int, "wild_rank": int}
    differences = {"dropped": "drop", "played on": "drop"} | DRAWS | DISCARDS | {"did not declare": "discard"}

    actions, planes, numbers = learning.ACTIONS, learning.PLANES, learning.NUMBERS
    not_learned = ("forced",)

    move_hint = "draw stock, draw discard, drop, discard Kd or declare Kd"
    in_titles = ", at Indian rummy"
    dealing = "the deal passes to the next player who is still in"
    stalemates = "Void hands make up"
    primer = (
        "Draw a card and discard one, until all 13 are in sets and sequences, and then declare. You need two "
        "sequences, and one must be pure, with no joker. Cards of the wild rank are jokers too. The others pay for "
        "their cards outside groups, or for all without those sequences. In place of a draw you may drop."
    )
    play_help = """\
  s, stock        draw from the stock          t, take      take the top discard
  Kd              discard                      declare      show your hand, once it is valid
  drop            give up this hand            h, hint      ask a bot
  q, quit         leave the game"""

    def own_move(self, words: list[str]) -> int | None:
        match words:
            case ["drop"]:
                return DROP
            case ["declare", card]:
                return DECLARE | parse_card(card)
        return None

    def goal(self, rules: Rules) -> str:
        if rules.penalty_scoring:
            return super().goal(rules)
        deals = "one deal" if rules.most_hands == 1 else counted(rules.most_hands, "deal")
        return f"A game is {deals}, in which the winner scores what the others pay"

    def typed_move(self, text: str, hand: Hand) -> int | None:
        if found := re.fullmatch(r"(?:declare|show)(?: (\S+))?", text):
            return DECLARE | (parse_card(found[1]) if found[1] else _best_discard(hand))
        return DROP if text == "drop" else None

    def task(self, hand: Hand) -> str:
        if hand.phase <= DRAWING:
            return "draw" + " from the stock" * (hand.phase == STOCK_ONLY) + " or drop" * (hand.phase == DROPPING)
        return "discard" if hand.phase == DISCARDING else "declare"

    def prompt(self, hand: Hand) -> str:
        if hand.phase > DRAWING:
            return "Discard: " if hand.phase == DISCARDING else "You can win: declare, or discard? "
        drop = f", or drop for {state_machine.drop_cost(hand)}" * state_machine.may_drop(hand)
        return f"Draw: (s)tock{' or (t)ake' * state_machine.may_take(hand)}{drop}? "

    def remarks(self, hand: Hand) -> list[tuple[str, str]]:
        if hand.phase == OVER:
            return [("cut", _wild_in_words(hand))]
        held, has_drawn = _held(hand, hand.seat), hand.phase > DRAWING
        kept = minus(*held, _best_discard(hand), 0) if has_drawn and len(cards_listed(*held)) > HAND_SIZE else held
        points = min(solver.least_points(hand, *kept), hand.rules.cap)
        return [("cut", _wild_in_words(hand)), ("points", f"{points}{' after the best discard' * (kept != held)}")]

    def about_upcard(self, hand: Hand) -> str:
        return f". The cut is {_wild_in_words(hand)}"

    def scored_by_cards(self, hand: Hand) -> bool:
        return bool(indian_of(hand).declared)

    def compare(self, hand: Hand, played: list[int], instead: list[int]) -> tuple[list[str], str | None]:
        if is_declaration(instead[0]):
            return ["discard"], None if is_declaration(played[0]) else "did not declare"
        return ["discard"], other_discard(played[0], instead[0])


GAME = _IndianRummy()
