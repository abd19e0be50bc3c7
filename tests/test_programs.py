import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT

import rummysim

PYTHON = f"exec:{shlex.quote(sys.executable)}"


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_two_example_programs_play_alike():
    python, node = (
        f"{start} {shlex.quote(str(ROOT / 'examples' / name))}"
        for start, name in ((PYTHON, "bot.py"), ("exec:node", "bot.js"))
    )
    first, second = (
        rummysim.simulate([("bot", bot), "greedy"], 6, seed=1, rules={"target": 30}).games for bot in (python, node)
    )
    assert first.equals(second) and first["turns"].min() > 0


def test_the_python_example_passes_check(cli):
    assert cli("check --json", [f"{PYTHON} {shlex.quote(str(ROOT / 'examples' / 'bot.py'))}"]).json["passed"]


def test_a_program_is_told_all_and_only_what_the_protocol_says(cli, write):
    spy = """
        import json, random, sys
        with open("told.jsonl", "w") as log:
            for line in sys.stdin:
                log.write(line)
                if json.loads(line)["type"] == "move":
                    print(random.choice(json.loads(line)["legal"]).upper())
    """
    cli(
        "simulate",
        [f"{PYTHON} {write('spy.py', spy, api=False)}"],
        "greedy --games 2 --seed 1 --workers 1 --rule max_hands=1 --out run",
    )
    told = [json.loads(line) for line in Path("told.jsonl").read_text().splitlines()]
    assert [message["type"] for message in told if message["type"] != "move"] == ["game", "result"] * 2
    assert told[0]["rules"]["max_hands"] == 1 and told[0]["seat"] == 0
    keys = "type seat hand table discards stock hand_sizes scores known hand_number dealer turn laid_by history legal"
    assert list(told[1]) == keys.split()

    Path("spy.py").unlink()  # Its moves are stored, so a replay does not need it.
    done = cli("replay run --game 0 --json")
    asked = told[1 : [message["type"] for message in told].index("result")]
    heard = [move for message in asked for _, move in message["history"]]
    assert heard and heard == done.lines[0]["hands"][0]["moves"][: len(heard)] and not done.err
