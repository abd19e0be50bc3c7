"""A `ProgramProcess` is a program's process and its pipes. Reads and writes block: the worker's parent ends a hang."""

import dataclasses
import os
import re
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from rummysim.bots.failures import ILLEGAL, LOAD, NOT_ITS_OWN, TOO_LARGE, StrategyFailedError, how_it_ended
from rummysim.bots.sources.source import Source
from rummysim.bots.supervisor import Supervisor
from rummysim.bots.workspace import Workspace
from rummysim.common import limits
from rummysim.common.text import printable
from rummysim.sandbox.rights import Rights
from rummysim.sandbox.runtimes import installations_named, readable_paths

GRACE_SECONDS = 5.0  # From closing a program's input until killing the program.
_USUAL_REPLY_BYTES, _SCRIPT_BYTES = 256, 4096
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_CURES = {
    r"denied|not permitted|no such file|cannot find module|(file|class)notfound": f"{NOT_ITS_OWN}, or --trust",
    r"out ?of ?memory|memoryerror|cannot allocate|bad_alloc|allocation failed": TOO_LARGE,
}


def find_program(name: str, folder: Path) -> str | None:
    """Returns the file that a command's first word starts when the command is run in `folder`, or None."""
    beside, bare = os.path.abspath(folder / name), not os.path.dirname(name)
    if sys.platform != "win32":
        return shutil.which(name if bare else beside)
    # As in cmd.exe, the folder comes before PATH, and the suffix may be left out.
    suffixes = ("",) if name.lower().endswith(_WINDOWS_SUFFIXES) else _WINDOWS_SUFFIXES
    places = [beside, *(os.path.join(part.strip('"'), name) for part in os.get_exec_path() if bare and part)]
    paths = (os.path.abspath(place + suffix) for place in places for suffix in suffixes)
    return next(filter(os.path.lexists, paths), None)


def _on_the_copy(command: Sequence[str], folder: Path, source: Source, workspace: Workspace) -> list[str]:
    """Returns the command with the workspace's files in place of the originals, and with its program's full path."""
    own = [Path(os.path.abspath(source.home / name)) for name in source.files]
    originals = sorted({str(level) for path in own for level in (path, path.parent) if level.name}, key=len)
    words = []
    for word in command:
        original = next((path for path in reversed(originals) if re.search(rf"{re.escape(path)}($|[:;])", word)), "")
        words.append(word.replace(original, str(workspace.place_of(Path(original)))) if original else word)
    is_own = Path(os.path.abspath(folder / command[0])) in own
    return [find_program(words[0], workspace.folder if is_own else folder) or words[0], *words[1:]]


def _with_runtimes(rights: Rights, command: Sequence[str], folder: Path, source: Source) -> Rights:
    """Adds to the rights the installations that the command or a script names, such as a virtual environment."""
    scripts = [content[:_SCRIPT_BYTES] for content in source.files.values() if content.startswith(b"#!")]
    words = {*command, *map(os.fsdecode, re.findall(rb"[\w./-]*/[\w./-]+", b" ".join(scripts)))}
    usual = readable_paths()
    parts = (str(p) for p in installations_named(sorted(words), folder) if p not in usual or folder in p.parents)
    return dataclasses.replace(rights, allowed=(*rights.allowed, *dict.fromkeys(parts)))


class ProgramProcess:
    def __init__(self, source: Source, command: Sequence[str], folder: str, supervisor: Supervisor) -> None:
        with supervisor.untimed():
            rights = _with_runtimes(supervisor.rights, command, Path(folder), source)
            self._workspace, self._waiting = Workspace(source, rights, folder), supervisor.waiting
            words = _on_the_copy(command, Path(folder), source, self._workspace)
            try:
                self._process = self._workspace.start(supervisor.show, words)
            except OSError as error:
                raise StrategyFailedError(LOAD, f"could not start: {error}") from None
        self._output, self._unread = self._process.output, b""

    def write(self, text: bytes | memoryview) -> bool:
        """Writes to the program's input. Returns False if the pipe is closed."""
        self._waiting[0] = self._process.pid
        written, self._waiting[0] = self._process.write(text), 0
        return written

    def read_line(self) -> bytes:
        """Returns the program's next line, or b"" if its output has ended."""
        self._waiting[0] = self._process.pid
        received = latest = self._unread or self._output.read(_USUAL_REPLY_BYTES)
        longest = limits.REPLY_KB * 1024
        while latest and b"\n" not in latest and len(received) < longest + 2:
            latest = self._output.read(longest)
            received += latest
        self._waiting[0] = 0
        text, ending, self._unread = received.partition(b"\n")
        if len(text) > longest + text.endswith(b"\r"):
            raise StrategyFailedError(ILLEGAL, f"sent a reply longer than the limit of {limits.REPLY_KB} KB")
        return text + ending

    def ending(self) -> str:
        return how_it_ended(self._process) if self.end(time.monotonic() + 0.2) else "closed its input or output"

    def cure(self) -> str:
        """Returns a recent error line in which the program met a limit, with the cure, to end a sentence with."""
        lines = self._workspace.in_users_terms(self._process.last_printed.decode(errors="replace")).splitlines()
        for signs, cure in _CURES.items():
            if line := next((line for line in lines if re.search(signs, line, re.IGNORECASE)), None):
                return f" ({printable(line.strip())[:300]}). {cure}"
        return ""

    def close_input(self) -> None:
        self._process.input.close()

    def end(self, deadline: float = 0) -> bool:
        """Kills the program at `deadline` on the monotonic clock. Returns whether it had ended by itself."""
        ended = self._process.end(deadline)
        self._workspace.delete()
        return ended
