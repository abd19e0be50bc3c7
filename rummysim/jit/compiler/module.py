"""All that the functions of one bot share, and the text of their LLVM module."""

from collections.abc import Hashable
from types import FunctionType
from typing import TYPE_CHECKING, Any

from rummysim.engine.game_type import GameType
from rummysim.jit.compiler import heap
from rummysim.jit.compiler.builder import Builder, Slot
from rummysim.jit.compiler.conversions import Object
from rummysim.jit.compiler.errors import Obstacle, Place, UnsupportedError
from rummysim.jit.compiler.frames import Code
from rummysim.jit.compiler.scopes import Variable
from rummysim.jit.compiler.snapshots import Constants
from rummysim.jit.compiler.types import Type, TypeTable

if TYPE_CHECKING:
    from rummysim.jit.compiler.functions import Function

PREFIX = "@exported."  # The code's digest takes its place, so that each bot has symbols of its own.
CONSTANTS = f"{PREFIX}constants"


class Module:
    def __init__(self, game: GameType) -> None:
        self.game = game
        self.table = TypeTable()
        self.constants = Constants(self.table)
        self.anywhere = self.table.site("anywhere")  # Stands for memory that no type leads to.
        self.codes: dict[FunctionType, Code] = {}
        self.functions: dict[Hashable, Function] = {}
        self.function_count = 0
        self.stack: list[Function] = []
        self.carried: dict[Hashable, dict[Slot, Type]] = {}  # What each loop changes.
        self.maybe_unbound: set[Variable] = set()
        self.cells: dict[tuple[int, str], Object] = {}  # See `rebinding`.
        self.allocates = False
        self.surveying = False  # The bot does not compile, and this pass only lists the obstacles.
        self.noted: set[Obstacle] = set()  # Those in code that was later thrown away too.
        self.places: dict[Place | None, int] = {None: 0}
        self.memos: dict[int, int] = {}
        self._paths: dict[Hashable, int] = {}
        self._regions: dict[Hashable, int] = {}
        self._texts: dict[str, int] = {}
        self._declarations: dict[str, None] = {}

    def path(self, *steps: Hashable) -> int:
        """A number for a chain of calls."""
        return self._paths.setdefault(steps, len(self._paths))

    def place_number(self, place: Place | None) -> int:
        return self.places.setdefault(place, len(self.places))

    def memo_number(self, function: Any) -> int:
        if self.memos.setdefault(id(function), len(self.memos)) >= heap.MOST_MEMOS:
            raise UnsupportedError(f"more than {heap.MOST_MEMOS} functions are cached; take some of the caches off")
        return self.memos[id(function)]

    def alias_tag(self, region: Hashable) -> str:
        return f"!tbaa !{3 + 2 * self._regions.setdefault(region, len(self._regions))}"

    def text(self, string: str) -> str:
        return f"ptrtoint (ptr @text.{self._texts.setdefault(string, len(self._texts))} to i64)"

    def declare(self, declaration: str) -> None:
        self._declarations[declaration] = None

    def intrinsic(self, builder: Builder, type_: str, name: str, *arguments: str) -> str:
        """Calls a function of floats. LLVM must not work out those of the C library by rules of its own."""
        attributes = "" if name.startswith("llvm.") else "nobuiltin nounwind willreturn memory(none)"
        self.declare(f"declare {type_} @{name}({', '.join([type_] * len(arguments))}) {attributes}")
        return builder.emit(f"call {type_} @{name}({', '.join(f'{type_} {word}' for word in arguments)})")

    def constants_extent(self, builder: Builder) -> tuple[str, str]:
        return f"ptrtoint (ptr {CONSTANTS} to i64)", builder.emit("load i64, ptr @constants.size")

    def assemble(self, definitions: list[str], constant_bytes: int, roots: list[int]) -> str:
        lines = [
            f"{CONSTANTS} = global [{constant_bytes} x i8] zeroinitializer, align 64",
            f"@constants.size = private constant i64 {constant_bytes}",
            *self._declarations,
            *definitions,
            '!0 = !{!"branch_weights", i32 1, i32 100000}',
            '!1 = !{!"regions"}',
        ]
        for number, offset in enumerate(roots):
            address = f"ptrtoint (ptr getelementptr (i8, ptr {CONSTANTS}, i64 {offset}) to i64)"
            lines.append(f"@root.{number} = private constant i64 {address}")
        for string, number in self._texts.items():
            letters = ", ".join(f"i64 {ord(letter)}" for letter in string + "\0")
            lines.append(f"@text.{number} = private constant [{len(string) + 1} x i64] [{letters}]")
        for number in range(2, 2 + 2 * len(self._regions), 2):
            lines += [f'!{number} = !{{!"r{number}", !1, i64 0}}', f"!{number + 1} = !{{!{number}, !{number}, i64 0}}"]
        return "\n".join(lines)
