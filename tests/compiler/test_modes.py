"""Users' bots play the same games compiled as interpreted, in whole runs."""

import pytest
from helpers import ROOT, compiled_here

import rummysim
from rummysim.bots.compiled.machine_code import SeatMemory
from rummysim.engine.state import Hand
from rummysim.jit.compiler.errors import status_of
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import call

BOTS = ROOT / "tests" / "bots"


@pytest.fixture(autouse=True)
def with_short_self_tests(monkeypatch):
    """Five games have each set of sample rules and each size of table."""
    monkeypatch.setattr("rummysim.runs.defaults.VERIFIED_GAMES", 5)


def bots_in(*folders, every=1):
    paths = [path for folder in folders for path in sorted((BOTS / folder).glob("*.py"))][::every]
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def rows(bot, games=20, **options):
    run = rummysim.simulate(
        [bot, "greedy" if "gin" in options.get("rules", {}).values() else "miser"], games, seed=1, workers=1, **options
    )
    return run.games.to_csv()


@bots_in("same-moves")
def test_treacherous_code_plays_as_in_python_on_a_first_run_and_a_second(path, caplog):
    options = {"rules": {"max_hands": 6}, "on_error": "forfeit"}
    assert rows(path, 60, **options) == rows(path, 60, **options) == rows(path, 60, interpret=True, **options)
    assert "runs interpreted" not in caplog.text


@bots_in("ordinary", "newcomers", "students", every=6)
def test_a_newcomers_bot_compiles_and_plays_as_in_python(path, caplog):
    rules = {"max_hands": 3, "game": "gin" if path.stem.startswith("gin_") else "basic"}
    assert rows(path, 4, rules=rules) == rows(path, 4, rules=rules, interpret=True)
    assert "runs interpreted" not in caplog.text


@bots_in("unseen", every=4)
def test_a_bot_that_the_compiler_was_not_fitted_to_plays_as_in_python(path, caplog):
    assert rows(path, 4, rules={"max_hands": 2}) == rows(path, 4, rules={"max_hands": 2}, interpret=True)
    interpreted = ("card_tracker_oop", "tiny_neural_net", "voting_committee", "weighted_features")
    assert ("runs interpreted" in caplog.text) == (path.stem in interpreted)


def test_one_notice_lists_every_obstacle(cli, write):
    bot = """
        import re, time
        SEEN = []
        def draw(view):
            SEEN.append(view)
            return PILE if re.match("A", str(view.top)) else STOCK
        def discard(view):
            open(__file__)
            return max(view.allowed, key=lambda card: noise() + width(card))
        def noise():
            return time.time()
        def width(card):
            return len(str(card).encode())
    """
    notice = cli("simulate greedy --games 2 --rule max_hands=1", write("slow.py", bot)).err
    assert notice.count("runs interpreted") == 1
    assert [line.split(": ")[0].strip() for line in notice.splitlines() if "slow.py" in line] == [
        f"slow.py, line {line}" for line in (5, 6, 8, 11, 13)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "import enum\nclass Weight(enum.IntEnum):\n    POINTS = {}\ndef sign(): return Weight.POINTS",
        "class Weight:\n    POINTS = {}\ndef sign(): return Weight.POINTS",
        "def sign(weight={}): return weight",
        "import numpy\nWEIGHTS = numpy.full(400_000, {})\ndef sign(): return WEIGHTS[-1]",
        "import functools\nsign = functools.partial(min, {}, 5)",
        "SIGN = int(open('sign.txt').read())\ndef sign(): return SIGN",
    ],
    ids=["enum", "class", "default", "array", "partial", "file"],
)
def test_all_that_can_change_a_move_is_in_the_cache_key(write, caplog, text):
    def played(sign):
        write("sign.txt", str(sign))
        choice = "\ndef discard(view): return max(view.allowed, key=lambda card: sign() * (4 * card.rank + card.suit))"
        return rows(("bot", write("bot.py", text.format(sign) + choice)), 4)

    assert played(1) == rows(("bot", "greedy"), 4) != played(-1)
    assert "runs interpreted" not in caplog.text


@pytest.mark.parametrize(
    "body",
    [
        "SIGN[0] = self.sign",
        "global SIGN; SIGN = [self.sign]",
        "Settings.sign = self.sign",
        "helper.SIGN = self.sign",
        "self.rash = random.random() < 1e-9",
        "self.rash = GENERATOR.random() < 1e-9",
    ],
)
def test_an_init_with_side_effects_is_interpreted(write, caplog, body):
    write("helper.py", "SIGN = 1", api=False)
    bot = f"""
        import random, numpy, helper
        SIGN, GENERATOR = [1], numpy.random.default_rng(1)
        class Settings:
            sign = 1
        class Me:
            sign: int = param(1, -1, 1)
            def __init__(self):
                {body}
        def discard(view, me):
            return max(view.allowed, key=lambda card: SIGN[0] * Settings.sign * helper.SIGN * card.rank)
    """
    name = write("bot.py", bot) + ":sign=-1"
    assert rows(name) == rows(name, interpret=True)
    assert "bot.py, in __init__: it changes a global or draws random numbers" in caplog.text


@pytest.mark.parametrize(
    "memory",
    [
        "class Me:\n    __slots__ = ('last',)\n    def __init__(self): self.last = UNSET",
        "@dataclass(slots=True)\nclass Me:\n    risk: int = param(1, 0, 2)\n    last: object = UNSET",
        "class Me:\n    last = UNSET",
        "class Me:\n    def __init__(self): self.last, self.noise = UNSET, numpy.random.default_rng(1).random(9)",
    ],
    ids=["slots", "dataclass with slots", "marker", "seeded generator"],
)
def test_other_kinds_of_me_compile(write, caplog, memory):
    top = "import logging, numpy\nfrom dataclasses import dataclass\nUNSET, LOG = object(), logging.getLogger('bot')\n"
    move = "\ndef discard(view, me): return view.allowed.highest if me.last is UNSET else view.allowed.lowest"
    assert rows(("bot", write("bot.py", top + memory + move))) == rows(("bot", "greedy"))
    assert "runs interpreted" not in caplog.text


def test_a_large_table_is_data_and_not_code(write):
    def lines_of_code(size):
        bot = f"""
            Q = {{(r, n): r * n / 10 for r in range(14) for n in range({size})}}
            def discard(view): return max(view.allowed, key=lambda c: Q.get((c.rank, view.turn), 0.0))
        """
        return compiled_here(write("table.py", bot)).translation.text.count("\n")

    assert lines_of_code(2) == lines_of_code(500)


def test_a_bot_may_take_me_without_declaring_it(write, caplog):
    bot = write("bot.py", "def discard(view, me):\n    me.last = view.allowed.highest\n    return me.last")
    assert rows(("bot", bot)) == rows(("bot", "greedy")) and "runs interpreted" not in caplog.text


def test_a_move_that_raises_leaks_no_memory(write):
    bot = """
        import numpy as np
        def discard(view):
            odds = np.ones((52, 52, 140))
            return view.allowed.highest if odds[view.turn + 52, 0, 0] > 0 else None
    """
    code, hand = compiled_here(write("leaks.py", bot)), Hand()
    start = code.start(object)
    memory = SeatMemory(start.size, start.image)
    for _ in range(2 * start.size // (8 * 52 * 52 * 140)):
        assert call(code.seat().discard, hand, memory.address) == FAILED
    assert memory.status & 0xFF == status_of(IndexError)


def test_a_bot_that_would_hang_only_in_python_ends_in_time(cli, write):
    bot = """
        import numpy as np
        def discard(view):
            ratio = np.float64(view.stock) / np.zeros(1)[0]
            while ratio > 1:
                ratio /= 2
            return view.allowed.highest
    """
    done = cli("simulate greedy --games 2 --move-timeout 0.3", write("hangs.py", bot), status=1)
    assert "hangs gave no answer within 0.3 s" in done.err


def test_python_takes_over_with_the_bots_memory_where_64_bits_end(write, caplog):
    bot = """
        class Me:
            product = 1
        def discard(view, me):
            if view.rules.target == 77:
                me.product *= 2 + view.random_below(9)
            return sorted(view.allowed)[me.product // 7 % len(view.allowed)]
    """
    path, rules = write("large.py", bot), {"target": 77}
    assert rows(path, rules=rules) == rows(path, rules=rules, interpret=True)
    assert "runs interpreted" not in caplog.text
