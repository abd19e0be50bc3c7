"""Each way in which a strategy can fail, under stop with 2 players and under forfeit with 4."""

import itertools
import shlex
import sys
from pathlib import Path

import psutil
import pytest

import rummysim

# Each misbehaves only on a first turn with the king of spades on the pile, so most games finish first.
WHEN = "view.turn == 0 and view.top == Card('Ks')"
BODIES = {
    "illegal move": ("return meld(view.hand)", "a turn starts with a draw"),
    "wrong type": ("return 'stock'", "must return STOCK or PILE"),
    "exception": ("raise ValueError('oops')", "ValueError: oops (bad.py, line 6)"),
    "index out of range": ("return PILE if TABLE[view.stock] else STOCK", "IndexError"),
    "division by zero": ("return PILE if 1 // view.turn else STOCK", "(bad.py, line 6)"),
    "sys.exit": ("sys.exit(3)", "called exit"),
    "endless compiled loop": ("while view.random() < 2: pass", "gave no answer within 0.3 s"),
    "endless interpreted loop": ("while os.getpid(): pass", "gave no answer within 0.3 s"),
    "dead worker": ("os._exit(7)", "exited with status 7"),
    "segmentation fault": ("os.kill(os.getpid(), 11)", "SIGSEGV"),
}
PROGRAMS = {
    "nonsense": ("print('hello')", "which is not a move"),
    "illegal": ("print('discard Ks')", "a turn starts with a draw"),
    "exit": ("sys.exit(4)", "exited with status 4"),
    "silence": ("time.sleep(99)", "gave no answer"),
    "long reply": ("print('x' * 70000)", "limit of 64 KB"),
}
PROGRAM = """
import json, sys, time
for line in sys.stdin:
    asked = json.loads(line)
    if asked["type"] == "move":
        if asked["turn"] == 0 and asked["discards"] == ["Ks"]:
            {}
        else:
            print(asked["legal"][0])
"""
# With this seed, board 2 is the only one of the first four to turn up the king of spades.
SEEDS = {2: 180, 4: 13}
both_ways = pytest.mark.parametrize(("on_error", "players"), [("stop", 2), ("forfeit", 4)])


def program(path):
    return [f"bad=exec:{shlex.quote(sys.executable)} {path}"]


def run_against_greedy(cli, bot, on_error, players, status, boards=4, load_timeout=2):
    games = boards * (2 if players == 2 else 24)
    options = (
        f"--games {games} --seed {SEEDS[players]} --rule max_hands=1 --rule max_turns=8 --move-timeout 0.3 --workers 1"
    )
    options += f" --load-timeout {load_timeout} --deals boards"
    return cli(
        "simulate", bot, "greedy " * (players - 1), options, "--json --out run --on-error", on_error, status=status
    )


def assert_contained(cli, bot, reason, on_error, players):
    children = set(psutil.Process().children(recursive=True))
    done = run_against_greedy(cli, bot, on_error, players, status=int(on_error == "stop"))
    games, board = rummysim.load("run").games, 2 if players == 2 else 24
    assert reason in Path("run/failures.log").read_text()
    if on_error == "stop":
        assert done.json["games"] == len(games) == 2 * board
        assert "Error: bad " in done.err and reason in done.err and "Hand 1, turn 1" in done.err
        again = done.err.partition("To see it again: rummysim ")[2].splitlines()[0]
        assert reason in cli(again).err
    else:
        forfeited = games[games["forfeited_seats"] > 0]
        assert len(games) == 4 * board and done.json["strategies"][0]["forfeits"] == len(forfeited) > 0
        assert forfeited["board"].min() == 2 and not (forfeited["winner"] == "bad").any()
        (record,) = cli("replay run --json --game", str(forfeited["game"].iloc[0])).lines
        assert reason in record["forfeits"][0]["reason"] and "differs_from_run" not in record
    assert set(psutil.Process().children(recursive=True)) <= children


@both_ways
@pytest.mark.parametrize("kind", BODIES)
def test_a_failing_function(cli, write, kind, on_error, players):
    body, reason = BODIES[kind]
    text = f"""
        import os, sys, numpy
        TABLE = numpy.ones(3)
        def draw(view):
            if {WHEN}:
                {body}
            return STOCK
    """
    assert_contained(cli, write("bad.py", text), reason, on_error, players)


@pytest.mark.parametrize(
    ("kind", "on_error", "players"), [*itertools.product(PROGRAMS, ["forfeit"], [2]), ("exit", "stop", 4)]
)
def test_a_failing_program(cli, write, kind, on_error, players):
    body, reason = PROGRAMS[kind]
    assert_contained(cli, program(write("bad.py", PROGRAM.format(body), api=False)), reason, on_error, players)


@both_ways
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import no_such_module", "bad.py, line 2"),
        ("while True: pass", "no answer within"),
        ("exit()", "called exit"),
        ("x = 1", "none of"),
    ],
    ids=["import error", "import hang", "exit", "no strategy"],
)
def test_a_bot_that_cannot_load(cli, write, text, reason, on_error, players):
    done = run_against_greedy(
        cli, write("bad.py", text), on_error, players, status=int(on_error == "stop"), boards=1, load_timeout=1
    )
    assert reason in done.err
    if on_error == "stop":
        assert reason in done.json["error"]
    else:
        assert reason in done.json["disqualified"]["bad"] and done.json["strategies"][0]["wins"] == 0


@both_ways
def test_a_program_that_never_reads_is_disqualified_and_ended(cli, write, on_error, players):
    deaf = write("deaf.py", "import os, time\nos.write(2, b'%d ' % os.getpid())\ntime.sleep(99)", api=False)
    done = run_against_greedy(cli, program(deaf), on_error, players, int(on_error == "stop"), load_timeout=0.5)
    assert "gave no answer" in (done.json["error"] if on_error == "stop" else done.json["disqualified"]["bad"])
    programs = [
        psutil.Process(pid) for pid in map(int, Path("run/output.log").read_text().split()) if psutil.pid_exists(pid)
    ]
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in programs)


@both_ways
def test_a_flood_of_output_is_capped(cli, write, on_error, players):
    flood = write(
        "bad.py",
        "import os\ndef draw(view):\n    print('x' * 100_000)\n    os.write(1, b'y' * 100_000)\n    return STOCK",
    )
    done = run_against_greedy(cli, flood, on_error, players, status=0, boards=2)
    assert done.json["strategies"][0]["forfeits"] == 0
    assert 2**20 <= Path("run/output.log").stat().st_size < 1.1 * 2**20


def test_a_bundled_bot_that_thinks_too_long_is_timed_out_too(cli):
    done = cli("simulate search:rollouts=100000 greedy --games 2 --seed 1 --move-timeout 0.1", status=1)
    assert "gave no answer within 0.1 s" in done.err
