"""These errors and statuses say why code does not compile, and why compiled code gives a move back to Python."""

from dataclasses import dataclass

# The status of a compiled call is 0, or the number of one of these, with the number of a `Place` in the higher bits.
CATCHABLE = (KeyError, IndexError, ValueError, ZeroDivisionError, StopIteration, AssertionError)
UNFORESEEN, OVERFLOW, OUT_OF_MEMORY, TOO_DEEP, TIES, RESUMED = range(len(CATCHABLE) + 1, len(CATCHABLE) + 7)
STATUS_BITS = 8
BAILOUTS = {
    UNFORESEEN: "this step meets values, or an exception, that only Python handles; test for that case beforehand",
    OVERFLOW: "a whole number does not fit in 64 bits, or in its NumPy type; use a float or a wider type",
    OUT_OF_MEMORY: "it needs more memory than compiled bots get; make fewer or smaller lists",
    TOO_DEEP: "its calls nest more than 200 deep; use a loop",
    TIES: 'np.argsort leaves ties in an order that depends on the CPU; add kind="stable"',
    RESUMED: "a generator goes on after a loop or next() has left it; make a list of it, and take iter() of that",
}


def status_of(error: type[BaseException]) -> int:
    return CATCHABLE.index(error) + 1 if error in CATCHABLE else UNFORESEEN


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(frozen=True, order=True)
class Obstacle:
    place: Place
    reason: str  # What does not compile, and what to change.

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class UnsupportedError(Exception):
    """This error says that one construct cannot be compiled. The nearest frame of the bot's own code adds the place."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place: Place | None = None


class UnreachableError(Exception):
    """This error says that control never gets past the code that was just compiled."""


class NotCompilableError(Exception):
    """This error says that a bot is valid Python but has to run interpreted. Its arguments are the obstacles' text."""

    def __str__(self) -> str:
        return "\n".join(self.args)
