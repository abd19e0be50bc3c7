"""These are the house rules of gin rummy."""

from dataclasses import dataclass

from rummysim.engine.rules import ACE, ACE_POINTS, MAX_HANDS, MAX_TURNS, REDISCARD, TARGET, Rules, rule
from rummysim.engine.state import own_rules_of


@dataclass(frozen=True)
class GinRules(Rules):
    game, number, title, players = "gin", 1, "gin rummy", (2,)
    presets = {"gin": {}, "oklahoma": {"oklahoma": True}}

    target: int = TARGET
    hand_size: int | None = rule(None, "Cards dealt", 7, 10)
    ace: str = ACE
    ace_points: int = ACE_POINTS
    rediscard: bool = REDISCARD
    max_turns: int = MAX_TURNS
    max_hands: int = MAX_HANDS
    knock_limit: int = rule(10, "The most deadwood with which a player may knock", 0, 10)
    oklahoma: bool = rule(False, "The first upcard's points are the limit instead, and an ace makes it 0")
    gin_bonus: int = rule(25, "For a knock with no deadwood", 0, 100)
    undercut_bonus: int = rule(25, "For a defender with no more deadwood than the knocker", 0, 100)
    undercut_on_tie: bool = rule(True, "false: with equal deadwood the hand is void")
    big_gin_bonus: int = rule(0, "For melding all cards without a discard; 0 allows no such move", 0, 100)
    last_knock: bool = rule(False, "At the wall the next player may still take the discard and knock")
    next_dealer: str = rule(
        "alternate", "Who deals after a hand that scored", "alternate", "winner", "loser",
        winner_deals=("winner",), loser_deals=("loser",),
    )  # fmt: skip

    def idle_rules(self) -> list[str]:
        idle = self.oklahoma and "knock_limit" in self.unusual()
        return ["knock_limit has no effect under oklahoma, where the first upcard sets the limit."] * idle


own_rules = own_rules_of(GinRules)
