"""This module says where things lie in a seat's memory.

The memory holds a header, `me`, the globals that change, a heap that lasts for the game, and scratch memory that lasts
for a move. Nothing is freed one by one, so a move that raises leaks nothing.
"""

from rummysim.jit.compiler.builder import Builder
from rummysim.jit.compiler.products import STATUS
from rummysim.jit.compiler.runtime.primitives import Managed
from rummysim.jit.compiler.types import Site, width

# The words of the header. Each heap's top is followed by its end.
RELOCATED, DEPTH, RELOCATIONS, ROOTS, SEED = 0, *range(STATUS + 1, 6)
SCRATCH_START, SCRATCH_TOP, SCRATCH_END, HEAP_TOP, HEAP_END, MEMOS = range(6, 12)
MOST_MEMOS = 14
HEADER_WORDS = MEMOS + MOST_MEMOS


def read_header(builder: Builder, word: int) -> str:
    return builder.load(builder.address("%memory", 8 * word), ("header", word))


def write_header(builder: Builder, word: int, value: str) -> None:
    builder.store(builder.address("%memory", 8 * word), value, ("header", word))


def release_scratch(builder: Builder, top: str) -> None:
    # The memory will be used again under other alias tags, so no access may move past this point.
    builder.do('fence syncscope("singlethread") seq_cst')
    write_header(builder, SCRATCH_TOP, top)


def flag_words(site: Site) -> int:
    """Returns the number of flag words at an object's start. A bot's own object has an "is set" bit for each field."""
    return 0 if issubclass(site.cls, Managed) else len(site.fields) // 64 + 1


def offset_of(site: Site, name: str | None = None) -> int:
    """Returns the offset of a field in words, or without a name the size of the object."""
    offset = flag_words(site)
    for other, type_ in site.fields.items():
        if other == name:
            break
        offset += width(type_)
    return offset
