"""Full disks, missing locks, early interrupts, edited manifests and rules under which a game takes hours."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA

import rummysim
from rummysim.jit import object_cache
from rummysim.runs.store.folder import RunFolder

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and devices")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["--help", "rules --json", "simulate greedy random --games 2 --out run"])
def test_standard_output_on_a_full_disk(command):
    with open("/dev/full", "w") as full:
        words = [sys.executable, "-m", "rummysim", *command.split()]
        ended = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1 and ended.stderr.endswith("No space left on device. Free some space.\n")
    assert "Traceback" not in ended.stderr


@posix
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS])
def test_a_file_system_without_locks(cli, monkeypatch, number):
    def no_locks(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", no_locks)
    assert "cannot be locked" in cli("simulate greedy random --games 2").err
    monkeypatch.setattr(object_cache, "cache_folder", Path)
    assert object_cache.cached("key", lambda: b"code") == object_cache.cached("key", None) == b"code"


def test_a_cache_that_cannot_be_written_only_caches_nothing(monkeypatch):
    monkeypatch.setattr(object_cache, "cache_folder", lambda: Path(os.devnull, "cache"))
    assert object_cache.cached("key", lambda: b"code") == b"code"


@posix
def test_a_failed_new_leaves_no_file(shell):
    import resource

    done = shell("new mine.py", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "Cannot write mine.py" in done.err and not os.listdir()


@posix
@pytest.mark.parametrize("module", ["typer", "numpy", "pyarrow", "llvmlite"])
def test_ctrl_c_during_start_up(write, module):
    script = f"""
        import os, signal, sys
        sys.addaudithook(lambda event, what: event == "import" and what[0] == "{module}" and os.kill(os.getpid(), 2))
        from rummysim.__main__ import main
        main()
    """
    words = [sys.executable, write("start.py", script, api=False), *["simulate", "greedy", "random", "--games", "100M"]]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 128 + signal.SIGINT and "Traceback" not in ended.stderr


def leaves(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in list(value if isinstance(value, dict) else range(len(value)))[:20]:
            yield from leaves(value[key], (*path, key))


def test_ctrl_c_during_an_import_ends_the_wait_that_follows(write):
    write("slow.py", "import signal; signal.raise_signal(signal.SIGINT)", api=False)
    script = "from rummysim.cli import interrupts as i; i.take_interrupts(); import slow; i.threading.Event().wait()"
    assert (
        b"KeyboardInterrupt" in subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=20).stderr
    )


@pytest.mark.parametrize("study", ["compare miser greedy", "sweep greedy miser --vary target=5,9", "format-1"])
def test_an_edited_manifest_costs_no_batch_and_shows_no_traceback(cli, capsys, study):
    from rummysim.commands.main import run

    if study == "format-1":
        shutil.copytree(DATA / "format-1/tournament", "run")
    else:
        cli(study, "--games 20 --seed 1 --out run")
    manifest, files = Path("run/manifest.json"), set(Path("run").glob("*/*.parquet"))
    original = manifest.read_text()
    for path in leaves(json.loads(original)):
        for value in (0, 1, -1, None, "x", [], {}) if path and "variants" not in path[:-2] and len(path) < 5 else ():
            part = content = json.loads(original)
            for key in path[:-1]:
                part = part[key]
            part[path[-1]] = value
            manifest.write_text(json.dumps(content))
            if path[0] in ("settings", "kind") or path[:2] == ("plan", "rounds") or value == 1:
                assert run(["resume", "run", "--json"]) in (0, 2), (path, value)
                assert all(map(Path.exists, files)), (path, value)


def test_fewer_rounds_in_the_manifest_delete_nothing(cli):
    cli("simulate greedy random --games 100 --out run")
    manifest = Path("run/manifest.json")
    manifest.write_text((text := manifest.read_text()).replace('"rounds": 50', '"rounds": 5'))
    assert "Undo the edit" in cli("resume run --games 60", status=2).err
    manifest.write_text(text)
    assert len(rummysim.load("run").games) == 100


def test_a_dry_run_does_not_wait_for_a_game_to_end(cli, write):
    slow = write("slow.py", "import time\ndef draw(view): return time.sleep(1) or STOCK")
    done = cli("simulate", slow, "greedy greedy greedy --games 24 --workers 1 --dry-run --json --rule target=10000")
    assert "rough guess" in done.err and done.json["seconds"] > 24 * 1000


def test_small_batches_share_their_files(cli, monkeypatch):
    whole = rummysim.simulate(["greedy", "random"], 500, seed=1)
    for limit in ("MOST_GAMES", "MOST_RECORDED_GAMES"):
        monkeypatch.setattr(f"rummysim.runs.workers.scheduler.{limit}", 20)
    run = rummysim.simulate(["greedy", "random"], 500, seed=1, out="run")
    assert len(os.listdir("run/games")) == len(os.listdir("run/tallies")) == 3
    assert run.games.equals(whole.games) and run.summary.equals(whole.summary)
    monkeypatch.setattr(RunFolder, "drop_batches", lambda *arguments: None)  # As if it were killed each time.
    cli("simulate greedy random --games 500 --seed 1 --out killed")
    assert not cli("resume killed").err and len(os.listdir("killed/games")) == 3
    assert rummysim.load("killed").summary.equals(whole.summary)
