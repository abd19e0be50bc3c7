"""The hands a second of the nearest public engines, each playing gin rummy with its own simple bot in both seats."""

import time

from benchmarks.tools import rate_of


def open_spiel() -> float:
    import pyspiel

    game = pyspiel.load_game("gin_rummy")
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in range(2)]

    def play_a_hand() -> int:
        pyspiel.evaluate_bots(game.new_initial_state(), bots, time.perf_counter_ns() % 2**31)  # It runs in C++.
        return 1

    return rate_of(play_a_hand)


def rlcard() -> float:
    import rlcard
    from rlcard.models.gin_rummy_rule_models import GinRummyNoviceRuleAgent

    table, bot = rlcard.make("gin-rummy"), GinRummyNoviceRuleAgent()

    def play_a_hand() -> int:
        state = table.reset()[0]
        while not table.is_over():
            state = table.step(bot.step(state))[0]
        return 1

    return rate_of(play_a_hand)


RIVALS = [("pyspiel", "OpenSpiel", open_spiel), ("rlcard", "RLCard", rlcard)]
