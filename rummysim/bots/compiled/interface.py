"""This module tells the compiler what it must know of rummy."""

from typing import Any

from rummysim.bot_api.endings import HOOKS
from rummysim.bot_api.view import View
from rummysim.bots.compiled.runtime import cards, entries, policy_tools  # noqa: F401 (They register themselves.)
from rummysim.engine.state import Hand
from rummysim.jit.compiler.translation import Entry, Interface


def interface_of(definition: Any) -> Interface:
    """Returns the compiler's `Interface` for a `Definition`, or for a `StandIn`."""
    answers = {asked.function: asked.answer for asked in definition.game.questions.values()}
    found = {
        name: Entry(decision.function, decision.arguments, HOOKS[name], entries.tell)
        if name in HOOKS
        else Entry(decision.function, decision.arguments, View, entries.decide, answers[name])
        for name, decision in definition.decisions.items()
    }
    return Interface(found, definition.game.functions, Hand.seat.offset, Hand.rng.offset)  # type: ignore[attr-defined]
