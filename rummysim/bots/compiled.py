"""A strategy's machine code: found in the cache by content, or made."""

import functools
import json
import logging
from dataclasses import dataclass
from pathlib import Path

from rummysim.bots import reach
from rummysim.bots.definition import Definition, load_definition
from rummysim.bots.memory import Field, NotCompilableError
from rummysim.bots.naming import DECISIONS
from rummysim.bots.sources import BUNDLED, python_source
from rummysim.engine.build import engine_digest, load_engine
from rummysim.engine.state import Seat
from rummysim.native import library

log = logging.getLogger("rummysim")
_REFUSAL = b"not compilable:"


@dataclass(frozen=True)
class Compiled:
    addresses: dict[str, int]
    fields: tuple[Field, ...]

    def seat(self) -> Seat:
        """What the strategy leaves out plays as greedy."""
        return Seat(*(self.addresses.get(name) or getattr(greedy_seat(), name) for name in DECISIONS))


@functools.cache
def _compiler_digest() -> bytes:
    return (engine_digest() + library.source_digest(Path(__file__).parent)).encode()


def compile_definition(definition: Definition, fields: tuple[Field, ...], name: str) -> Compiled:
    """Raises NotCompilableError for a strategy that has to run interpreted."""
    load_engine()
    decisions = {key: (d.function, d.arguments) for key, d in definition.decisions.items()}
    reached = reach.describe([decisions, definition.methods(), repr(fields)], [], set())
    key = f"bot_{library.digest([_compiler_digest(), *reached])}_"

    def build() -> bytes:
        log.info("Compiling %s. This happens once for each version of it.", name)
        from rummysim.bots.translating import translate

        try:
            return translate(definition, fields, key)
        except NotCompilableError as refusal:
            return _REFUSAL + json.dumps(refusal.args).encode()

    code = library.cached(key, build)
    if code.startswith(_REFUSAL):
        raise NotCompilableError(*json.loads(code.removeprefix(_REFUSAL)))
    library.link(key, code)
    return Compiled({name: library.symbol_address(key + name) for name in decisions}, fields)


@functools.cache
def greedy_seat() -> Seat:
    return compile_definition(load_definition(python_source(BUNDLED / "greedy.py")), (), "greedy").seat()
