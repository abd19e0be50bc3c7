"""This module makes the data of a game for `viewer.js`. The script only draws: all figures are worked out here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.engine.cards import parse_card
from rummysim.engine.game_type import game_for
from rummysim.engine.moves import (
    DRAW_STOCK,
    LAYOFF,
    as_all_see,
    is_draw,
    is_knock,
    is_lay,
    is_swap,
    kind_of,
    meld_of,
    move_text,
    names_in,
)
from rummysim.engine.table_view import Position, cards_named
from rummysim.learning.trained_bots import CHAMPION
from rummysim.learning.worth import Worth
from rummysim.records.verify import checked
from rummysim.report import transcript
from rummysim.report.document import one_line
from rummysim.report.guessed_cards import Guesses, guessed_cards
from rummysim.report.rule_sentences import rule_sentences
from rummysim.report.timeline import Step, steps_of
from rummysim.runs.naming import name_strategy
from rummysim.runs.replay import Replay
from rummysim.tools.advise import adviser_for


def _cards_in(moves: Iterable[int]) -> str:
    return "".join(name.replace("Jk=", "=") for move in moves for name in names_in(move))


def _advice(move: int, top: str) -> str:
    if is_draw(move):
        return "draw from the stock" if kind_of(move) == DRAW_STOCK else f"take {top} from the discard pile"
    if kind_of(move) == LAYOFF:
        words = "swap {} for a joker of meld {}" if is_swap(move) else "lay off {} on meld {}"
        return words.format(" ".join(names_in(move)), meld_of(move))
    return move_text(move)


def _left_undone(played: Sequence[int], better: Sequence[int]) -> str:
    for test, words in ((is_knock, ", without knocking"), (is_lay, ", without laying")):
        if any(map(test, played)) and not any(map(test, better)):
            return words
    return ""


def _unit(worth: Worth) -> str:
    return "expected" if worth.span else "to win"


def _in_brief(worth: Worth, value: float) -> str:
    return f"{worth.figure(value):{'+.0f' if worth.span else '.0%'}} {_unit(worth)}"


def _event(step: Step, top: str, guessed: Guesses, worth: Worth) -> dict[str, Any]:
    """Returns what happened in a step. `top` was the top discard before it."""
    if not step.moves:
        did = f"deals, and turns up {step.position['pile']}{step.about_upcard}"
        return {"seat": step.seat, "did": did, "deal": True, "limit": step.knock_limit}
    restock = "restocks and " * step.restocked
    event = {"seat": step.seat, "did": restock + transcript.in_words(step.moves), "moved": _cards_in(step.moves)}
    if kind_of(step.moves[0]) == DRAW_STOCK and event["moved"]:
        event["seen"] = restock + transcript.in_words(as_all_see(step.moves))
        if guessed.drawn:
            event |= {"did": event["seen"], "moved": ""}
    if rating := step.rating:
        event |= {"chance": round(100 * rating.chance, 1), "worth": _in_brief(worth, rating.chance)}
        if rating.better:
            event |= {
                "cost": round(100 * rating.cost, 1),
                "lost": f"{worth.points(rating.cost):.1f} {'' if worth.span else 'percentage '}points",
                "against": f"{worth.text(rating.chance + rating.cost)} {_unit(worth)}, "
                f"in place of {worth.text(rating.chance)}",
                "better": ", ".join(_advice(move, top) for move in rating.better)
                + _left_undone(step.moves, rating.better),
            }
            event["marked"] = _cards_in(move for move in rating.better if move not in step.moves and not is_lay(move))
    return event | ({"outcome": one_line(step.outcome)} if step.outcome else {})


def _logged(position: Position, guessed: dict[int, Counter[str]]) -> dict[int, str]:
    """Returns, for each seat that holds a card which was filled in, the cards that are real."""
    held = {seat: Counter(cards_named(position[f"cards{seat}"])) for seat in guessed}
    return {seat: "".join(sorted((held[seat] - guessed[seat]).elements(), key=parse_card)) for seat in guessed}


def _steps(steps: Iterable[Step], guesses: Iterable[Guesses], worth: Worth) -> list[dict[str, Any]]:
    """Returns the steps for the viewer. Each step holds only the parts of the position that have changed."""
    found, before = [], dict[str, Any]()
    for step, guessed in zip(steps, guesses, strict=True):
        now, event = step.position, _event(step, before.get("pile", "")[-2:], guessed, worth)
        event |= {"logged": _logged(step.position, guessed.held)} if guessed.held else {}
        found.append(event | {"changes": {key: now[key] for key in now if now[key] != before.get(key)}})
        before = now
    return found


def _game(replay: Replay, steps: Sequence[Step], judge: str) -> dict[str, Any]:
    record = replay.record
    labels, game = list(map(one_line, record["players"])), checked(record, "the game")
    worth = Worth.of(game.referee.rules, len(labels))
    guesses = guessed_cards(steps, bytes(game.cards), replay.sightings, record.get("unseen_seats", ()))
    return {
        "title": f"Game {record['game']}: {' v '.join(labels)}",
        "origin": transcript.origin_of(record),
        "players": labels,
        "rules": rule_sentences(game.referee.rules, len(labels)),
        "winner": record["winner"],
        "result": transcript.result_in_words(game),
        "notes": [*transcript.forfeits_in_words(record), *(one_line(line) for line in replay.headlines())],
        "judge": one_line(judge),
        "steps": _steps(steps, guesses, worth),
        "span": worth.span,
        "lowest": worth.lowest,
    }


def games_of(replays: Sequence[Replay], judge: Any = None) -> list[dict[str, Any]]:
    if not replays:
        return []
    if (moves := sum(len(hand["moves"]) for replay in replays for hand in replay.record["hands"])) > limits.PAGE_MOVES:
        cure = "Choose fewer games" if len(replays) > 1 else "Leave --out out, to read this game as text"
        raise InputError(f"That is {moves:,} moves, and the limit for a page is {limits.PAGE_MOVES:,}. {cure}.")
    adviser = adviser_for(judge, game_for(*(checked(replay.record, "the game").referee.rules for replay in replays)))
    label = CHAMPION if judge is None else name_strategy(judge).label
    return [_game(replay, list(steps_of(replay.record, adviser)), label) for replay in replays]
