"""A `ProgramPool` holds the programs of one worker, and limits how many run at once."""

import time

from rummysim.bots.programs.player import Program
from rummysim.bots.programs.process import GRACE_SECONDS
from rummysim.bots.supervisor import Supervisor
from rummysim.runs.plans.plan import Entrant, Job

MOST_PROGRAMS = 12


class ProgramPool:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._programs: dict[object, Program] = {}  # In the order in which they were last seated.
        self._seated: dict[int, Program] = {}

    def seat(self, job: Job, entrant: Entrant, seat: int, *, one_a_seat: bool) -> Program:
        """Returns the entrant's program for a new game. One program serves all values of its parameters."""
        game = job.plan.game
        key = entrant.label, entrant.source, entrant.command, entrant.folder, game.engine, seat * one_a_seat
        program = self._programs.pop(key, None) or Program(
            entrant.label, job.sources[entrant.source], entrant.command, entrant.folder, self._supervisor, game
        )
        self._programs[key] = self._seated[seat] = program
        if program.spoiled or job.restart_programs:
            self._stop(program)
        if not program.process and len(running := self._running()) >= MOST_PROGRAMS:
            # Tables play in turn, so the program that has just played will wait longest.
            self._stop([idle for idle in running if idle not in self._seated.values()][-1])
        return program

    def _stop(self, program: Program) -> None:
        with self._supervisor.untimed():
            program.stop()

    def _running(self) -> list[Program]:
        return [program for program in list(self._programs.values()) if program.process]

    def close(self) -> None:
        """Stops all programs, with one grace period for all."""
        deadline, running = time.monotonic() + GRACE_SECONDS, self._running()
        for program in running:
            if process := program.process:
                process.close_input()
        for program in running:
            program.stop(deadline)
