"""A program's process and its pipes. Reads and writes block: the worker's parent ends a hang."""

import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rummysim import limits
from rummysim.bots.failures import ILLEGAL, LOAD, StrategyFailedError
from rummysim.process_tree import kill_tree, start_tree

GRACE_SECONDS = 5.0  # From the end of its input until it is killed.
_USUAL_REPLY_BYTES = 256
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


def find_program(name: str, folder: Path) -> str | None:
    """The file that a command's first word starts, when it is run in `folder`."""
    beside, bare = os.path.abspath(folder / name), not os.path.dirname(name)
    if sys.platform != "win32":
        return shutil.which(name if bare else beside)
    # As in cmd.exe, the folder comes before PATH, and the suffix may be left out.
    suffixes = ("",) if name.lower().endswith(_WINDOWS_SUFFIXES) else _WINDOWS_SUFFIXES
    places = [beside, *(os.path.join(part.strip('"'), name) for part in os.get_exec_path() if bare and part)]
    paths = (os.path.abspath(place + suffix) for place in places for suffix in suffixes)
    return next(filter(os.path.lexists, paths), None)


class ProgramProcess:
    def __init__(self, command: Sequence[str], folder: Path) -> None:
        if sys.platform == "win32":  # It looks neither in the child's folder nor for a .cmd file.
            command = [find_program(command[0], folder) or command[0], *command[1:]]
        try:
            self._child = start_tree(
                command,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
            )
        except OSError as error:
            raise StrategyFailedError(LOAD, f"could not start: {error}") from None
        assert self._child.stdin and self._child.stdout
        self._input, self._output, self.pid = self._child.stdin, self._child.stdout, self._child.pid
        self._unread = b""

    def write(self, text: bytes | memoryview) -> bool:
        """False if it has gone."""
        try:
            while (sent := self._input.write(text)) < len(text):
                text = text[sent:]
        except OSError:
            return False
        return True

    def read_line(self) -> bytes:
        """Empty if it has gone."""
        received = latest = self._unread or self._output.read(_USUAL_REPLY_BYTES)
        longest = limits.REPLY_KB * 1024
        while latest and b"\n" not in latest and len(received) < longest + 2:
            latest = self._output.read(longest)
            received += latest
        text, ending, self._unread = received.partition(b"\n")
        if len(text) > longest + text.endswith(b"\r"):
            raise StrategyFailedError(ILLEGAL, f"sent a reply longer than the limit of {limits.REPLY_KB} KB")
        return text + ending

    def falls_silent(self, seconds: float) -> bool:
        """Whether it reads all its input and then says nothing for this long. On Windows that cannot be told."""
        if sys.platform == "win32" or self._unread:
            return False
        import fcntl
        import termios

        quiet = 0.0
        while quiet < seconds:
            if select.select([self._output], [], [], 0.02)[0]:
                return False
            waiting = any(fcntl.ioctl(self._input, termios.FIONREAD, bytes(4)))
            quiet = 0.0 if waiting else quiet + 0.02
        return True

    def ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            return f"exited with status {self._child.wait(0.2)}"
        return "closed its input or output"

    def close_input(self) -> None:
        self._input.close()

    def end(self, deadline: float = 0) -> bool:
        """Kills what is left of it by `deadline` on the monotonic clock. Returns whether it ended of itself."""
        self.close_input()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(max(deadline - time.monotonic(), 0))
        ended = self._child.returncode is not None
        kill_tree(self.pid)
        self._child.kill()
        self._child.wait()
        self._output.close()
        return ended
