"""A run plays only its own copy of each strategy, and every game starts afresh from the seed."""

import shutil
import threading
import time
from pathlib import Path

import pytest

import rummysim

OPTIONS = {"seed": 1, "workers": 1, "rules": {"max_hands": 1}}
CHOICE = "def discard(view):\n    return max(view.allowed, key=lambda card: {} * card.points)"
HEAD = "import importlib, os, random, sys, numpy\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
# How the bot gets its weight, and the file that holds it.
READERS = {
    "a subfolder": ("W = int((HERE / 'data' / 'w.txt').read_text())", "W", "team/data/w.txt"),
    "a bare name in a move": ("", "int(open('w.txt').read())", "team/w.txt"),
    "a name filled in": ("", "int((HERE / f'{chr(119)}.txt').read_text())", "team/w.txt"),
    "its own name": ("W = int(Path(__file__).resolve().with_suffix('.txt').read_text())", "W", "team/bot.txt"),
    "the search path": ("sys.path.append(str(HERE / 'lib'))\nfrom helper import W", "W", "team/lib/helper.py"),
    "a name imported": ("W = importlib.import_module('helper').W", "W", "team/helper.py"),
}


def put_weight(write, path, weight):
    write(path, f"W = {weight}" if path.endswith(".py") else str(weight), api=False)


def reader(write, top, weight="W", name="team/bot.py"):
    return write(name, f"{HEAD}{top}\n{CHOICE.format(weight)}")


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
    games_of(reader(write, top, weight), 4, out="run", interpret=True)
    put_weight(write, path, -1)
    assert rummysim.resume("run", 20, workers=1, interpret=True).games.equals(undisturbed)


def test_a_file_that_is_edited_in_play_is_not_mixed_in(write, undisturbed):
    def edit():
        while not Path("run/manifest.json").exists():
            time.sleep(0.01)
        Path("team/data/w.txt").write_text("-1")

    put_weight(write, "team/data/w.txt", 1)
    threading.Thread(target=edit, daemon=True).start()
    bot = reader(write, "import time", "(time.sleep(0.0005) or int((HERE / 'data' / 'w.txt').read_text()))")
    assert games_of(bot, workers=2, out="run").equals(undisturbed)


def test_a_neighbour_that_is_not_its_own_is_refused_and_not_missing(write):
    put_weight(write, "team/w", -1)
    bot = reader(write, "try:\n    W = int(open(chr(119)).read())\nexcept FileNotFoundError:\n    W = 1")
    with pytest.raises(rummysim.StrategyError, match=r"Permission denied: 'w' \(bot.py, line 6\).*--allow"):
        games_of(bot)


@pytest.mark.parametrize("path", ["'../data/w'", "os.path.dirname(__file__) + '/../data/w'"])
def test_a_file_that_it_names_outside_its_folder_is_refused_and_not_missing(write, path):
    put_weight(write, "data/w", -1)
    bot = reader(write, f"import os\nW = int(open({path}).read()) if os.path.exists({path}) else 1")
    with pytest.raises(rummysim.StrategyError, match=r"Permission denied: .*--allow"):
        games_of(bot)


def test_bots_with_the_same_text_and_other_data_are_other_bots(write):
    for team, weight in (("good", 1), ("bad", -1)):
        put_weight(write, f"class/{team}/data/w.txt", weight)
        reader(write, READERS["a subfolder"][0], name=f"class/{team}/bot.py")
    summary = rummysim.tournament("class", 200, seed=1, workers=1).summary
    assert summary.loc["good/bot", "ci_low"] > 0.5


def test_runs_whose_data_differ_are_not_pooled(write):
    bot = reader(write, READERS["a subfolder"][0])
    for seed, weight in ((1, 1), (2, -1), (3, 1)):
        put_weight(write, "team/data/w.txt", weight)
        games_of(bot, 4, seed=seed, out=f"run{seed}")
    assert "Runs 1 and 3 have the same" in rummysim.write_report(["run1", "run2", "run3"], "all.md").read_text("utf-8")


def test_a_program_goes_on_with_its_own_copy_of_its_other_files(program, write):
    write("team/parts/brain.py", "from pathlib import Path\npick = eval(Path('weights.txt').read_text())", api=False)
    write("team/notes.txt", "Not read.")
    Path("weights.txt").symlink_to(write(".store/w", "max"))
    (bot,) = program("team/bot.py", start="from parts.brain import pick", discard="pick")
    whole = games_of(bot)
    games_of(bot, 4, out="run")
    assert {path.name for path in Path("run/sources").rglob("*.*")} == {
        "bot.py",
        "brain.py",
        "weights.txt",
        "greedy.py",
    }
    write(".store/w", "min")
    shutil.rmtree("team")
    assert rummysim.resume("run", 20, workers=1).games.equals(whole)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_program_in_another_language_has_the_helpers_and_the_data_that_it_names(write):
    write("lib/first.js", "module.exports = require('second') + require('../data.json').place")
    write("node_modules/second/index.js", "module.exports = 1")
    write("data.json", '{"place": -1}')
    write("diary.txt", "Not read.")
    answer = "m.type == 'move' && console.log(m.legal[require('./lib/first')])"
    write(
        "bot.js", f"require('readline').createInterface(process.stdin).on('line', l => (m = JSON.parse(l), {answer}))"
    )
    games_of("exec:node bot.js", 2, out="run")
    assert not any(Path("run").rglob("diary.txt"))


CHANCE = {
    "random": ("", "random.random() - 0.3"),
    "numpy.random": ("", "numpy.random.rand() - 0.3"),
    "a generator without a seed": ("RNG = numpy.random.default_rng()", "RNG.random() - 0.3"),
    "a generator with one": ("RNG = random.Random(42)", "RNG.random() - 0.3"),
    "a set of strings": ("", "ord(next(iter({str(card) for card in view.hand}))[1]) % 2 - 0.5"),
    "a global": ("import collections\nQ = collections.deque([1, 1, 1, 1, -1])", "Q.rotate() or Q[0]"),
}


@pytest.mark.parametrize("way", CHANCE)
def test_one_seed_repeats_a_bot_whatever_the_workers_and_the_mode(write, way, monkeypatch):
    top, weight = CHANCE[way]
    bot = reader(write, top, f"({weight})")
    games_of(bot, 10, out="run", interpret=True)
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    assert rummysim.resume("run", 40, workers=2, interpret=True).games.equals(games_of(bot, 40))


def test_no_two_games_or_seats_draw_the_same_numbers(write):
    top = "random.seed(1)\nRNG = random.Random()\ndef game_ended(view): print(random.random(), RNG.random())"
    rummysim.simulate([reader(write, top, "1")] * 2, 10, interpret=True, out="run", **OPTIONS)
    assert len(set(Path("run/output.log").read_text().split())) == 40


def test_a_bot_that_reads_the_clock_holds_nobody_up(write):
    late = reader(write, "import time", "(time.time_ns() // 10**8 % 2 - 0.5)", "late.py")
    early = reader(write, "import time\nW = time.time_ns() % 1999 - 999.5", name="early.py")
    run = rummysim.tournament([late, early, "greedy"], 4, out="run", **OPTIONS)
    assert [s["compiled"] for s in run.to_dict()["strategies"]] == [False, False, True]
    assert len(rummysim.resume("run", 8, workers=1).moves) and rummysim.load("run").games[:12].equals(run.games)


SPOILERS = {
    "warnings": ("import warnings\nwarnings.simplefilter('error')", "import warnings", "(warnings.warn('old') or 1)"),
    "the API": ("import rummysim\nrummysim.bot.Card.points = property(lambda card: min(card.rank, 10))", "", "1"),
    "arguments": ("", "import argparse\nargparse.ArgumentParser().parse_args()", "1"),
}


@pytest.mark.parametrize("way", SPOILERS)
def test_a_bots_settings_are_its_own(write, way):
    spoiler, top, weight = SPOILERS[way]
    bots = reader(write, spoiler, "1", "a/first.py"), reader(write, top, weight, "b/second.py")
    summary = rummysim.simulate(bots, 20, interpret=True, **OPTIONS).summary
    assert summary["win_rate"].tolist() == [0.5, 0.5]


def test_a_thread_that_a_bot_starts_as_it_loads_is_there_in_every_game(write, undisturbed, caplog):
    top = "import concurrent.futures as f\nPOOL = f.ThreadPoolExecutor(1)\nPOOL.submit(int).result()"
    assert games_of(reader(write, top, "POOL.submit(int, 1).result()"), 4).equals(undisturbed[:4])
    assert "loaded anew for each game" in caplog.text


@pytest.mark.parametrize("interpret", [False, True])
def test_resume_refuses_a_bot_that_plays_otherwise_or_fails_now(write, interpret):
    weight = Path(write("shared/w", "1")).absolute()
    games_of(reader(write, f"W = int(open({str(weight)!r}).read())"), 4, out="run", interpret=interpret, allow="shared")
    with pytest.raises(rummysim.InputError, match=r"comes out otherwise.*Permission denied.*--allow"):
        rummysim.resume("run", 20, workers=1)
    weight.write_text("-1")
    with pytest.raises(rummysim.InputError, match="bot depends on something that has changed"):
        rummysim.resume("run", 20, workers=1, allow=["shared"])
    weight.write_text("1")
    assert len(rummysim.resume("run", 20, workers=1, allow=weight).games) == 20


def test_a_helper_with_the_name_of_a_standard_module_is_pointed_out(write):
    write("team/statistics.py", "W = 1")
    with pytest.raises(rummysim.StrategyError, match=r"give statistics\.py another name"):
        games_of(reader(write, "from statistics import W"))
