"""The programs of one worker: it bounds how many run, times their starts, and sees what they open."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rummysim.bots.program_files import FolderWatch
from rummysim.bots.program_process import GRACE_SECONDS
from rummysim.bots.programs import Host, Program, where_to_run
from rummysim.bots.sources import is_file
from rummysim.engine.game_loop import START_GAME
from rummysim.errors import RummysimError
from rummysim.plans.plan import Entrant, Job
from rummysim.workers.file_watch import FileWatch
from rummysim.workers.shared_state import IDLE, LOADING, MOST_PROGRAMS, REPEATING, SharedState

_Key = tuple[str, str, tuple[str, ...], str, str, int]


class ProgramPool(Host):
    def __init__(self, shared: SharedState) -> None:
        self._shared = shared
        self._programs: dict[_Key, Program] = {}
        self._files: dict[Program, FileWatch] = {}  # In the order in which they were last seated.
        self._seated: dict[int, Program] = {}
        self._seen: set[Program] = set()  # What these open in a game is known.
        self._watching: dict[Program, FolderWatch] = {}
        self._closed = False
        self.send_log: Callable[[bytes], None] = lambda text: None

    def take(self, job: Job) -> None:
        self._job, self.move_timeout, self.logging = job, job.move_timeout, job.log_protocol

    def __bool__(self) -> bool:
        return bool(self._files)

    def new_program(self, entrant: Entrant, files: FileWatch) -> Program:
        program = Program(
            entrant.label, *where_to_run(entrant.command, entrant.folder, files.source), self, self._job.plan.game
        )
        self._files[program] = files
        return program

    def program(self, entrant: Entrant, files: FileWatch, number: int = 0) -> Program:
        """One serves all values of its parameters, which come with each game."""
        key = entrant.label, entrant.source, entrant.command, entrant.folder, self._job.plan.game.name, number
        if self._programs.get(key) not in self._files:
            self._programs[key] = self.new_program(entrant, files)
        return self._programs[key]

    def seat(self, program: Program, seat: int) -> None:
        """It is about to begin a game."""
        self.end_watches()  # Programs start at their first move, so these are from the game before.
        if program.spoiled or self._job.restart_programs:
            self._stop(program)
        self._seated[seat] = program
        self._files[program] = self._files.pop(program)

    def _stop(self, program: Program) -> None:
        if program.process:
            with self._shared.doing(IDLE), self._files[program].own_changes():
                program.stop()

    def _running(self) -> list[Program]:
        return [program for program in list(self._files) if program.process]

    def _watch(self, program: Program) -> FolderWatch:
        """Other entrants' folders and scripts are left out, since the watch cannot tell who opens a file."""
        files = self._files[program]
        source, own_text = files.source, b"".join(files.source.inputs.values())
        others = [
            other for other in self._job.sources.values() if other.digest != source.digest and not other.is_bundled
        ]
        near = [o for o in others if o.home.is_relative_to(source.home) or source.home.is_relative_to(o.home)]
        files.has_neighbours = bool(near) and os.fsencode(source.home) not in own_text
        scripts = (other.home / name for other in near for name in other.files if name not in source.files)
        skipped = [o.home for o in others if o not in near] + [
            p for p in scripts if os.fsencode(p.stem) not in own_text
        ]
        named = [Path(os.path.normpath(program.folder / word)) for word in program.command]
        return FolderWatch([source.folder, program.folder, source.home], skipped, list(filter(is_file, named)))

    @contextmanager
    def starting(self, program: Program) -> Iterator[None]:
        if self._closed:  # Another thread is ending the worker, and nothing new must outlive it.
            raise RummysimError("The workers have been stopped.")
        if not program.process and len(running := self._running()) >= MOST_PROGRAMS:
            # Tables come round in turn, so the one that has just played will wait longest.
            self._stop([idle for idle in running if idle not in self._seated.values()][-1])
        if self._shared.activity == REPEATING:
            yield
            return
        if program not in self._seen:
            self._seen.add(program)
            with self._shared.doing(IDLE):
                self._watching[program] = self._watch(program)
        with self._shared.doing(LOADING, self._shared.running_entrant):
            yield

    def _end_watch(self, program: Program) -> None:
        if watch := self._watching.pop(program, None):
            watch.end(self._files[program].access)

    def end_watches(self) -> None:
        for program in list(self._watching):
            self._end_watch(program)

    def process_changed(self) -> None:
        pids = [program.process.pid for program in self._running() if program.process]
        self._shared.programs[:] = pids + [0] * (MOST_PROGRAMS - len(pids))

    def log(self, program: Program, direction: str, lines: bytes) -> None:
        if self._shared.activity != REPEATING:
            play = self._shared.play
            game = play.game - (play.stage == START_GAME)  # A result is told once its game has been counted.
            start = f"game {game} {program.label} {direction} ".encode(errors="replace")
            self.send_log(b"".join(start + line + b"\n" for line in lines.splitlines()))

    def drop(self, programs: list[Program], deadline: float | None = None) -> None:
        for program in programs:
            self._end_watch(program)
            program.stop(deadline)
            del self._files[program]

    def drop_users_of(self, files: FileWatch) -> None:
        self.drop([program for program, used in self._files.items() if used is files])

    def close(self) -> None:
        """All get their grace at once."""
        deadline, running, self._closed = time.monotonic() + GRACE_SECONDS, self._running(), True
        for program in running:
            if process := program.process:
                process.close_input()
        for program in running:
            program.stop(deadline)
