"""The nearest public engines, each playing gin rummy with its own rule-based bot in both seats."""

import importlib.util
import time
from collections.abc import Callable

from benchmarks.tools import rate_of

NOTE = (
    "OpenSpiel and RLCard play gin rummy, which is another game, so only turns a second can be compared. "
    "They are measured where `pip install open_spiel rlcard` has been run."
)
# The numbers of the actions that draw a card.
_OPEN_SPIEL_DRAWS, _RLCARD_DRAWS = (52, 53), (2, 3)


def open_spiel() -> float:
    import pyspiel

    game = pyspiel.load_game("gin_rummy")
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in range(2)]

    def play_a_hand() -> int:
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, time.perf_counter_ns() % 2**31)  # The whole hand runs in C++.
        return sum(action in _OPEN_SPIEL_DRAWS for action in state.history())

    return rate_of(play_a_hand)


def rlcard() -> float:
    import rlcard
    from rlcard.models.gin_rummy_rule_models import GinRummyNoviceRuleAgent

    table, bot = rlcard.make("gin-rummy"), GinRummyNoviceRuleAgent()

    def play_a_hand() -> int:
        state, turns = table.reset()[0], 0
        while not table.is_over():
            action = bot.step(state)
            state, turns = table.step(action)[0], turns + (action in _RLCARD_DRAWS)
        return int(turns)

    return rate_of(play_a_hand)


def installed() -> dict[str, Callable[[], float]]:
    known = {"pyspiel": ("OpenSpiel's gin rummy", open_spiel), "rlcard": ("RLCard's gin rummy", rlcard)}
    return dict(entry for module, entry in known.items() if importlib.util.find_spec(module))
