"""A bot that has crossed as plain data compiles as the live one does, and hostile data gets nowhere."""

import contextlib
import functools
import io
import os
import pickle
import random
import subprocess
import sys
import textwrap
import uuid

import pytest
from helpers import ROOT, load_here

from rummysim.bots.compiled import stand_ins
from rummysim.bots.compiled.export import export
from rummysim.bots.compiled.interface import interface_of
from rummysim.bots.compiled.machine_code import Compiled
from rummysim.bots.compiled.stand_ins import StandIn
from rummysim.bots.definition import bundled_definition
from rummysim.bots.sources.source import BUNDLED
from rummysim.games import game_type
from rummysim.jit.compiler import classes
from rummysim.jit.compiler.code import Origin
from rummysim.jit.compiler.errors import NotCompilableError, UnsupportedError
from rummysim.jit.compiler.translation import Translation

# The other bots in tests/bots are compiled from stand-ins, and compared with their Python, in test_modes.py.
BOTS = [*sorted((ROOT / "tests/bots/same-moves").glob("*.py")), *sorted(BUNDLED.glob("[b-h]*.py"))]
IMPORTS = """
import abc, collections, dataclasses, enum, fractions, functools, logging, math, numbers, operator, random, time, typing
import numpy as np
from rummysim.bot import *
"""
# The top of a file, and an expression in a move.
AWKWARD = {
    "slots": (
        """
        class A:
            __slots__ = ("x", "__y", "unset")
            def __init__(self): self.x, self.__y = self, 2
            @property
            def y(self): return self.__y
        @dataclasses.dataclass(slots=True, frozen=True)
        class B:
            x: int = 1
            y: tuple = dataclasses.field(default=(), kw_only=True)
        a, table = A(), {B(): 1, B(2): 2}
        """,
        "a.x.y + table[B(view.turn)]",
    ),
    "typing": (
        """
        T = typing.TypeVar("T")
        class Judge(typing.Protocol):
            def judge(self): ...
        class Box(Judge, typing.Generic[T]):
            def __init__(self, x): self.x = x
            def __init_subclass__(cls): cls.mark = 3
        class Crate(Box[int]): pass
        """,
        "Box[int](1).x + Crate(2).mark + isinstance(Crate(1), Box) + isinstance(view.turn, numbers.Integral)",
    ),
    "enums": (
        """
        class Base(enum.Enum):
            def twice(self): return 2 * self.mass
        class Planet(Base):
            A, B, ALIAS = (1, [2]), (3, [4]), (1, [2])
            def __init__(self, mass, moons): self.mass, self.moons = mass, moons
        class Word(str, enum.Enum):
            X = "x"
        Level, Bits = enum.IntEnum("Level", "LOW HIGH"), enum.Flag("Bits", "A B")
        """,
        "Planet.ALIAS.twice(), Planet.B.moons[0], len(Planet), f'{Word.X} {Level.LOW}', Bits.B.value, Word('x')",
    ),
    "callables": (
        """
        class A:
            def f(self, x): return x
        def counter(n):
            return lambda *more, step=2, **named: n + step
        f, g, h = A().f, functools.partial(max, 1, key=abs), operator.attrgetter("rank")
        comb, count, lower, suit = functools.cache(math.comb), counter(3), str.lower, Cards.of_suit
        ranked = ALL_CARDS.of_rank
        """,
        "f(1), g(view.turn), h(view.top), comb(5, view.turn), count(), lower('A'), suit(view.hand, 1), ranked(2)",
    ),
    "data": (
        """
        MARK, space = object(), __import__("types").SimpleNamespace(x=[float("nan"), -0.0], y=range(3))
        holes = set(range(0, 800, 8)); holes.pop(); holes -= {16, 64}
        keyed = {frozenset({1, 9}): Card("As"), frozenset(): Card("2s")}
        queue, counts = collections.deque([STOCK, meld(Cards("As 2s 3s"))], 5), collections.Counter("aab")
        Pair = collections.namedtuple("Pair", "a def", rename=True, defaults=[[1]])
        """,
        "MARK is None, space.x, list(holes), keyed[frozenset({1, 9})], queue[1], counts['a'], Pair(1), [*{64, 8, 0}]",
    ),
    "views": (
        """
        whole = np.asfortranarray(np.arange(12, dtype=np.float32).reshape(3, 4))
        part, wide, half, kind = whole[::-1, 1::2], np.broadcast_to(whole[0], (2, 4)), np.float32(0.5), np.dtype("i2")
        """,
        "whole[1, 2], part[0, 1], wide[1, 1] * half, np.zeros(2, kind), np.pi",
    ),
    "logging": ("log = logging.getLogger('quiet bot')", "log.debug('a'), logging.debug('b')"),
    "unused": (
        "config = __import__('types').SimpleNamespace(ratio=fractions.Fraction(1, 2), n=2)",
        "config.n",
    ),
    "own hash": ("class K:\n    def __hash__(self): return 1\ntable = {K(): 1}", "len(table)"),
    "library base": ("class D(dict): pass", "D()"),
    "library object": ("ratio = fractions.Fraction(1, 2)", "ratio + 1"),
    "objects in an array": ("table = np.array([None])", "table[0]"),
    "no text": ("f = eval('lambda: 1')\ndef g(): return f()", "g()"),
}


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        raise AssertionError(f"{module}.{name} is not plain data")


def crossed(definition, values=None):
    return PlainUnpickler(io.BytesIO(pickle.dumps(export(definition, values or {})))).load()


def outcome(definition, new_me):
    try:
        translation = Translation(interface_of(definition), new_me)
        return translation.text, translation.facts.constants, translation.start(new_me, 1024)
    except NotCompilableError as error:
        return str(error)


def outcome_as_data(definition):
    code, memory = crossed(definition)
    stand_in = StandIn(definition.game, code)
    return outcome(stand_in, stand_in.me_maker(memory))


def assert_alike(definition):
    live = outcome(definition, functools.partial(definition.new_memory, {}))
    assert outcome_as_data(definition) == live
    return live


@pytest.fixture
def load(tmp_path):
    def load(top, expression="0", arguments="view"):
        move = f"\ndef draw({arguments}):\n    {expression}\n    return STOCK\n"
        (tmp_path / "bot.py").write_text(IMPORTS + textwrap.dedent(top) + move)
        return load_here(tmp_path / "bot.py")

    return load


@pytest.mark.parametrize("path", BOTS, ids=lambda path: path.stem)
def test_a_bot_compiles_as_it_does_live(path):
    assert_alike(bundled_definition(path.name) if path.parent == BUNDLED else load_here(path))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_objects_compile_as_they_do_live(load, name):
    live = assert_alike(load(*AWKWARD[name]))
    assert isinstance(live, str) == (" " in name), live


@pytest.mark.parametrize(
    "expression",
    ["isinstance(table, dict)", "type(table) is dict", "type(1) is fractions.Fraction", "isinstance(1, Virtual)"],
)
def test_a_placeholder_gives_no_answer_about_its_type(load, expression):
    top = "table = collections.ChainMap()\nclass Virtual(abc.ABC): pass\nVirtual.register(int)"
    assert outcome_as_data(load(top, expression)).startswith("bot.py, line 9: ")


def test_other_parameters_need_no_other_code(load):
    top = """
    TABLE = [1, 2]
    class Me:
        weight = param(1.0, 0, 9)
        def __init__(self):
            self.table, self.own, self.log = TABLE, [self.weight], logging.getLogger("quiet bot")
            self.first, self.second = (lambda: 1), (lambda: 2)
    """
    definition = load(top, "me.own.append(me.table[0] + me.first() / me.second())", "view, me")
    assert not isinstance(assert_alike(definition), str)
    (code, memory), (same_code, other_memory) = crossed(definition), crossed(definition, {"weight": 2.0})
    stand_in = StandIn(definition.game, code)
    new_me, other_me = stand_in.me_maker(memory), stand_in.me_maker(other_memory)
    assert code == same_code and other_me().own == [2.0]
    assert new_me().table is other_me().table and new_me().own is not new_me().own
    compiled = Compiled(stand_in.game, "bot", uuid.uuid4().hex, lambda: (stand_in, new_me))
    assert None is not compiled.start(other_me) != compiled.start(new_me)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("SEEN[0] = 0.0", "in __init__: it changes a global or draws random numbers"),
        ("Me.count = 1", "in __init__: it changes a global"),
        ("random.random()", "draws random numbers"),
        ("np.random.rand()", "draws random numbers"),
        ("self.at = time.perf_counter_ns()", "Me starts otherwise in each game"),
    ],
)
def test_me_must_start_alike_and_change_nothing(load, step, words):
    with pytest.raises(NotCompilableError, match=f"^bot.py, .*{words}"):
        export(load(f"SEEN = [0]\nclass Me:\n    def __init__(self): {step}"), {})


def test_two_processes_export_the_same(tmp_path):
    top = "".join(textwrap.dedent(AWKWARD[name][0]) for name in ("enums", "data", "typing", "slots"))
    top += "START, WORDS = time.time(), {*'abcdefghijklmnop', None, Word.X, ('a', 1)}\n"
    top += "def draw(view): return WORDS, Planet, space, holes, keyed, Pair, Crate, table, __file__"
    script = (
        "import pathlib; from rummysim.bots import definition; from rummysim.bots.hosts import importing;"
        "from rummysim.bots.compiled import export;"
        "print(export.export(definition.Definition(importing.run_file(pathlib.Path('bot.py').absolute(), '?')), {}))"
    )
    printed = set()
    for salt in "12":
        (tmp_path / salt).mkdir()
        (tmp_path / salt / "bot.py").write_text(IMPORTS + top)
        variables = os.environ | {"PYTHONHASHSEED": salt, "PYTHONPATH": str(ROOT)}
        printed.add(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / salt, env=variables))
    assert len(printed) == 1


def built(*nodes):
    """The last of the nodes."""
    return StandIn(game_type("basic"), {"nodes": [], "decisions": {}}).me_maker(
        {"nodes": list(nodes), "me": [len(nodes) - 1]}
    )()


def library(name):
    return "library", name, ("function", "builtins"), ("f", "builtins"), False, None


def class_node(members, bases=(), module="bot", name="A"):
    return "class", (name, name, module), list(bases), ("plain", None, None), members, {}, None


EIGHT = "array", "q", bytes(64), (8,), False, True
MALFORMED = [
    [("eval", "1")],
    [("tuple", [[0]])],
    [("list", [[-1]])],
    [("list", [{1}])],
    [("card", 3)],
    [("cards", 1 << 13)],
    [("move", -1)],
    [("move", 2**127)],
    [("array", "O", bytes(8), (1,), False, True)],
    [("array", "?", b"\2", (1,), False, True)],
    [("array", "q", bytes(8), (2,), False, True)],
    [EIGHT, ("view", [0], 8, (8,), (8,), True)],
    [EIGHT, ("view", [0], 0, (2,), (-8,), True)],
    [EIGHT, ("view", [0], 4, (1,), (8,), True)],
    [EIGHT, ("view", [0], 0, (5,), (1 << 62,), True)],
    [("set", False, list(range(8)), b"\1" * 8, 0)],
    [("set", False, [], bytes(9), 0)],
    [("set", False, [1], bytes(8), 0)],
    [("module", "bot", {"__name__": "rummysim.engine"}, False)],
    [library("View"), ("instance", [0], {"_state": 8})],
    [library("Cards"), class_node({}, [[0]])],
    [library("builtins.list"), class_node({"_stands_for": [0]})],
    [library("builtins.tuple"), ("record", [0], [])],
]


@pytest.mark.parametrize("nodes", MALFORMED, ids=lambda nodes: nodes[-1][0])
def test_malformed_data_is_refused(nodes):
    with pytest.raises(NotCompilableError):
        built(*nodes)


@pytest.mark.parametrize("code", [None, {}, {"nodes": [], "decisions": {"memory": (None, ("view",))}}])
def test_malformed_code_is_refused(code):
    with pytest.raises(NotCompilableError):
        StandIn(game_type("basic"), code)


@pytest.mark.parametrize(
    "name", ["builtins.eval", "posix.getcwd", "this.s", "rummysim.jit.instructions.highest_bit", "as_card"]
)
def test_a_name_that_is_not_listed_reaches_nothing(name):
    assert isinstance(built(library(name)), stand_ins._Opaque)
    assert "this" not in sys.modules


def test_only_the_api_of_the_package_is_listed():
    inner = [name.split(".")[-2:] for name in stand_ins._allowed() if name.startswith("rummysim")]
    assert all(owner[0].isupper() and name[0] != "_" for owner, name in inner)


def test_nothing_that_is_rebuilt_can_be_run(load):
    definition = load("def helper(n):\n    return lambda: n\nf = helper(1)", "f()")
    code, _ = crossed(definition)
    code["nodes"] = [("module", "rummysim.engine", *n[2:]) if n[0] == "module" else n for n in code["nodes"]]
    draw = StandIn(definition.game, code).decisions["draw"].function
    assert classes.origin_of(draw) is Origin.BOT
    for call in (lambda: draw(None), draw.__globals__["f"]):
        with pytest.raises(UnsupportedError):
            call()
    hooks = {"__len__": [0], "__getitem__": [1], "size": [2]}
    nodes = library("builtins.getattr"), ("staticmethod", [0]), ("property", [[0]]), class_node(hooks)
    thing = built(*nodes, ("instance", [3], {}))
    for call in (lambda: len(thing), lambda: thing[0], lambda: thing.size):
        with pytest.raises(UnsupportedError):
            call()
    assert not callable(built(library("builtins.getattr"), ("partial", [0], [], {})))


def test_the_name_of_a_class_starts_no_import(monkeypatch):
    monkeypatch.setitem(sys.modules, "lazy", type("Lazy", (), {"__getattr__": lambda *_: pytest.fail("asked")})())
    assert not classes.is_library_class(built(class_node({}, module="lazy")))


def test_damaged_data_raises_nothing_else(load):
    top = "".join(textwrap.dedent(top) + "\n" for top, _ in list(AWKWARD.values())[:6])
    definition = load(top, "a, table, Crate, Planet, Word, f, g, h, comb, count, space, holes, queue, Pair, part")
    code, _ = crossed(definition)
    chance = random.Random(1)

    def damaged(part):
        if type(part) not in (tuple, list, dict) or not part or chance.random() < 0.2:
            return chance.choice([None, -1, 1 << 70, "__class__", b"", (), {}, [chance.randrange(len(code["nodes"]))]])
        copy = dict(part) if type(part) is dict else list(part)
        key = chance.choice(list(part) if type(part) is dict else range(len(part)))
        copy[key] = damaged(part[key])
        return type(part)(copy)

    for _ in range(300):
        with contextlib.suppress(NotCompilableError):
            StandIn(definition.game, code | {"nodes": damaged(code["nodes"])})
