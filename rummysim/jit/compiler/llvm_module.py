"""This module collects what the functions of one LLVM module share, and writes its text."""

from collections.abc import Hashable

from rummysim.jit.compiler.scopes import Variable
from rummysim.jit.compiler.types import TypeTable

PREFIX = "@exported."  # The code's digest replaces this prefix, so that each bot has symbols of its own.
CONSTANTS = f"{PREFIX}constants"


class LlvmModule:
    def __init__(self) -> None:
        self.table = TypeTable()
        self.anywhere = self.table.site("anywhere")  # Stands for memory that no type leads to.
        self.maybe_unbound: set[Variable] = set()
        self._regions: dict[Hashable, int] = {}
        self._texts: dict[str, int] = {}
        self._declarations: dict[str, None] = {}

    def alias_tag(self, region: Hashable) -> str:
        return f"!tbaa !{3 + 2 * self._regions.setdefault(region, len(self._regions))}"

    def text(self, string: str) -> str:
        return f"ptrtoint (ptr @text.{self._texts.setdefault(string, len(self._texts))} to i64)"

    def declare(self, declaration: str) -> None:
        self._declarations[declaration] = None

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
