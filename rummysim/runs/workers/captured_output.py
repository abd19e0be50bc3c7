"""This module collects what the workers of one executor send besides their results."""

import logging
import sys
import threading

from rummysim.common import limits

log = logging.getLogger("rummysim")


class CapturedOutput:
    """`CapturedOutput` buffers what strategies print, up to a limit, and the lines to and from programs."""

    def __init__(self, echo: bool = False) -> None:
        self._echo, self._kept, self._room = echo, bytearray(), limits.LOG_MB * 2**20
        self._protocol = bytearray()
        self._logged: set[str] = set()
        self._lock = threading.Lock()

    def add(self, text: bytes) -> None:
        if self._echo:
            print(text.decode(errors="replace"), end="", file=sys.stderr, flush=True)
        with self._lock:
            self._kept += text[: self._room]
            if 0 < self._room <= len(text):
                self._kept += f"\n[The log stops here, at its limit of {limits.LOG_MB} MB.]\n".encode()
            self._room = max(0, self._room - len(text))

    def log_once(self, level: int, message: str) -> None:
        """Logs a message only the first time, since every worker sends it."""
        with self._lock:
            is_new = message not in self._logged
            self._logged.add(message)
        if is_new:
            log.log(level, "%s", message)

    def take(self) -> bytes:
        with self._lock:
            taken, self._kept = bytes(self._kept), bytearray()
        return taken

    def add_protocol(self, lines: bytes) -> None:
        with self._lock:
            self._protocol += lines

    def take_protocol(self) -> bytes:
        with self._lock:
            taken, self._protocol = bytes(self._protocol), bytearray()
        return taken
