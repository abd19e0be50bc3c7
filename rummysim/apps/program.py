"""A `Program` is a WebAssembly module in the making: one engine, some kernels, and bots with their data."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from rummysim.apps.seated_bot import SeatedBot
from rummysim.bots.compiled.machine_code import Portable, compiled_bundled
from rummysim.engine.game_type import GameType
from rummysim.engine.kernels import KernelApart, KernelsApart, engine_bitcode
from rummysim.engine.state import DROPPING, Seat
from rummysim.jit.compiler.errors import BAILOUTS, CATCHABLE, STATUS_BITS
from rummysim.jit.compiler.llvm_module import CONSTANTS, PREFIX
from rummysim.jit.compiler.numpy_loops import LoopPart
from rummysim.jit.compiler.products import STATUS
from rummysim.jit.decorators import kernel_symbol
from rummysim.jit.wasm import binary, codegen, support

_REASONS = ["", *(f"it raised {error.__name__}" for error in CATCHABLE), *BAILOUTS.values()]


def _words(numbers: Any) -> bytes:
    return np.array(numbers, "<i8").tobytes()


class Program:
    """`root` is the record that each kernel is given first. It is laid out as it is when `module` is called."""

    def __init__(self, game: GameType, kernels: KernelsApart, root: ctypes.Structure) -> None:
        self._game, self._root, self.memory = game, root, binary.Memory()
        self._address = self.memory.reserve(ctypes.sizeof(root))
        self._pieces: dict[str | bytes, None] = dict.fromkeys([engine_bitcode(), engine_bitcode(game.engine)])
        self._pieces[kernels.bitcode(game.engine)] = None
        self._table: list[str] = []
        self._exports: dict[str, str] = {}  # The symbol for each name.
        self._constants: dict[tuple[str, bytes], int] = {}
        forced = self._function(kernel_symbol(game.forced_move)) if game.forced_move else 0
        self.greedy = Seat(forced=forced)
        self.greedy = self.seat(compiled_bundled(f"{game.bundled_prefix}greedy", game).portable).seat

    def address_of(self, part: Any) -> int:
        """Returns the address in the module of a part of `root`."""
        return self._address + ctypes.addressof(part) - ctypes.addressof(self._root)

    def _function(self, name: str) -> int:
        self._table += [name] * (name not in self._table)
        return 1 + self._table.index(name)

    def _loop(self, part: LoopPart) -> int:
        if part.table != "functions":
            return 0
        name, text = support.loop_for(part)
        self._pieces[text] = None
        return self._function(name)

    def _add_code(self, bot: Portable) -> tuple[str, int]:
        """Returns the prefix of the bot's symbols, and the address of its constants. Equal bots share both."""
        facts, key = bot.facts, (bot.text, bot.facts.constants)
        if key not in self._constants:
            address = self._constants[key] = self.memory.reserve(len(facts.constants))
            self.memory.contents[address] = facts.constants_at(address, map(self._loop, facts.externals))
        address = self._constants[key]
        text = bot.text.partition("\n")[2].replace(CONSTANTS, f"inttoptr (i32 {address} to ptr)")
        self._pieces[text.replace(PREFIX, f"@bot{address}_")] = None
        return f"bot{address}_", address

    def seat(self, bot: Portable) -> SeatedBot:
        """Adds a bot with a memory of its own. Greedy makes the decisions that it leaves out."""
        (prefix, constants), memory = self._add_code(bot), self.memory
        seat, start = Seat.from_buffer_copy(self.greedy), bot.start.at(constants)
        for decision in bot.decisions:
            setattr(seat, decision, self._function(prefix + decision))
        seat.memory = memory.reserve(start.size)
        places = [(memory.text(place.file), place.line) if place else (0, 0) for place in bot.facts.places]
        seated = SeatedBot(seat, image=memory.add(start.image), image_size=len(start.image))
        seated.places, seated.reasons = memory.add(_words(places)), memory.add(_words(list(map(memory.text, _REASONS))))
        seated.status, seated.reason_bits = seat.memory + 8 * STATUS, STATUS_BITS
        for phase, decision in self._game.asked_in.items():
            seated.by_phase[phase - DROPPING] = getattr(seat, decision)
        return seated

    def export(self, kernel: KernelApart[Any]) -> None:
        """Exports a kernel that takes `root` and numbers. All are 32 bits wide, and FAILED is -1."""
        name, numbers = kernel.body.__name__, range(kernel.body.__code__.co_argcount - 1)
        self._exports[name] = f"export_{name}"
        self._pieces[
            f"""
declare i64 @{name}(ptr{", i64" * len(numbers)})
define i32 @export_{name}({", ".join(f"i32 %n{n}" for n in numbers)}) {{
  {" ".join(f"%wide{n} = zext i32 %n{n} to i64" for n in numbers)}
  %word = call i64 @{name}(ptr inttoptr (i32 {self._address} to ptr){"".join(f", i64 %wide{n}" for n in numbers)})
  %result = trunc i64 %word to i32
  ret i32 %result
}}"""
        ] = None

    def export_numbers(self, numbers: Mapping[str, int]) -> None:
        for name, number in numbers.items():
            self._exports[name] = f"export_{name}"
            self._pieces[f"define i32 @export_{name}() {{ ret i32 {number} }}"] = None

    def module(self) -> bytes:
        self.memory.contents[self._address] = bytes(self._root)
        code = codegen.object_file(list(self._pieces), [*self._table, *self._exports.values()])
        return binary.completed(code, self.memory, self._table, self._exports)
