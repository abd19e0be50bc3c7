import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import rummysim
from benchmarks import kills
from rummysim.runs.store import batch_files
from rummysim.runs.store.folder import locked

MATCH = "simulate heuristic greedy --games 3000 --seed 4"


@pytest.fixture
def rows(cli, monkeypatch):
    """Leaves a finished run of several batches in `run`."""
    for limit in ("MOST_GAMES", "MOST_RECORDED_GAMES"):
        monkeypatch.setattr(f"rummysim.runs.workers.scheduler.{limit}", 500)
    cli(MATCH, "--out run")
    return rummysim.load("run").games


@pytest.mark.parametrize("kind", ["compare", "tune"])
def test_a_run_killed_at_a_random_moment_resumes_to_the_same_rows(kind, tmp_path):
    assert kills.trial(kind, 1, tmp_path, random.Random(kind), "--rule", "max_hands=1").total() == 1


def test_ctrl_c_prints_the_results_so_far_and_how_to_go_on():
    command = [
        sys.executable,
        "-m",
        "rummysim",
        "simulate",
        "heuristic",
        "greedy",
        "--games",
        "100M",
        "--out",
        "my run",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(list(Path("my run").glob("tallies/*.parquet"))) < 3:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "heuristic beats greedy" in out and "not finished" in out
    assert err.endswith("To go on: rummysim resume 'my run'\n")


@pytest.mark.parametrize("part", ["games", "tallies"])
@pytest.mark.parametrize("damage", ["missing", "truncated", "altered"])
def test_a_damaged_batch_is_noticed_and_played_again(cli, rows, part, damage):
    path = sorted(Path("run", part).iterdir())[2]
    content = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(
            content[:100] if damage == "truncated" else content[:200] + bytes([content[200] ^ 1]) + content[201:]
        )
    assert rummysim.load("run").summary["games"].iloc[0] == 2500
    assert "played again" in cli("resume run").err
    assert rummysim.load("run").games.equals(rows)


def test_a_batch_that_is_there_twice_counts_once(rows):
    path = sorted(Path("run/tallies").iterdir())[1]
    shutil.copy(path, path.with_name("0" + path.name))
    assert rummysim.load("run").games.equals(rows)


def test_a_full_disk_loses_nothing(cli, rows, monkeypatch):
    write, room = batch_files.write_atomically, iter(range(5))

    def until_full(path, content):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(batch_files, "write_atomically", until_full)
        done = cli(MATCH, "--out full --json", status=1)
    assert "No space left" in done.err and "rummysim resume full" in done.err and done.json["games"] == 1000
    cli("resume full")
    assert rummysim.load("full").games.equals(rows)


def test_batches_of_another_run_are_never_mixed_in(cli, rows):
    cli(MATCH, "--rule target=50 --out other")
    shutil.copy(next(Path("other/tallies").iterdir()), "run/tallies")
    assert "never mixed" in cli("resume run", status=2).err


def test_an_edited_manifest_is_refused(cli, rows):
    manifest = Path("run/manifest.json")
    manifest.write_text(manifest.read_text().replace('"target": 100', '"target": 50'))
    assert "were edited" in cli("resume run", status=2).err


def test_a_run_goes_on_with_its_own_copy_of_an_edited_bot(cli, write):
    cli(
        "simulate greedy --games 10 --seed 1 --out run",
        write("bot.py", "def discard(view): return view.allowed.highest"),
    )
    write("bot.py", "def discard(view): return view.allowed.lowest")
    done = cli("resume run --games 100 --json")
    assert "gone since: bot.py" in done.err and 35 < done.json["strategies"][1]["wins"] < 65
    for copy in Path("run/sources").glob("*/bot.py"):
        copy.write_text("")
    assert "missing or altered" in cli("resume run --games 200", status=2).err


def test_a_second_process_is_refused(shell, rows):
    with locked(Path("run")):
        assert "in use by another" in shell("resume run --games 4000", status=2).err


@pytest.mark.parametrize(
    "study",
    [
        "simulate greedy random",
        "tournament greedy random miser",
        "sweep greedy random --vary target=10,20",
        "compare miser greedy --elo1 1",
    ],
)
def test_an_extended_run_equals_one_that_was_longer_from_the_start(cli, study):
    cli(study, "--games 100 --seed 1 --out short")
    cli("resume short --games 300")
    cli(study, "--games 300 --seed 1 --out long")
    short, long = rummysim.load("short"), rummysim.load("long")
    assert short.games.equals(long.games) and short.summary.equals(long.summary)
    assert short.manifest.command == long.manifest.command


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
@pytest.mark.parametrize("depth", [1, 2, 3], ids=["the workers' launcher", "the worker", "the strategies' launcher"])
def test_whichever_of_our_processes_is_killed_the_games_are_the_same(write, depth):
    bot = write("bot.py", "import time\ndef discard(view):\n    time.sleep(0.002)\n    return view.allowed.lowest")
    command = f"simulate {bot} greedy --games 20 --rule max_hands=2 --seed 1 --workers 1 --out killed"
    with psutil.Popen([sys.executable, "-m", "rummysim", *command.split()], stdout=subprocess.DEVNULL) as process:
        while not (Path("killed").exists() and len(family := process.children(recursive=True)) > 4):
            time.sleep(0.01)
        family[depth - 1].kill()
        assert process.wait() == 0
    assert rummysim.load("killed").games.equals(
        rummysim.simulate([bot, "greedy"], 20, seed=1, rules={"max_hands": 2}).games
    )
