import linecache
import pickle
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from helpers import DATA

import rummysim
from rummysim.bots.definition import Definition
from rummysim.bots.sources.pickling import open_old_pickles, unpickle_strategy
from rummysim.bots.sources.source import PICKLE, python_source
from rummysim.runs.naming import StrategySpec, name_entrants

MODEL = "class Model:\n    team = {!r}\n"


def failure_of(bot, **options):
    with pytest.raises(rummysim.StrategyError) as raised:
        rummysim.ask(bot, rummysim.position("2c 7h Kd", "3s", drawn="Kd"), **options)
    return str(raised.value)


def answer(bot, **options):
    """What its `discard` returns, which is no card."""
    returned = failure_of(bot, **options).partition(" returned ")[2].partition(" from discard")[0]
    return eval(returned or repr(failure_of(bot, **options)))


def python(*arguments, cwd="."):
    ended = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0, ended.stderr
    return ended


def pickled_instance(module, protocol=4):
    """What pickling a `Model()` of that module gives."""
    if protocol < 4:
        return b"\x80\x02c%s\nModel\nq\x00)\x81q\x01." % module.encode()
    return b"\x80\x04\x8c%c%s\x94\x8c\x05Model\x94\x93\x94)\x81\x94." % (len(module), module.encode())


BY_NAME = {
    "a pickle": "return pickle.loads(Path(__file__).with_name('model.pkl').read_bytes())",
    "an old pickle": "return pickle.loads(Path(__file__).with_name('old.pkl').read_bytes())",
    "a pickle from a package": "return pickle.loads(Path(__file__).with_name('deep.pkl').read_bytes())",
    "a pickle from a script": "global Model; from model import Model; return pickle.load(open('script.pkl', 'rb'))",
    "a pickle of its own": "import model; return pickle.loads(pickle.dumps(model.Model()))",
    "import_module": "import model as own; assert importlib.import_module('model') is own; return own.Model",
    "import_module alone": "return importlib.import_module('parts.deep').Model",
    "a name worked out": "return importlib.import_module('MODEL'.lower()).Model",
    "a folder on the path": "sys.path.append(str(Path(__file__).with_name('parts'))); import deep; return deep.Model",
    "type hints": "import hinted; return typing.get_type_hints(hinted.Holder)['model']",
}


@pytest.mark.parametrize("when", ["FOUND", "find()"], ids=["at load", "in a move"])
@pytest.mark.parametrize("way", BY_NAME)
def test_each_bot_finds_its_own_modules_by_name(write, way, when):
    bot = f"""
        import importlib, pickle, sys, typing
        from pathlib import Path
        def find():
            {BY_NAME[way]}
        FOUND = {"find()" if when == "FOUND" else None}
        def discard(view):
            return {when}.team
    """
    hinted = """
        from __future__ import annotations
        import dataclasses, model
        @dataclasses.dataclass
        class Holder:
            model: model.Model
    """
    for team in "ab":
        write(f"{team}/bot.py", bot)
        write(f"{team}/hinted.py", hinted, api=False)
        for name in ("model", "parts/deep"):
            write(f"{team}/{name}.py", MODEL.format(team))
        pickles = {"model": ["model"], "old": ["model", 2], "deep": ["parts.deep"], "script": ["__main__"]}
        for name, made in pickles.items():
            Path(f"{team}/{name}.pkl").write_bytes(pickled_instance(*made))
    bots = [spec for spec in name_entrants(".").specs if spec.label.endswith("/bot")]
    assert list(map(answer, bots)) == list("ab")


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_module_that_only_a_pickle_names_travels_with_the_bot(write, protocol):
    write("a/model.py", MODEL.format("a"))
    write("a/other.py", "")
    Path("a/model.pkl").write_bytes(pickled_instance("model", protocol))
    write(
        "a/bot.py",
        "import pathlib, pickle\ndiscard = lambda view: pickle.loads(pathlib.Path('model.pkl').read_bytes()).team",
    )
    source = python_source(Path("a/bot.py"))
    assert set(source.files) == {"bot.py", "model.pkl", "model.py"}
    write("a/model.py", MODEL.format("edited"))
    assert answer(StrategySpec("bot", source)) == "a"


@pytest.mark.parametrize("name", ["random.py", "numpy.py", "v1.2.py"])
def test_a_bot_with_a_taken_name_hides_no_library(write, name):
    bot = """
        import importlib, pickle, random
        class Note:
            pass
        def discard(view):
            pickle.loads(pickle.dumps(Note()))
            return random.Random.__name__, importlib.import_module("numpy").pi > 3
    """
    assert answer(write(f"class/{name}", bot)) == ("Random", True)


def test_bots_with_pickles_and_data_play_from_a_folder(cli, write):
    bot = """
        import json, pickle
        from model import Model
        MODEL, SIGN = pickle.load(open("model.pkl", "rb")), json.load(open("weights.json"))
        assert isinstance(MODEL, Model) and MODEL.team == SIGN
        def discard(view):
            assert type(pickle.load(open("model.pkl", "rb"))) is Model
            return max(view.allowed, key=lambda card: card.points * SIGN)
    """
    for team, sign in (("good", 1), ("bad", -1)):
        write(f"class/{team}/bot.py", bot)
        write(f"class/{team}/model.py", MODEL.format(sign))
        write(f"class/{team}/weights.json", str(sign))
        Path(f"class/{team}/model.pkl").write_bytes(pickled_instance("model"))
    cli("tournament class --games 4 --seed 1 --workers 1 --rule max_hands=1 --interpret --out run")
    run = rummysim.load("run")
    assert run.labels == ["bad/bot", "good/bot"] and run.games["forfeited_seats"].tolist() == [0] * 4


@pytest.mark.parametrize("when", ["FOUND", "read()"], ids=["at load", "in a move"])
@pytest.mark.parametrize("reading", ["np.load('w.npy')", "np.loadtxt('data/w.txt')", "Path('data/w.txt').read_text()"])
def test_a_bare_file_name_is_one_beside_the_bot(write, reading, when):
    for folder, weight in (("team", 7), (".", 0)):
        write(f"{folder}/data/w.txt", str(weight))
        np.save(f"{folder}/w.npy", weight)
    bot = f"""
        import numpy as np
        from pathlib import Path
        read = lambda: int({reading})
        FOUND = read()
        discard = lambda view: {when}
    """
    assert answer(write("team/bot.py", bot)) == 7


def test_a_bot_may_change_its_folder(write):
    write("team/data/7.txt", "")
    assert answer(write("team/bot.py", "import os\nos.chdir('data')\ndiscard = lambda view: os.listdir()")) == ["7.txt"]


@pytest.mark.parametrize("line", ["open('missing.json')", "discard = lambda view: open(f'{view.seat}.json')"])
def test_a_file_that_is_not_found_names_the_cure(write, line):
    assert "keep that one beside it" in failure_of(write("team/bot.py", line))


CELLS = {
    "<cell-1>": "def helper(view):\n    return max([0], key=lambda card: 1 / card)\n",
    "<cell-2>": "class Tool:\n    @staticmethod\n    def use(view):\n        return helper(view)\n",
    "<cell-3>": "class Base:\n    @property\n    def tool(self):\n        return Tool()\n",
    "<cell-4>": "class Bot(Base):\n    def discard(self, view):\n        return self.tool.use(view)\n",
}


def test_a_class_from_a_notebook_keeps_the_text_of_all_that_it_reaches(monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    for name, text in CELLS.items():
        monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(keepends=True), name))
        exec(compile(text, name, "exec"), vars(notebook))
    shown = failure_of(notebook.Bot)
    assert all(CELLS[name].splitlines()[-1].strip() in shown for name in ("<cell-1>", "<cell-2>", "<cell-4>"))


def test_a_class_in_a_script_has_its_helpers_and_data_is_compiled_and_fails_at_its_own_line(write):
    write("helper.py", "def half(turn): return turn // 2", api=False)
    write("limit.txt", "3")
    script = """
        import logging, rummysim, helper
        logging.basicConfig(level=logging.INFO)
        class Keyed:
            def discard(self, view):
                risky = 1 // (self.limit - helper.half(view.turn))
                return max(view.allowed, key=lambda card: card.points + risky)
        class Reading(Keyed):
            def __init__(self):
                self.limit = int(open("limit.txt").read())
        try:
            rummysim.simulate([Reading, "greedy"], games=2, seed=1, workers=1)
        except rummysim.StrategyError as error:
            print(error)
    """
    ended = python(write("script.py", script, api=False))
    assert "interpreted" not in ended.stderr
    assert 'script.py", line 5, in discard\n    risky = 1 //' in ended.stdout


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Pickled code belongs to one version of Python")
def test_the_stored_class_gets_its_text_back(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    open_old_pickles()
    content = next((DATA / "format-1/script/sources").glob(f"*/{PICKLE}")).read_bytes()
    discard = Definition(unpickle_strategy(content)).decisions["discard"].function
    inner = [value for value in discard.__code__.co_consts if hasattr(value, "co_filename")]
    codes = [discard.__code__, discard.__globals__["gain"].__code__, *inner]
    assert {code.co_filename for code in codes} == {"script.py"}
    assert linecache.getlines("script.py") == pickle.loads(content)[1]["script.py"]


CLASS = "class {}:\n    def discard(self, view):\n        return {!r}\n"


@pytest.mark.parametrize(
    "text",
    [
        CLASS.format("Bot", "right"),
        CLASS.format("Me", "right"),
        CLASS.format("Bot", "right") + "Alias = Bot",
        CLASS.format("Base", "wrong") + CLASS.format("Bot(Base)", "right"),
        "from other import Other\n" + CLASS.format("Bot", "right"),
        "from other import Right\nclass Bot(Right): pass",
        "from other import Right",
        "class Seen(set): pass\nclass Deck:\n    def draw(self): pass\n" + CLASS.format("Bot", "right"),
        CLASS.format("A", "wrong") + CLASS.format("Me", "wrong") + "def discard(view): return 'right'",
    ],
)
def test_a_file_with_one_class_is_a_strategy(write, text):
    write("other.py", CLASS.format("Other", "wrong") + CLASS.format("Right", "right"))
    assert answer(write("bot.py", text)) == "right"


@pytest.mark.parametrize(
    ("text", "reason"),
    [(CLASS.format("A", 1) + CLASS.format("B", 2), r"several classes.*\(A, B\); keep one"), ("", "nor a class")],
)
def test_a_file_needs_exactly_one_such_class(write, text, reason):
    assert re.search(reason, failure_of(write("bot.py", text)))


def test_a_folder_has_its_classes_as_entrants_but_not_their_helpers(write):
    write("class/first.py", CLASS.format("First", 1))
    write("class/second.py", "import tracker\nfrom first import First\nclass Second(First): pass")
    write("class/tracker.py", "class Tracker:\n    def discard(self, card): pass")
    assert [named.label for named in name_entrants("class").specs] == ["first", "second"]


def test_a_class_in_a_file_plays_as_its_functions_would(write):
    choice = "return max(view.allowed, key=lambda card: card.points * {}.sign)"
    memory = "class Me:\n    sign = param(1, -1, 1)\n"
    method = f"def discard(self, view):\n    {choice.format('self')}"
    write("one.py", memory + textwrap.indent(method, "    "))
    write("two.py", f"{memory}def discard(view, me):\n    {choice.format('me')}")
    first, second = (
        rummysim.simulate([f"bot={name}:sign=-1", "greedy"], 4, seed=1, workers=1, rules={"max_hands": 1}).games
        for name in ("one.py", "two.py")
    )
    assert first.equals(second)
