"""Starts the command. It takes Ctrl-C in hand before anything slow is imported."""

import os
import signal
from typing import NoReturn


def main() -> NoReturn:
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: os._exit(130))  # There is nothing to tidy yet.
    from rummysim.commands import main as command

    command.main()


if __name__ == "__main__":
    main()
