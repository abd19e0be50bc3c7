"""A `Module` holds all that is known of one bot while the bot is compiled."""

from collections.abc import Callable, Hashable, Mapping
from types import FunctionType
from typing import Any, NamedTuple

from rummysim.jit.compiler import layout
from rummysim.jit.compiler.builder import Function, Slot
from rummysim.jit.compiler.code import Code
from rummysim.jit.compiler.conversions import Object
from rummysim.jit.compiler.errors import Obstacle, Place, UnsupportedError
from rummysim.jit.compiler.llvm_module import LlvmModule
from rummysim.jit.compiler.snapshots import Constants
from rummysim.jit.compiler.types import Type, Value


class Walker(NamedTuple):
    """A `Walker` lets the modules that compile nested constructs call each other without circular imports."""

    run_body: Callable[..., None]
    evaluate: Callable[..., Value]
    call: Callable[..., Value]


class Module(LlvmModule):
    def __init__(self, walker: Walker, bindings: Mapping[Any, Any]) -> None:
        """Starts an empty module. `bindings` maps each late-bound function to the function called in its place."""
        super().__init__()
        self.walker, self.bindings = walker, bindings
        self.constants = Constants(self.table)
        self.codes: dict[FunctionType, Code] = {}
        self.functions: dict[Hashable, Function] = {}
        self.function_count = 0
        self.stack: list[Function] = []
        self.carried: dict[Hashable, dict[Slot, Type]] = {}  # What each loop changes.
        self.cells: dict[tuple[int, str], Object] = {}  # See `rebinding`.
        self.allocates = False
        self.surveying = False  # The bot does not compile, and this pass only lists the obstacles.
        self.noted: set[Obstacle] = set()  # The obstacles met, even in code that was later discarded.
        self.places: dict[Place | None, int] = {None: 0}
        self.memos: dict[int, int] = {}
        self._paths: dict[Hashable, int] = {}

    def path(self, *steps: Hashable) -> int:
        """Returns the number that identifies a chain of calls."""
        return self._paths.setdefault(steps, len(self._paths))

    def place_number(self, place: Place | None) -> int:
        return self.places.setdefault(place, len(self.places))

    def memo_number(self, function: Any) -> int:
        if self.memos.setdefault(id(function), len(self.memos)) >= layout.MOST_MEMOS:
            raise UnsupportedError(f"more than {layout.MOST_MEMOS} functions are cached; take some of the caches off")
        return self.memos[id(function)]
