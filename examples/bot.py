"""A bot as a program: `rummysim simulate "exec:python examples/bot.py" greedy`. See docs/protocol.md."""

import json
import sys

RANKS = "A23456789TJQK"


def choose(question: dict) -> str:
    legal = question["legal"]
    if "draw stock" in legal:
        top = question["discards"][-1]
        pairs = sum(card[0] == top[0] for card in question["hand"])
        return "draw discard" if pairs >= 2 else "draw stock"
    lays = [move for move in legal if not move.startswith("discard")]
    if lays:
        return max(lays, key=len)
    return max(legal, key=lambda move: RANKS.index(move[-2]))


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "move":
        print(choose(message), flush=True)
