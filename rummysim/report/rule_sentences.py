"""This module tells a player the rules of a game, in plain sentences."""

from typing import Any

from rummysim.common.values import show
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules

_IN_THE_OPENING = ("game", "hand_size", "target", "scoring", "match")
# Tables differ on these, so they are told even where they are as usual.
_ALWAYS = ("knock_limit", "gin_bonus", "undercut_bonus", "cap", "first_drop", "middle_drop")
# By rule, or by rule and value.
_SENTENCES = {
    "ace=either": "An ace is high or low in a run",
    "ace=around": "A run may go round the ace, as in K-A-2",
    "ace_points": "An ace counts {}",
    "rediscard=true": "The card just taken from the discard pile may go back",
    "max_turns": "A hand is given up after turn {}",
    "max_hands": "After hand {} the best score wins",
    "decks=1": "There is one deck",
    "decks=2": "There are two decks",
    "jokers=0": "There are no printed jokers",
    "jokers=1": "There is one joker",
    "jokers": "There are {} jokers",
    "one_meld_per_turn=true": "A turn has at most one new meld",
    "layoff_needs_meld=true": "A player must meld before laying off",
    "must_discard=true": "A player must discard to go out",
    "rummy_multiplier": "Going out in one turn multiplies the score by {}",
    "restock=turn_over": "The discard pile is turned over to make a new stock, and not shuffled",
    "max_restocks=0": "A hand ends when the stock runs out",
    "max_restocks=1": "The stock is made anew only once in a hand",
    "max_restocks": "The stock is made anew at most {} times in a hand",
    "stalemate=lowest": "In a stalemate the lowest hand scores the others' excess",
    "wild_limit=false": "The jokers of a meld may outnumber its natural cards",
    "joker_swap=false": "A joker on the table may not be swapped",
    "joker_points": "A joker left in hand counts {}",
    "set_duplicates=true": "A set may repeat a suit",
    "knock_limit=0": "Only gin ends a hand",
    "knock_limit": "A knock needs deadwood of {} or less",
    "oklahoma=true": "The first upcard's points are the knock limit, and after an ace only gin will do",
    "gin_bonus": "The bonus for gin is {}",
    "undercut_bonus": "The bonus for an undercut is {}",
    "undercut_on_tie=false": "With equal deadwood the hand is void",
    "big_gin_bonus": "The bonus for big gin, which melds all cards without a discard, is {}",
    "last_knock=true": "When the stock closes, the next player may still take the discard and knock",
    "next_dealer": "The {} of a hand deals the next",
    "take_jokers=true": "A discarded joker may be taken",
    "lone_pure_exempt=false": "Without a second sequence, even a pure sequence counts",
    "cap": "A hand costs at most {}",
    "deal_show=false": "A player who has not yet had a turn pays in full",
    "first_drop": "A drop before the first draw costs {}",
    "middle_drop": "A later drop costs {}",
}


def _sentence(name: str, value: Any) -> str:
    template = _SENTENCES.get(f"{name}={show(value)}") or _SENTENCES.get(name, f"The house rule {name} is {{}}")
    return template.format(show(value))


def rule_sentences(rules: Rules, players: int) -> list[str]:
    """Returns sentences on the game, its goal, its limits and bonuses, and the house rules that are not as usual."""
    told = {*_ALWAYS, *rules.with_defaults(players).unusual()} - {*_IN_THE_OPENING}
    told -= {warning.split()[0] for warning in rules.idle_rules()}
    told -= {"knock_limit"} if "oklahoma" in told else {"max_hands"} if rules.zero_sum else set()
    title = rules.title[0].upper() + rules.title[1:]
    sentences = [
        f"{title} for {players} players, with {rules.cards_dealt(players)} cards each",
        game_for(rules).goal(rules),
        *(_sentence(name, value) for name, value in rules.values().items() if name in told),
    ]
    return [f"{sentence}." for sentence in sentences]
