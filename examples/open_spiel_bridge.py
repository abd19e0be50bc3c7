"""Lets a bot of OpenSpiel's gin rummy play here. It needs `pip install open_spiel`. See docs/protocol.md.

    rummysim simulate "exec:python examples/open_spiel_bridge.py" greedy --rules gin

That is its simple bot. For another, add MODULE:FUNCTION, where the function takes (game, player) and returns the bot.
"""

import functools
import importlib
import json
import sys
from typing import Any

import pyspiel

import rummysim

TAKE, STOCK, PASS, KNOCK, FIRST_MELD = range(52, 57)
CARDS = [rank + suit for suit in "scdh" for rank in "A23456789TJQK"]
UTILS = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
MELDS = {FIRST_MELD + n: frozenset(CARDS[card] for card in cards) for n, cards in UTILS.int_to_meld.items()}
MELD_ACTIONS = {cards: action for action, cards in MELDS.items()}
PHASE = pyspiel.gin_rummy.Phase


@functools.cache
def _load(**parameters: object) -> Any:
    return pyspiel.load_game("gin_rummy", parameters)


class Mirror:
    """OpenSpiel's state of a hand whose deck is known. Its player 0 is the one who does not deal."""

    def __init__(self, rules: dict[str, Any], deck: list[str]) -> None:
        same = {key: rules[key] for key in ("oklahoma", "gin_bonus", "undercut_bonus", "hand_size")}
        self.game, dealt = _load(knock_card=rules["knock_limit"], **same), 2 * rules["hand_size"]
        self.state, self._stock = self.game.new_initial_state(), deck[dealt + 1 :]
        for card in (*deck[0:dealt:2], *deck[1:dealt:2], deck[dealt]):
            self.state.apply_action(CARDS.index(card))

    def is_in(self, phase: Any) -> bool:
        return bool(self.state.current_phase() == phase)

    @property
    def laying_off(self) -> bool:
        """Its defender lays off, passes, and only then melds."""
        return self.is_in(PHASE.LAYOFF) and not self.state.finished_layoffs()

    def _actions(self, kind: str, words: list[str]) -> list[int]:
        if kind == "draw":
            if words[0] == "stock":
                return [STOCK, CARDS.index(self._stock.pop(0))]
            return [KNOCK if self.is_in(PHASE.WALL) else TAKE]
        if kind == "pass":
            return [PASS] * (1 + self.laying_off)
        if kind == "meld":  # It has no meld of more than five cards.
            cuts = range(0, len(words) - 2, 3) if len(words) > 5 else [0]
            parts = (words[cut : None if cut == cuts[-1] else cut + 3] for cut in cuts)
            return [PASS] * self.laying_off + [MELD_ACTIONS[frozenset(part)] for part in parts]
        return [KNOCK] * (kind == "knock" and not self.is_in(PHASE.KNOCK)) + [CARDS.index(words[0])]

    def play(self, move: str) -> None:
        kind, *words = move.split()
        for action in self._actions(kind, words):
            if not self.state.is_terminal():
                self.state.apply_action(action)


def _move_for(mirror: Mirror, action: int, legal: list[str]) -> str | None:
    """None for an action that is only part of a move."""
    if action >= FIRST_MELD:
        return "meld " + " ".join(MELDS[action])
    if action == KNOCK:
        return "draw discard" if mirror.is_in(PHASE.WALL) else None
    if action >= TAKE:
        return None if mirror.laying_off else ("draw discard", "draw stock", "pass")[action - TAKE]
    if mirror.laying_off:
        return next((move for move in legal if move.startswith(f"layoff {CARDS[action]}")), None)
    return f"{'knock' if mirror.is_in(PHASE.KNOCK) else 'discard'} {CARDS[action]}"


def answer(bot_for: Any, rules: dict[str, Any], message: dict[str, Any]) -> str:
    """The bot sees a state in which the cards that it cannot know are made up."""
    seat, moves = message["seat"], list(filter(None, message["moves"].split("; ")))
    left = [message["hand"] if holder == seat else None for holder in range(2)]
    hand = {"dealer": message["dealer"], "upcard": message["upcard"], "moves": moves, "left": left}
    game = rummysim.Game.from_record({"rules": rules, "players": ["0", "1"], "hands": [hand]})
    mirror, player = Mirror(rules, game.record()["hands"][0]["deck"]), int(seat == message["dealer"])
    for move in moves:
        mirror.play(move)
    if mirror.state.is_terminal() or len(message["legal"]) == 1:  # It gives up a hand that goes round in circles.
        return str(message["legal"][0])
    bot, made = bot_for(mirror.game, player), list[str]()
    while not made or (made[-1].startswith(("knock", "meld", "layoff")) or mirror.is_in(PHASE.KNOCK)):
        action = bot.step(mirror.state)
        if chosen := _move_for(mirror, action, game.legal_moves):
            if action < TAKE and chosen not in game.legal_moves:  # Its own rules let it put back what it took.
                return game.legal_moves[-1]
            game.play(chosen)
            made.append(chosen)
        mirror.state.apply_action(action)
        if chosen == "pass":
            break
    return "; ".join(made)


def simple_bot(game: Any, player: int) -> Any:
    return pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), player)


def main() -> None:
    module, _, function = sys.argv[1].partition(":") if sys.argv[1:] else (__name__, "", "simple_bot")
    sys.path.append("")
    bot_for, answers, sys.stdout = getattr(importlib.import_module(module), function), sys.stdout, sys.stderr
    for message in map(json.loads, sys.stdin):
        if message["type"] == "game":
            rules = message["rules"]
            if (rules["game"], rules["ace"], rules["ace_points"], rules.get("big_gin_bonus")) != ("gin", "low", 1, 0):
                sys.exit("OpenSpiel plays gin rummy with low aces of 1 point, and without big gin. Use --rules gin.")
        elif message["type"] == "move":
            print(answer(bot_for, rules, message), file=answers, flush=True)


if __name__ == "__main__":
    main()
