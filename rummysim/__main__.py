"""This module starts the `rummysim` command, and handles Ctrl-C before anything slow is imported."""

import gc
import os
import signal
from typing import NoReturn


def main() -> NoReturn:
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: os._exit(130))  # There is nothing to tidy yet.
    gc.set_threshold(500_000)  # Imports make many objects and little garbage, so the first collection can wait.
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    from rummysim.commands import main as command

    command.main()


if __name__ == "__main__":
    main()
