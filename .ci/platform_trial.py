"""A user's jobs on one platform, in the current folder. `.ci/platforms` compares what it leaves in `rows`."""

import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WINDOWS = os.name == "nt"
PROGRAM = """\
import json, sys, time
answered = False
for line in sys.stdin:
    asked = json.loads(line)
    if asked["type"] == "move":
        with open(sys.argv[1], "a") as beats:
            while answered and sys.argv[2:] == ["hang"]:
                print(file=beats, flush=True)
                time.sleep(0.05)
        print(asked["legal"][0])
        answered = True
"""
WAITS_ONCE = """\
import os, time
def discard(view, me):
    if not os.path.exists({marker!r}):
        with open({marker!r}, "w") as file:
            file.write(str(os.getpid()))
        time.sleep(600)
    return max(view.allowed)
"""


def start(words: str, *more: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "rummysim", *words.split(), *more]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    )


def finish(process: subprocess.Popen[str], status: int = 0) -> str:
    said = process.communicate(timeout=1800)[0]
    assert process.returncode == status, said
    return said


def rummysim(words: str, *more: str, status: int = 0) -> str:
    return finish(start(words, *more), status)


def keep_rows(run: str) -> None:
    rummysim(f"export {run} --out {run}.csv")
    Path("rows", f"{run}.csv").write_bytes(Path(f"{run}.csv").read_bytes().replace(b"\r\n", b"\n"))


def wait_for(folder: str, pattern: str, process: subprocess.Popen[str]) -> Path:
    while not (found := [path for path in Path(folder).glob(pattern) if path.stat().st_size]):
        assert process.poll() is None, finish(process)
        time.sleep(0.1)
    return found[0]


def plays_both_games() -> None:
    rummysim("simulate heuristic greedy counter --games 2400 --seed 1 --workers 2 --out basic")
    rummysim("simulate heuristic greedy --rules gin --games 2000 --seed 1 --out gin")
    keep_rows("basic")
    keep_rows("gin")


def compiles_a_users_bot_resumes_and_reports() -> None:
    rummysim("new bots/mine.py")
    said = rummysim("simulate bots/mine.py greedy --games 1000 --seed 2 --workers 2 --out mine --json")
    assert json.loads(said[said.index("{") :])["strategies"][0]["compiled"], said
    rummysim("resume mine --games 2000 --workers 2")
    keep_rows("mine")
    rummysim("report mine --out report.html --replays 1")
    assert "mine loses by" in Path("report.html").read_text("utf-8")


def plays_on_when_a_worker_is_killed() -> None:
    Path("waits.py").write_text(WAITS_ONCE.format(marker=os.path.join(tempfile.gettempdir(), "worker.pid")))
    process = start("simulate waits.py greedy --games 4 --seed 3 --workers 1 --move-timeout 500 --out killed")
    pid = int(wait_for(tempfile.gettempdir(), "worker.pid", process).read_text())
    if WINDOWS:
        subprocess.run(["taskkill", "/F", "/PID", str(pid)], check=True, capture_output=True)
    else:
        os.kill(pid, signal.SIGKILL)
    assert "A worker died" in finish(process)
    keep_rows("killed")


def runs_a_wrapper_beside_its_file_and_ends_it() -> None:
    folder, beats = Path("R&D team"), Path(tempfile.gettempdir(), "beats")
    folder.mkdir()
    (folder / "bot.py").write_text(PROGRAM)
    wrapper = folder / ("run.cmd" if WINDOWS else "run")
    wrapper.write_text(
        f'@"{sys.executable}" bot.py %*\n' if WINDOWS else f'#!/bin/sh\n"{sys.executable}" bot.py "$@"\n'
    )
    wrapper.chmod(0o755)
    for name in ("plays", "hang"):
        (folder / f"{name}.toml").write_text(f"strategy = 'exec:{'run' if WINDOWS else './run'} {beats} {name}'")
    rummysim("simulate greedy --games 4 --seed 4 --rule target=20 --out wrapped", str(folder / "plays.toml"))
    keep_rows("wrapped")
    said = rummysim("simulate greedy --games 2 --move-timeout 2", str(folder / "hang.toml"), status=1)
    assert "gave no answer" in said, said
    size = beats.stat().st_size
    time.sleep(1)
    assert beats.stat().st_size == size > 0, "The hung program lives on."


def expands_wildcards() -> None:
    Path("bots/low.toml").write_text('strategy = "miser"')
    rummysim(
        "tournament --games 100 --seed 5 --out field", *(["bots/*"] if WINDOWS else ["bots/low.toml", "bots/mine.py"])
    )
    keep_rows("field")


def leaves_no_temporary_file() -> None:
    assert not list(Path(tempfile.gettempdir()).glob("rummysim-*"))


if __name__ == "__main__":
    for name in ("rows", "temporary"):
        Path(name).mkdir()
    os.environ |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), os.path.abspath("temporary"))
    os.environ["RUMMYSIM_CACHE"] = os.path.abspath("../cache")
    print(platform.system(), platform.machine(), "Python", platform.python_version())
    for job in (
        plays_both_games,
        compiles_a_users_bot_resumes_and_reports,
        plays_on_when_a_worker_is_killed,
        runs_a_wrapper_beside_its_file_and_ends_it,
        expands_wildcards,
        leaves_no_temporary_file,
    ):
        began = time.monotonic()
        job()
        print(f"{job.__name__.replace('_', ' ')} ({time.monotonic() - began:.0f} s)")
