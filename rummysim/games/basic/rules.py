"""These are the house rules of Basic Rummy."""

from dataclasses import dataclass

from rummysim.engine.rules import ACE, ACE_POINTS, MAX_HANDS, MAX_TURNS, REDISCARD, TARGET, Rules, rule
from rummysim.engine.state import own_rules_of


@dataclass(frozen=True)
class BasicRules(Rules):
    game, number, title, players = "basic", 0, "Basic Rummy", (2, 3, 4, 5, 6)
    presets = {"classic": {}, "block": {"max_restocks": 0, "stalemate": "lowest"}}
    for_wide_cards = ("decks", "jokers", "wild_limit", "joker_swap", "joker_points", "set_duplicates")

    target: int = TARGET
    hand_size: int | None = rule(None, "Cards dealt: 10 for two players or two decks, 7 for up to four, else 6", 3, 13)
    ace: str = ACE
    ace_points: int = ACE_POINTS
    one_meld_per_turn: bool = rule(False, "At most one new meld a turn; lay-offs stay unlimited")
    layoff_needs_meld: bool = rule(False, "Lay off only after a meld of your own in this hand")
    must_discard: bool = rule(False, "A meld or lay-off may not empty the hand")
    rediscard: bool = REDISCARD
    rummy_multiplier: int = rule(2, "Multiplies the score for going out in one turn", 1, 10)
    restock: str = rule(
        "shuffle", "How the discard pile becomes a new stock", "shuffle", "turn_over", restock_turns_over=("turn_over",)
    )
    max_restocks: int = rule(1000, "Restocks allowed in a hand", 0, 1000)
    stalemate: str = rule(
        "void", "lowest: the lowest hand scores the others' excess", "void", "lowest", stalemate_to_lowest=("lowest",)
    )
    max_turns: int = MAX_TURNS
    max_hands: int = MAX_HANDS
    decks: int = rule(1, "Decks of 52 cards", 1, 2)
    jokers: int = rule(0, "Jokers in all", 0, 4)
    wild_limit: bool = rule(True, "The jokers of a meld may not outnumber its natural cards")
    joker_swap: bool = rule(True, "The real card may take a joker's place, and the joker is laid in that turn")
    joker_points: int = rule(15, "What a joker left in hand counts", 0, 50)
    set_duplicates: bool = rule(False, "A set may repeat a suit, and be of any size")
    scoring: str = rule(
        "winner", "penalty: each loser is charged its own hand, and is out at target", "winner", "penalty",
        penalty_scoring=("penalty",),
    )  # fmt: skip

    @property
    def penalty_scoring(self) -> bool:
        return self.scoring == "penalty"

    def idle_rules(self) -> list[str]:
        idle = {*self.for_wide_cards} - {"decks", *["set_duplicates"] * (self.decks > 1)} if not self.jokers else ()
        return [f"{name} has no effect without jokers." for name in self.unusual() if name in idle]


own_rules = own_rules_of(BasicRules)
