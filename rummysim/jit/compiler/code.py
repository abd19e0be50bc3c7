"""A `Code` is a function's source and origin, before the function is compiled for any types."""

import enum
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType

from rummysim.jit.compiler.errors import Place
from rummysim.jit.compiler.scopes import Scope


class Origin(enum.Enum):
    BOT = enum.auto()
    RUNTIME = enum.auto()  # Our versions of Python's and NumPy's types and functions.
    ENGINE = enum.auto()


@dataclass(frozen=True)
class Code:
    scope: Scope
    function: FunctionType  # The outermost function around the scope, which supplies the globals.
    origin: Origin

    @property
    def place(self) -> Place:
        return Place(Path(self.function.__code__.co_filename).name, self.scope.node.lineno)
