"""Finds strategies whose moves the seed does not decide, by having them play a game of the batch again."""

import dataclasses
import io
import time
from contextlib import redirect_stderr, redirect_stdout

from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import StrategyFailedError
from rummysim.bots.players import Player
from rummysim.plans.batch import Outcome
from rummysim.records.packed_moves import unpack_moves
from rummysim.workers.audit_and_takeover import AUDIT_SHARE, referee_for
from rummysim.workers.follow_moves import follow
from rummysim.workers.shared_state import REPEATING
from rummysim.workers.verify_compiled import time_limit
from rummysim.workers.worker import LoadedEntrant, Worker

_LONGEST_SECONDS = 0.5
_GAMES_SEARCHED = 100
_PROGRAMS_FIRST_SECONDS = 2.0  # Its test needs a process of its own, which a short run should not pay for.
UNSEEDED = "it uses Python's or NumPy's random numbers, which --seed cannot repeat. Use view.random()"
_OTHER_MOVES = "it made other moves when a game was played again. "
_PYTHONS_CURE = "Draw random numbers from view.random(), keep state in Me, and do not use the clock"
_PROGRAMS_CURE = "Seed it from the game message, and if it remembers games, use --restart-programs"


def _repeats(worker: Worker, bot: LoadedEntrant, outcome: Outcome, game: int, seat: int) -> bool:
    plan, buffer, referee = worker.job.plan, worker.view_buffers[seat], referee_for(worker.job.plan, game)
    entrant, program = plan.seated(plan.place(game))[seat], None
    try:
        if bot.strategy:
            player: Player = bot.strategy.fresh_player(bot.values, buffer)
        else:
            program = worker.programs.new_program(entrant, worker.files[entrant.source])
            player = dataclasses.replace(bot, program=program, by_seat=()).player(
                seat, referee.players, referee.rules, referee.key, buffer
            )
        with time_limit(_LONGEST_SECONDS + 10 * bool(program)):
            follow(referee, unpack_moves(outcome.moves[game]), seat, player, worker.shared.tick)
    except (MiscompiledError, StrategyFailedError):
        return False
    finally:
        worker.programs.drop([program] if program else [], deadline=0)
    return True


def _latest_seat(worker: Worker, outcome: Outcome, entrant: int) -> tuple[int, int] | None:
    plan = worker.job.plan
    for game in list(outcome.moves)[::-1][: max(_GAMES_SEARCHED, plan.round_games)]:
        seated = plan.seated_entrants(plan.place(game))
        if entrant in seated and not outcome.rows["forfeits"][game - outcome.start] >> seated.index(entrant) & 1:
            return game, seated.index(entrant)
    return None


def _why_unrepeatable(worker: Worker, outcome: Outcome, entrant: int) -> str:
    planned, bot = worker.job.plan.strategies[entrant], worker.bot(entrant)
    files, due = worker.files.get(planned.source), worker.repeat_due
    if bot.strategy and bot.strategy.unseeded:
        return UNSEEDED
    if files and files.rewrites:
        return f"it reads {files.rewrites}, which it also writes, so one game can change the next"
    # A second game would show in the files that it writes, and in a debugger.
    if not files or files.has_written or planned.label in worker.job.interpret or not outcome.batch.repeating:
        return ""
    due[planned.label] = due.get(planned.label, _PROGRAMS_FIRST_SECONDS * bool(bot.program)) - outcome.seconds
    if due[planned.label] > 0 or not (found := _latest_seat(worker, outcome, entrant)):
        return ""
    began = time.perf_counter()
    with worker.shared.doing(REPEATING, entrant), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        same = _repeats(worker, bot, outcome, *found)
    due[planned.label] = (time.perf_counter() - began) * len(outcome.move_times) / AUDIT_SHARE
    return "" if same else _OTHER_MOVES + (_PROGRAMS_CURE if bot.program else _PYTHONS_CURE)


def find_unrepeatable(worker: Worker, outcome: Outcome) -> dict[str, str]:
    """Why, by label. Machine code has no way to be so."""
    labels = {
        entrant: worker.job.plan.strategies[entrant].label for entrant, times in outcome.move_times.items() if times[0]
    }
    return {label: why for entrant, label in labels.items() if (why := _why_unrepeatable(worker, outcome, entrant))}
