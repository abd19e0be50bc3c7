"""This module prints results to standard output, and all else to standard error."""

import json
import logging
import os
import sys
from contextlib import suppress

from rummysim.common.text import printable

INTERRUPTED = 130


def note(text: str) -> None:
    with suppress(OSError):  # A notice is not worth ending a run for.
        print(printable(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"Error: {text}")


def print_json(document: object, *, one_line: bool = False) -> None:
    if one_line:
        print(json.dumps(document, allow_nan=False))
    else:
        json.dump(document, sys.stdout, allow_nan=False, indent=2)  # A large sweep is 50 MB, so it is streamed.
        print()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def log_to_stderr() -> None:
    log = logging.getLogger("rummysim")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)


def silence_dask() -> None:
    """Stops dask from logging a traceback for each error that it also raises. Call this before importing dask."""
    os.environ.setdefault(
        "DASK_LOGGING",
        repr(
            dict.fromkeys(
                ["distributed", "distributed.client", "tornado", "tornado.application", "asyncio"], "critical"
            )
        ),
    )
