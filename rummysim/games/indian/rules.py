"""These are the house rules of Indian rummy."""

from dataclasses import dataclass

from rummysim.common.errors import InputError
from rummysim.engine.rules import LONGEST_HAND, MAX_TURNS, REDISCARD, Rules, rule
from rummysim.engine.state import own_rules_of
from rummysim.jit.decorators import inline

HAND_SIZE = 13


@inline
def usual_deals(is_pool: bool) -> int:
    return 500 if is_pool else 3


@dataclass(frozen=True)
class IndianRules(Rules):
    game, number, title, players = "indian", 2, "Indian rummy", (2, 3, 4, 5, 6)
    presets = {
        "indian": {},
        "pool201": {"target": 201, "first_drop": 25, "middle_drop": 50},
        "points": {"match": "points"},
        "deals": {"match": "deals"},
    }
    constants = {
        "hand_size": HAND_SIZE, "ace_high": True, "ace_around": False, "ace_points": 10, "joker_points": 0,
        "max_restocks": LONGEST_HAND,
    }  # fmt: skip

    match: str = rule(
        "pool", "pool: the last one left wins. points: one deal. deals: max_hands of them", "pool", "points", "deals",
        penalty_scoring=("pool",), points_match=("points",),
    )  # fmt: skip
    target: int = rule(101, "In a pool, the points that put a player out", 1, 10_000)
    max_hands: int | None = rule(None, "Deals after which the best score wins: 3, or in a pool 500", 1, 100_000)  # type: ignore[assignment]
    decks: int = rule(2, "Decks of 52 cards", 1, 2)
    jokers: int = rule(2, "Printed jokers in all", 0, 4)
    take_jokers: bool = rule(False, "A discarded joker may be taken")
    rediscard: bool = REDISCARD
    lone_pure_exempt: bool = rule(True, "A pure sequence does not count, even without a second sequence")
    cap: int = rule(80, "The most that a hand costs, and the cost of a wrong declaration", 2, 130)
    deal_show: bool = rule(True, "A player who has not yet had a turn pays half")
    first_drop: int = rule(20, "The cost of a drop before one's first draw", 1, 130)
    middle_drop: int = rule(40, "The cost of any later drop", 1, 130)
    max_turns: int = MAX_TURNS

    def cards_dealt(self, players: int) -> int:
        self.check_seats(players)
        if (needed := players * HAND_SIZE + 3) > self.deck_size:
            raise InputError(
                f"{players} players need {needed} cards, with the cut, the first open card and one to draw, and one "
                f"deck has {self.deck_size}. Set decks=2."
            )
        return HAND_SIZE

    @property
    def is_wide(self) -> bool:
        return True

    @property
    def most_hands(self) -> int:
        return 1 if self.match == "points" else self.max_hands or usual_deals(self.penalty_scoring)

    @property
    def penalty_scoring(self) -> bool:
        return self.match == "pool"

    @property
    def zero_sum(self) -> bool:
        return self.match != "pool"

    @property
    def stake(self) -> int:
        most = max(self.cap, self.first_drop, self.middle_drop)
        return most * self.most_hands if self.zero_sum else self.target + most

    @property
    def objective(self) -> str:
        return "points" if self.match == "points" else "wins"

    def idle_rules(self) -> list[str]:
        warnings = ["target has no effect unless match=pool."] * (self.zero_sum and "target" in self.unusual())
        one_deal = self.match == "points" and self.max_hands not in (None, 1)
        return warnings + ["max_hands has no effect under match=points, which is one deal. See match=deals."] * one_deal


own_rules = own_rules_of(IndianRules)
