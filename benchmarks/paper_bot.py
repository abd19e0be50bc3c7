"""Seats a bot of arXiv 2601.00024 as a program: `paper_bot.py FOLDER CLASS [FIRSTFOLD]`, with your copy of its code.

Its game needs take_jokers and rediscard. It gets every benefit of the doubt: it starts each deal afresh, declares
whenever it can, and is never charged for a wrong declaration.
"""

import importlib
import json
import sys
from collections import Counter
from typing import Any


def number_of(card: str) -> int:
    return 52 if card == "Jk" else 13 * "dchs".index(card[1]) + "23456789TJQKA".index(card[0])


def _answer(bot: Any, asked: dict[str, Any]) -> str:
    hand, wild, legal = list(map(number_of, asked["hand"])), number_of(asked["wild"] + "c"), asked["legal"]
    if asked["phase"] == "draw":
        choice = bot.mv1(hand, wild, list(map(number_of, asked["discards"])), asked["turn"] < 2)
        return {"F": "drop", "P": "draw discard", "D": "draw stock"}[choice]
    if declarations := [move for move in legal if move.startswith("declare")]:
        return str(declarations[0])
    drawn, source = number_of(asked["drawn"]), "P" if "discard" in asked["moves"].split("; ")[-1] else "D"
    before = list((Counter(hand) - Counter([drawn])).elements())
    (thrown,) = Counter(hand) - Counter(bot.mv2(before, wild, source, drawn)[1])
    return f"discard {asked['hand'][hand.index(thrown)]}"


def main() -> None:
    folder, name, *firstfold = sys.argv[1:]
    sys.path.append(folder)
    bot = getattr(importlib.import_module("rummy"), name)(name, *map(int, firstfold))
    for asked in map(json.loads, sys.stdin):
        if asked["type"] == "move":
            print(_answer(bot, asked), flush=True)
        else:
            bot.reset()


if __name__ == "__main__":
    main()
