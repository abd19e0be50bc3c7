"""Calls a function compiled and in Python on the same positions, and compares whole results, not just moves."""

import functools
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.compiler.digests import digest
from benchmarks.compiler.generator import random_bot
from rummysim.bots.compiled.export import export
from rummysim.bots.compiled.machine_code import Compiled, SeatMemory
from rummysim.bots.compiled.stand_ins import StandIn
from rummysim.bots.definition import Definition
from rummysim.bots.players import ViewBuffer
from rummysim.engine import seam
from rummysim.engine.copies import packed_hand, unpacked_hand
from rummysim.engine.moves import as_move
from rummysim.engine.seating import Seating
from rummysim.engine.state import DRAWING, Hand
from rummysim.games.presets import rules_for
from rummysim.jit import seeding
from rummysim.jit.compiler.errors import OVERFLOW, STATUS_BITS
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import call
from rummysim.records.referee import Referee

_CALLS_A_GAME = 8


@dataclass
class Comparison:
    agreed: int = 0
    raised: int = 0  # Python raised, and machine code gave the move back.
    given_back: Counter[str] = field(default_factory=Counter)  # For another reason, by reason.
    differences: list[str] = field(default_factory=list)
    remembers: bool = False


@functools.cache
def positions() -> list[bytes]:
    """Turns of greedy's games, for 2 to 4 players."""
    found = []
    for board in range(12):
        referee, seating = Referee(rules_for(max_hands=1), 2 + board % 3, 1, board), Seating()
        referee.install_greedy_seat()
        referee.deal()
        hand = referee.hand
        for seat in range(referee.players):
            seating.seats[seat] = hand.greedy
        seam.play_hand(hand, seating)
        moves = hand.history[: hand.now.move_count]
        referee.start_game(1, board)
        found += [packed_hand(hand) for _ in referee.replay(moves) if hand.phase == DRAWING][:_CALLS_A_GAME]
    return found


def _as_bot(function: Callable[..., Any], memory: type | None) -> Definition:
    def draw(view: Any) -> Any:
        return as_move(digest(function(view)))

    def draw_with_memory(view: Any, me: Any) -> Any:
        return as_move(digest(function(view, me)))

    return Definition(SimpleNamespace(draw=draw_with_memory if memory else draw, Me=memory))


def compare(function: Callable[..., Any], memory: type | None = None) -> Comparison:
    """`function` takes (view), or (view, me) if there is a class for `me`. Raises NotCompilableError."""
    return compare_loaded(lambda: (function, memory))


def compare_loaded(load: Callable[[], tuple[Callable[..., Any], type | None]]) -> Comparison:
    """Python calls `load` for each game, which gives a bot whose globals change a fresh start."""
    function, memory = load()
    bot = _as_bot(function, memory)

    exported, first_me = export(bot, {})
    stand_in: Any = StandIn(bot.game, exported)
    # No bot may make a move of any number, so this does not cross as data.
    stand_in.decisions["draw"].function.__globals__["as_move"] = as_move
    new_me = stand_in.me_maker(first_me)
    code = Compiled(bot.game, function.__name__, repr((exported, first_me)), lambda: (stand_in, new_me))
    start = code.first_start
    found, hand, views, calls_left = Comparison(), Hand(), ViewBuffer().views, 0
    found.remembers = code.facts.remembers
    for number, position in enumerate(positions()):
        if not calls_left:
            function, memory = load()
            bot, first = _as_bot(function, memory), Hand()
            unpacked_hand(position, first)
            seeding.start_game(first.rng[first.seat].state)
            me, calls_left = bot.new_memory({}), _CALLS_A_GAME
            seeding.start_moves()
            seat = SeatMemory(start.size, start.image)
        answer = call(code.seat().draw, unpacked_hand(position, hand), seat.address)
        calls_left = 0 if answer == FAILED else calls_left - 1
        if answer == FAILED and seat.status % (1 << STATUS_BITS) == OVERFLOW:  # Python's numbers might grow for hours.
            found.given_back[code.facts.explain(seat.status)] += 1
            continue
        view = views.begin(unpacked_hand(position, hand))
        try:
            with warnings.catch_warnings(action="ignore"):
                result = function(view, me) if memory else function(view)
        except Exception as error:
            if answer == FAILED:
                found.raised += 1
            else:
                found.differences.append(f"position {number}: only Python raises {error!r}")
                calls_left = 0
            continue
        if answer == FAILED:
            found.given_back[code.facts.explain(seat.status)] += 1
        elif answer == digest(result):
            found.agreed += 1
        else:
            found.differences.append(f"position {number}: only Python gives {result!r}")
    return found


def compare_random_bot(seed: int) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        path, text = Path(folder, f"bot_{seed}.py"), random_bot(seed)
        path.write_text(text, encoding="utf-8")
        names: dict[str, Any] = {"__name__": __name__}
        exec(compile(text, path, "exec"), names)
        return compare(names["think"], names["Me"])
