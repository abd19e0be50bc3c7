"""Users' own bots: what compiles, what falls back, and that no stale code runs."""

import subprocess
import sys
import types
from pathlib import Path

import pytest
from helpers import ROOT

import rummysim
from rummysim.bot import param


def statuses(checkup):
    return {finding["topic"]: finding["status"] for finding in checkup["findings"]}


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "idioms").glob("*.py")), ids=lambda path: path.stem)
def test_everyday_idioms_compile_and_play_as_they_do_interpreted(cli, path):
    (checkup,) = cli("check --json", [path]).json["strategies"]
    assert set(statuses(checkup).values()) == {"ok"}, checkup


def test_the_starter_compiles_beats_greedy_and_is_never_overwritten(cli):
    cli("new bots/mine.py")
    done = cli("simulate bots/mine.py greedy --games 2000 --seed 1 --json")
    assert done.json["strategies"][0]["ci95"][0] > 0.6
    assert "interpreted" not in done.err
    assert "already exists" in cli("new bots/mine.py", status=2).err


def test_what_cannot_compile_runs_interpreted_with_a_notice_that_names_the_line(cli, write):
    bot = """
        from fractions import Fraction
        def discard(view):
            ranks = Fraction(len(view.hand), 3)
            return view.allowed.highest if ranks else None
    """
    done = cli("simulate miser --games 4 --seed 1 --json", write("slow.py", bot))
    assert "slow runs interpreted" in done.err and "slow.py, line 4" in done.err
    assert done.json["turns"] == cli("simulate miser greedy --games 4 --seed 1 --json").json["turns"]


def test_editing_a_bot_or_its_helper_never_runs_stale_code(write):
    def turns(name):
        return rummysim.simulate([name, "miser"], 20, seed=1).games["turns"].tolist()

    write("helper.py", "def choose(cards): return cards.highest")
    bot = write("bot.py", "import helper\ndef discard(view): return helper.choose(view.allowed)")
    assert turns(bot) == turns("greedy")
    write("helper.py", "def choose(cards): return cards.lowest ")
    assert turns(bot) != turns("greedy")
    write("bot.py", "import helper\ndef discard(view): return view.allowed.highest")
    assert turns(bot) == turns("greedy")


def test_prints_go_to_the_log_and_with_interpret_to_the_terminal_too(shell, write):
    bot = write("chatty.py", "def discard(view):\n    print('thinking')\n    return view.allowed.highest")
    quiet = shell("simulate", bot, "greedy --games 2 --rule max_hands=1 --json --out run")
    assert quiet.json["games"] == 2 and "thinking" not in quiet.err
    assert "thinking" in Path("run/output.log").read_text()
    assert "thinking" in shell("simulate", bot, "greedy --games 2 --rule max_hands=1 --interpret").err


def test_breakpoint_stops_in_the_bot_under_interpret(shell, write):
    bot = write("stop.py", "def discard(view):\n    breakpoint()\n    return view.allowed.highest")
    rules = "--rule max_hands=1 --rule max_turns=1"
    done = shell("simulate", bot, "greedy --games 2 --interpret", rules, input="p 1000 + len(view.allowed) // 99\nc\n")
    assert "(Pdb) 1000" in done.err


def test_check_tests_a_folder_and_finds_each_kind_of_fault(cli, write):
    write("class/good.py", "from tools import top\ndef discard(view): return top(view)")
    write("class/tools.py", "def top(view): return view.allowed.highest")
    write("class/unseeded.py", "import os\ndef draw(view): return PILE if os.urandom(1)[0] < 128 else STOCK")
    write(
        "class/crowded.py",
        "def discard(view): return view.allowed.highest if view.players < 4 else Card('As')",
    )
    write("class/overflow.py", "def draw(view): return PILE if (view.stock + 2**62) * 4 < 1000 else STOCK")
    write("class/typo.py", "def discard(view) return 1")
    found = {checkup["name"]: statuses(checkup) for checkup in cli("check class --json", status=1).json["strategies"]}
    failed = {name: [topic for topic, status in topics.items() if status == "FAILED"] for name, topics in found.items()}
    assert failed == {
        "good": [],
        "unseeded": ["repeatable"],
        "crowded": ["legal"],
        "overflow": [],
        "typo": ["loads"],
    }


class Lowballer:
    low: bool = param(True)

    def discard(self, view):
        return view.allowed.lowest if self.low else view.allowed.highest


def test_a_class_an_instance_and_a_module_are_strategies():
    instance, module = Lowballer(), types.ModuleType("made")
    instance.low = False
    exec("def discard(view): return view.allowed.highest", vars(module))
    run = rummysim.simulate([Lowballer, ("same", instance), module], 600, seed=1)
    assert run.labels == ["Lowballer", "same", "made"]
    assert run.summary["wins"].iloc[0] < run.summary["wins"].iloc[1] == run.summary["wins"].iloc[2]


def test_a_script_needs_no_main_guard(write):
    script = """
        import rummysim
        class Mine:
            def discard(self, view):
                return view.allowed.highest
        print(rummysim.simulate([Mine, "greedy"], 2000, seed=1, workers=2).summary["wins"].tolist())
    """
    ended = subprocess.run([sys.executable, write("script.py", script)], capture_output=True, text=True, timeout=120)
    assert (ended.stdout, ended.stderr) == ("[1000.0, 1000.0]\n", "")


def test_a_list_in_place_of_cards_is_named_with_its_cure(cli, write):
    bot = write("listy.py", "def discard(view): return pick(view, list(view.allowed))")
    assert "not list: Cards(...) takes a list of cards" in cli("simulate greedy --games 2", bot, status=1).err
