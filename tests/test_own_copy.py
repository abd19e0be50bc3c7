"""A run plays from its own copy of what its strategies read, and no state passes from game to game unnoticed."""

import os
import shutil
import sys
import threading
import time
from pathlib import Path

import pytest

import rummysim
from rummysim.workers.seat_globals import SeatGlobals

OPTIONS = {"seed": 1, "workers": 1, "rules": {"max_hands": 1}}
CHOICE = "def discard(view):\n    return max(view.allowed, key=lambda card: {} * card.points)"
HEAD = "import importlib, os, sys\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
# How the bot gets its weight, and the file that holds it.
READERS = {
    "a subfolder": ("W = int((HERE / 'data' / 'w.txt').read_text())", "W", "team/data/w.txt"),
    "a folder above": ("W = int((HERE.parent / 'shared' / 'w.txt').read_text())", "W", "shared/w.txt"),
    "open for updates": ("W = int(open(chr(119) + '.txt', 'r+').read())", "W", "team/w.txt"),
    "a bare name in a move": ("", "int(open(chr(119) + '.txt').read())", "team/w.txt"),
    "a move": ("", "int((HERE / 'data' / f'{chr(119)}.txt').read_text())", "team/data/w.txt"),
    "the search path": ("sys.path.append(str(HERE.parent / 'lib'))\nfrom helper import W", "W", "lib/helper.py"),
    "an absolute search path": ("sys.path.append(START + '/lib')\nfrom helper import W", "W", "lib/helper.py"),
    "a name worked out": ("W = importlib.import_module('HELPER'.lower()).W", "W", "team/helper.py"),
}


def put_weight(write, path, weight):
    write(path, f"W = {weight}" if path.endswith(".py") else str(weight), api=False)


def reader(write, top, weight="W", name="team/bot.py"):
    return write(name, f"{HEAD}START = {str(Path.cwd())!r}\n{top}\n{CHOICE.format(weight)}")


def games_of(bot, games=20, **options):
    return rummysim.simulate([("bot", bot), "greedy"], games, **OPTIONS | options).games


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "bot.py"
    path.write_text(CHOICE.format(1))
    return games_of(path)


@pytest.mark.parametrize("way", READERS)
def test_a_file_that_is_edited_before_resume_is_not_mixed_in(write, undisturbed, way):
    top, weight, path = READERS[way]
    put_weight(write, path, 1)
    games_of(reader(write, top, weight), 4, out="run")
    put_weight(write, path, -1)
    assert rummysim.resume("run", 12, workers=1).games.equals(undisturbed[:12])
    for folder in {"team", Path(path).parts[0]}:
        shutil.rmtree(folder)
    assert rummysim.resume("run", 20, workers=1).games.equals(undisturbed)


def test_a_file_that_is_edited_in_play_is_not_mixed_in(write, undisturbed, caplog):
    def edit():
        while not any(Path("run").glob("tallies/*.parquet")):
            time.sleep(0.01)
        Path("team/data/w.txt").write_text("-1")

    put_weight(write, "team/data/w.txt", 1)
    threading.Thread(target=edit, daemon=True).start()
    bot = reader(write, "import time", "(time.sleep(0.0005) or int((HERE / 'data' / 'w.txt').read_text()))")
    assert games_of(bot, workers=2, out="run").equals(undisturbed) and "data/w.txt has changed" in caplog.text


@pytest.mark.parametrize(
    ("top", "path", "later"),
    [
        ("W = int(open(START + '/w.txt').read())", "w.txt", "w.txt"),
        ("W = int((HERE / '.secrets' / 'w').read_text())", "team/.secrets/w", "team/.secrets/w"),
        ("W = int(max(HERE.glob('w*.txt')).read_text())", "team/w1.txt", "team/w2.txt"),
    ],
    ids=["an absolute path", "a hidden file", "a new file"],
)
def test_a_change_that_no_copy_can_cover_is_refused(cli, write, top, path, later):
    put_weight(write, path, 1)
    games_of(reader(write, top), 4, out="run")
    put_weight(write, later, -1)
    assert "never mixed" in cli("resume run --games 20", status=2).err
    assert rummysim.load("run").complete and not any(Path("run").rglob(".secrets"))


def test_bots_with_the_same_text_and_other_data_are_other_bots(write):
    for team, weight in (("good", 1), ("bad", -1)):
        put_weight(write, f"class/{team}/data/w.txt", weight)
        reader(write, READERS["a subfolder"][0], name=f"class/{team}/bot.py")
    summary = rummysim.tournament("class", 200, seed=1, workers=1).summary
    assert summary.loc["good/bot", "ci_low"] > 0.5


@pytest.mark.thorough
def test_runs_whose_data_differ_are_not_pooled(write):
    bot = reader(write, READERS["a subfolder"][0])
    for seed, weight in ((1, 1), (2, -1), (3, 1)):
        put_weight(write, "team/data/w.txt", weight)
        games_of(bot, 4, seed=seed, out=f"run{seed}")
    assert "Runs 1 and 3 have the same" in rummysim.write_report(["run1", "run2", "run3"], "all.md").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a program's files are guessed")
@pytest.mark.parametrize("bytecode", ["beside", "elsewhere"])
def test_a_program_goes_on_with_its_own_copy_of_its_other_files(program, write, bytecode, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    if bytecode == "elsewhere":
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", os.path.abspath(".bytecode"))
    write("team/parts/brain.py", "pick = max", api=False)
    write("team/notes.txt", "Not read.")
    (bot,) = program("team/bot.py", start="from parts.brain import pick", discard="pick")
    whole = games_of(bot)
    games_of(bot, 4, out="run")
    assert {path.name for path in Path("run/sources").rglob("*.*")} == {"bot.py", "brain.py", "greedy.py"}
    write("team/parts/brain.py", "pick = min", api=False)
    assert rummysim.resume("run", 12, workers=1).games.equals(whole[:12])
    write("team/bot.py", "broken")
    assert rummysim.resume("run", 20, workers=1).games.equals(whole)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a program's files are guessed")
def test_a_program_that_goes_round_its_copy_is_refused(program, write):
    write("brain.py", "pick = max", api=False)
    (bot,) = program(start=f"sys.path.insert(0, {str(Path.cwd())!r}); from brain import pick", discard="pick")
    games_of(bot, 4, out="run")
    write("brain.py", "pick = min  # Edited.", api=False)
    with pytest.raises(rummysim.InputError, match=r"brain\.py.*never mixed"):
        rummysim.resume("run", 20, workers=1)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a program's files are guessed")
def test_an_edit_in_a_programs_first_game_is_not_mixed_in(program, write):
    write("team/brain.py", "pick = min", api=False)
    # Its first process stands in for the editor.
    edit = "pick is min and open('team/brain.py', 'w').write('pick = max  # Edited.')"
    (bot,) = program("team/bot.py", start=f"from brain import pick; {edit}", discard="pick")
    run = rummysim.simulate([("bot", bot), "greedy"], 6, restart_programs=True, out="run", **OPTIONS)
    assert run.games.equals(games_of(bot, 6)) and not run.to_dict()["not_repeatable"]
    assert any(Path("run/sources").rglob("brain.py"))


STATEFUL = {
    "a generator of its own": ("import random\nRNG = random.Random(42)", "RNG.random() - 0.3"),
    "an object": ("import collections\nQ = collections.deque([1, 1, 1, 1, -1])\nturn = Q.rotate", "(turn() or Q[0])"),
    "the environment": ("E = os.environ", "(E.update(N=E.get('N', '')[:300] + 'x') or 200 - len(E['N']))"),
    "a cached list": ("import functools\nbox = functools.cache(lambda: [])", "(box().append(1) or 200 - len(box()))"),
    "a bounded cache": (
        "import functools\nbox = functools.lru_cache(lambda: {})",
        "200 - box().setdefault(len(box()), len(box()))",
    ),
    "a rare change": ("S = [1]\nflip = lambda: S.insert(0, -S[0])", "((view.top_is_rare and flip()) or S[0])"),
}


@pytest.mark.parametrize("way", STATEFUL)
@pytest.mark.sampled(2)
def test_state_in_globals_is_reset_for_each_game(write, way):
    top, weight = STATEFUL[way]
    bot = reader(write, top, f"({weight.replace('view.top_is_rare', 'view.upcard.rank == 3')})")
    games_of(bot, 10, out="run")
    resumed = rummysim.resume("run", 40, workers=2)
    assert resumed.games.equals(games_of(bot, 40)) and not resumed.to_dict()["not_repeatable"]


def test_a_cache_that_only_fills_is_no_state(write, caplog, undisturbed):
    top = "from functools import *\nweights = cache(lambda hand: [1])\nfew = lru_cache(9)(lambda hand: {0: 1})"
    assert games_of(reader(write, top, "weights(view.hand)[0] * few(view.hand)[0]"), interpret=True).equals(undisturbed)
    assert "keeps state" not in caplog.text


def test_each_seat_has_its_own_copy_of_a_class_from_a_script(caplog):
    class Counting:
        moves = 0

        def discard(self, view):
            self.moves += 1
            return view.allowed.highest

    method = Counting.discard
    games_of(Counting, interpret=True)
    rummysim.ask(Counting, rummysim.position("2c Kd"))
    assert "keeps state" not in caplog.text and Counting.discard is method


SPOILERS = {
    "warnings": ("import warnings\nwarnings.simplefilter('error')", "import warnings", "(warnings.warn('old') or 1)"),
    "NumPy": ("import numpy\nnumpy.seterr(all='raise')", "import numpy", "numpy.sign(numpy.float64(1) / 0)"),
    "the environment": ("os.environ.setdefault('W', '-1')", "os.environ.setdefault('W', '1')", "int(os.environ['W'])"),
    "recursion": ("sys.setrecursionlimit(200)", "deep = lambda n: deep(n - 1) if n else 1", "deep(400)"),
    "arguments": ("", "import argparse\nargparse.ArgumentParser().parse_args()", "1"),
}


@pytest.mark.parametrize("way", SPOILERS)
def test_a_bots_settings_are_its_own(write, way):
    spoiler, top, weight = SPOILERS[way]
    bots = reader(write, spoiler, "1", "a/first.py"), reader(write, top, weight, "b/second.py")
    summary = rummysim.simulate(bots, 20, interpret=True, **OPTIONS).summary
    assert summary["win_rate"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("interpret", [False, True])
def test_resume_refuses_a_bot_that_plays_otherwise_for_a_reason_unseen(write, interpret):
    write("team/on", "")
    games_of(reader(write, "W = 1 if (HERE / f'o{chr(110)}').exists() else -1", "W"), 4, out="run", interpret=interpret)
    Path("team/on").unlink()
    with pytest.raises(rummysim.InputError, match="bot depends on something that has changed"):
        rummysim.resume("run", 20, workers=1)
    write("team/on", "")
    assert len(rummysim.resume("run", 20, workers=1).games) == 20


def test_a_helper_with_the_name_of_a_standard_module_is_pointed_out(write):
    write("team/statistics.py", "W = 1")
    with pytest.raises(rummysim.StrategyError, match=r"give statistics\.py another name"):
        games_of(reader(write, "from statistics import W"))


def test_a_change_that_is_found_late_voids_the_games_since_the_last_look(monkeypatch):
    class Loaded:
        def __init__(self):
            self.roots = []

    monkeypatch.setattr("rummysim.workers.seat_globals._SHARE_OF_TIME", 1e-12)
    seats = SeatGlobals(Loaded)
    assert seats.for_game(0) is seats.for_game(0) is not seats.for_game(1) and seats.settle()
    seats.for_game(0).roots.append("left behind")
    assert seats.for_game(0).roots and not seats.settle()
    assert not seats.for_game(0).roots and seats.settle()


UNREPEATABLE = {
    "the clock": ("import time", "(time.perf_counter_ns() % 1999 - 999)", "made other moves"),
    "a library": ("", "(setattr(os, 'n', getattr(os, 'n', 0) + 1) or hash(str(os.n)))", "made other moves"),
    "random": ("import random", "random.random()", "random numbers"),
    "a file": ("F = HERE / 'n'\nF.touch()", "F.write_text(F.read_text()[:9] + 'x')", "also writes"),
}


@pytest.mark.parametrize("way", UNREPEATABLE)
def test_state_that_cannot_be_reset_is_a_warning_that_stays_with_the_run(cli, write, way):
    top, weight, words = UNREPEATABLE[way]
    games_of(reader(write, top, weight), 4, out="run")
    assert words in rummysim.load("run").to_dict()["not_repeatable"]["bot"] and words in cli("resume run").out


def test_a_program_that_remembers_games_is_noticed_in_a_longer_run(program):
    start = "games = 0; pick = lambda *a, **k: (min if games > 1 else max)(*a, **k)"
    (bot,) = program(start=start, on_message="games += asked['type'] == 'game'; time.sleep(0.005)", discard="pick")
    assert "--restart-programs" in rummysim.simulate([bot, "greedy"], 24, **OPTIONS).to_dict()["not_repeatable"]["bot"]
