"""A program's process and its pipes. Reads and writes block: the worker's parent ends a hang."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rummysim import limits
from rummysim.bots.failures import ILLEGAL, LOAD, StrategyFailedError

GRACE_SECONDS = 5.0  # From the end of its input until it is killed.
_USUAL_REPLY_BYTES = 256


def kill_process_tree(pid: int) -> None:
    """Ends a process that leads a group, and all that it has started."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False, timeout=10)
        else:
            os.killpg(pid, signal.SIGKILL)


class ProgramProcess:
    def __init__(self, command: Sequence[str], folder: Path) -> None:
        try:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
                process_group=None if sys.platform == "win32" else 0,  # A wrapper's children must end with it.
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
        if not (ended and sys.platform == "win32"):
            kill_process_tree(self.pid)
        self._child.kill()
        self._child.wait()
        self._output.close()
        return ended
