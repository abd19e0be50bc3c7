"""`GAME` is Basic Rummy as the rest of the package sees it."""

from collections.abc import Sequence
from typing import Any

from rummysim.engine import seam, width
from rummysim.engine.cards import Card
from rummysim.engine.comparing import DISCARDS, DRAWS, laid_in, other_discard
from rummysim.engine.game_type import GameType, Histogram, Question, Ratio
from rummysim.engine.kernels import Bindings, with_own_kernels
from rummysim.engine.moves import BEST, DISCARD, GO_OUT, Move, kind_of
from rummysim.engine.multisets import minus
from rummysim.engine.rules import Rules
from rummysim.engine.solver import goes_out, may_lay_off, may_meld
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, Hand
from rummysim.engine.steps import could_lay
from rummysim.games.basic import actions, counters, hand_loop, observations, outcomes, positions, state_machine
from rummysim.games.basic.rules import BasicRules, own_rules
from rummysim.games.basic.state import FAULTS
from rummysim.games.basic.wide import laying

_MODULES = state_machine, hand_loop, counters, actions, observations, positions, outcomes
_OTHERS: dict[str, Any] = {"choose": state_machine.apply, "may_meld": may_meld, "may_lay_off": may_lay_off}


class _BasicRummy(GameType):
    rules, engine, bundled_prefix, environment = BasicRules, "basic", "", "rummy"
    functions: Bindings = seam.bindings(*_MODULES, **_OTHERS, may_be_wide=width.never)
    faults, has_showdown, balance_turns = FAULTS, False, 50_000_000
    questions = {
        DRAWING: Question("draw", Move, "STOCK or PILE"),
        LAYING: Question("lay", Move, "BEST, NOTHING, GO_OUT, best_of(...), meld(...) or layoff(...)"),
        DISCARDING: Question("discard", Card, "one Card"),
    }
    sample_rules: Sequence[Rules] = (
        BasicRules(max_hands=4),
        BasicRules(max_hands=2, ace="around", must_discard=True, restock="turn_over"),
        BasicRules(max_hands=2, hand_size=5, one_meld_per_turn=True, layoff_needs_meld=True),
        BasicRules(max_hands=4),
    )
    awkward_rules = {
        "hand_size": 4,
        "ace": "around",
        "one_meld_per_turn": True,
        "layoff_needs_meld": True,
        "must_discard": True,
    }

    habits = tuple(field[0] for field in counters.OwnHabits._fields_)
    listed_habits = ("rummies", "points_caught")
    averages = (
        {
            "hand_win_rate": Ratio("hands_won", "hands", "hands won", True),
            "points_per_win": Ratio("points_won", "hands_won", "points a win"),
            "rummy_rate": Ratio("rummies", "hands_won", "wins by rummy", True),
            "caught_per_loss": Ratio("points_caught", "hands_caught", "caught with"),
            "take_rate": Ratio("discards_taken", "turns", "takes discard", True),
            "first_lay_turn": Ratio("first_lay_turns", "hands_laid", "first lays on turn"),
        },
    )
    habits_key = "Caught with: the points that it holds when another player goes out."
    histogram = Histogram("first_lay", "own turn of the first lay", "When each first lays, in the hands where it does.")
    game_counts = ()
    measures = {"stalemate_rate": Ratio("stalemates", "hands", "stalemates", True, "of all hands")}
    ending = {"rummy": bool, "stalemate": bool}
    differences = DRAWS | dict.fromkeys(("held cards back", "laid sooner", "laid other cards"), "lay") | DISCARDS

    actions: Sequence[str] = actions.ACTIONS
    planes, numbers = observations.ALL_PLANES, observations.ALL_NUMBERS

    move_hint = "draw stock, draw discard, meld 3s 4s 5s, layoff 6s 0 or discard Kd"
    dealing = "the deal passes to the left"
    stalemates = "Stalemates end"
    primer = (
        "Draw a card, lay what you like, and discard. A meld is three or more cards of one rank, or of one suit in a "
        "row, and you may add to any meld on the table. The first with no cards wins the hand. All cards still held "
        "then count, even melds that were not laid."
    )
    play_help = """\
  s, stock        draw from the stock          t, take      take the top discard
  3s 4s 5s        lay a meld                   lay 6s [N]   lay a card off, on meld N
  b, best         lay all you can              Kd           discard
  h, hint         ask a bot                    q, quit      leave the game"""

    def typed_move(self, text: str, hand: Hand) -> int | None:
        if text in ("b", "best", "lay", "all", "meld"):
            held = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
            can_go_out = seam.goes_out_with(hand, *held) if self.is_wide else goes_out(hand, held[0])
            return (GO_OUT if can_go_out else BEST)._code
        return None

    def task(self, hand: Hand) -> str:
        return "draw" if hand.phase == DRAWING else "lay or discard"

    def prompt(self, hand: Hand) -> str:
        return "Draw: (s)tock or (t)ake? " if hand.phase == DRAWING else "Lay or discard: "

    def scored_by_cards(self, hand: Hand) -> bool:
        return bool(not hand.now.stalemate or own_rules(hand).stalemate_to_lowest)

    def compare(self, hand: Hand, played: list[int], instead: list[int]) -> tuple[list[str], str | None]:
        faced, ours, theirs = ["lay"] * could_lay(hand), laid_in(played), laid_in(instead)
        if ours != theirs:
            fewer, more = not any(minus(*ours, *theirs)), not any(minus(*theirs, *ours))
            return faced, "held cards back" if fewer else "laid sooner" if more else "laid other cards"
        if kind_of(played[-1]) != DISCARD:
            return faced, None
        return [*faced, "discard"], other_discard(played[-1], instead[-1])


class _WideBasicRummy(_BasicRummy):
    """This is the same game from the same state machine, compiled with all that jokers and two decks need."""

    engine, is_wide, balance_turns = "basic_wide", True, 11_000_000
    functions = with_own_kernels(
        engine, seam.bindings(*_MODULES, laying, **_OTHERS, may_be_wide=width.always), _MODULES
    )
    sample_rules = (
        BasicRules(max_hands=3, decks=2, jokers=4),
        BasicRules(max_hands=2, jokers=2, ace="around", must_discard=True, scoring="penalty"),
        BasicRules(max_hands=2, decks=2, set_duplicates=True, one_meld_per_turn=True, layoff_needs_meld=True),
        BasicRules(max_hands=2),
    )
    actions = actions.WIDE_ACTIONS
    move_hint = "draw stock, draw discard, meld 3s Jk=4s 5s, layoff 6s 0, swap 4s 0 or discard Kd"
    play_help = (
        _BasicRummy.play_help + "\n  3s Jk=4s 5s     say what a joker is          swap 4s N    take the joker of meld N"
    )

    def __reduce__(self) -> str:
        return "WIDE_GAME"


GAME, WIDE_GAME = _BasicRummy(), _WideBasicRummy()
