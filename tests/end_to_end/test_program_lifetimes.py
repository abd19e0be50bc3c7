"""Programs' starts, restarts and ends, and who is blamed for lost time."""

import itertools
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import rummysim
from rummysim.runs.workers.move_clock import MoveClock
from rummysim.runs.workers.program_pool import MOST_PROGRAMS

QUICK = "greedy --seed 1 --workers 1 --rule max_hands=1 --json"
NOTE_PID = "print(os.getpid(), file=sys.stderr)"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def forfeits(done):
    return done.json["strategies"][0]["forfeits"]


def pids():
    return list(map(int, Path("run/output.log").read_text().split()))


def is_the_program(process):
    with suppress(psutil.Error):
        return process.cmdline()[1:] == ["bot.py"]


def running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_a_doubled_reply_costs_only_the_games_that_have_it(cli, program):
    bot = program(after_answer="asked['upcard'][0] == 'K' and print(answer)")
    done = cli("simulate", bot, QUICK, "--games 40 --on-error forfeit --out run")
    assert 0 < forfeits(done) == sum(rummysim.load("run").hands["upcard"].astype(str).str.startswith("K"))


def test_a_program_may_end_after_each_game(cli, program):
    assert (
        forfeits(cli("simulate", program(on_message="asked['type'] == 'result' and exit()"), QUICK, "--games 6")) == 0
    )


@pytest.mark.parametrize(
    "banner",
    [
        {"start": "print('MyBot 1.0\\n\\nready'); time.sleep(0.6)"},
        {"start": "new = [1]", "on_message": "new and (new.pop(), print('loading'), time.sleep(0.6))"},
    ],
    ids=["at its start", "at its first game"],
)
def test_a_banner_before_the_first_move_goes_to_the_log(cli, program, banner):
    assert forfeits(cli("simulate", program(**banner), QUICK, "--games 2 --move-timeout 0.3 --out run")) == 0
    assert Path("run/output.log").read_text() in ("MyBot 1.0\n\nready\n", "loading\n")


def test_a_restart_ends_a_wrappers_children(cli, write):
    engine = """
        import os, sys, time
        print(os.getpid(), file=sys.stderr)
        for line in sys.stdin:
            '"move"' in line and print("discard Ks")
        time.sleep(99)
    """
    write("run.sh", f"{shlex.quote(sys.executable)} {write('engine.py', engine, api=False)}\necho done")
    done = cli("simulate", ["exec:sh run.sh"], QUICK, "--games 2 --on-error forfeit --move-timeout 0.3 --out run")
    assert forfeits(done) == len(pids()) == 2 and not any(map(running, pids()))


def test_a_program_has_time_to_end(cli, program):
    cli("simulate", program(end="time.sleep(1); print('bye', file=sys.stderr)"), QUICK, "--games 2 --out run")
    assert Path("run/output.log").read_text() == "bye\n"


def test_restart_programs_gives_each_game_a_process_on_resuming_too(cli, program):
    cli(
        "simulate",
        program(start=f"{NOTE_PID}; games = 0", on_message="games += asked['type'] == 'game'; assert games == 1"),
        QUICK,
        "--games 4 --restart-programs --out run",
    )
    cli("resume run --games 6")
    assert len(set(pids())) >= 6 and "--restart-programs" in rummysim.load("run").manifest.command


def test_only_so_many_idle_programs_stay(cli, program):
    engine = program(start="print(1, file=sys.stderr)", end="print(-1, file=sys.stderr)")[0]
    bots = [f"bot{number}={engine}" for number in range(MOST_PROGRAMS + 3)]
    result = cli("tournament", bots, QUICK, "--gauntlet greedy --games 4 --out run").json
    assert not any(strategy["forfeits"] for strategy in result["strategies"]) and sum(steps := pids()) == 0
    assert max(itertools.accumulate(steps)) <= MOST_PROGRAMS < steps.count(1) < 2 * len(bots)


def test_a_log_in_the_command_is_not_its_name_and_goes_to_its_scratch_folder(cli, program):
    bot = program(arguments="debug.txt", start="print('up', file=open(sys.argv[1], 'a'))")
    assert cli("simulate", bot, QUICK, "--games 2").json["strategies"][0]["name"] == "bot"
    assert not Path("debug.txt").exists()


def test_a_program_in_this_folder_is_pointed_to(cli, write):
    write("mybot", "#!/bin/sh")
    assert "make it executable" in cli("simulate exec:mybot greedy", status=2).err
    Path("mybot").chmod(0o700)
    assert "exec:./mybot" in cli("simulate exec:mybot greedy", status=2).err


@pytest.mark.parametrize("study", ["simulate", "tournament random"])
@pytest.mark.parametrize("kind", ["python", "program"])
def test_a_slow_start_has_a_limit_of_its_own_and_resume_tries_again(cli, program, write, study, kind):
    python = "import time\ntime.sleep(0.6)\nclass Me:\n    k = param(1, -1, 1)\ndef draw(view): return STOCK"
    bot = program(start="time.sleep(0.6)") if kind == "program" else [write("bot.py", python) + ":k=-1"]
    command = study, bot, QUICK, "--games 6 --move-timeout 0.3 --on-error forfeit"
    (why,) = cli(*command, "--load-timeout 0.2 --out run").json["disqualified"].values()
    assert "--load-timeout" in why
    resumed, whole = cli("resume run --load-timeout 9 --workers 1 --json").json, cli(*command).json
    assert resumed["disqualified"] == whole["disqualified"] == {}
    assert [(s["name"], s["wins"]) for s in resumed["strategies"]] == [
        (s["name"], s["wins"]) for s in whole["strategies"]
    ]


def test_a_programs_time_a_move_leaves_its_start_out(cli, program):
    bot = program(start="time.sleep(1)", on_message="time.sleep(0.002)")
    slow, greedy = cli("simulate", bot, QUICK, "--games 2 --out run").json["strategies"]
    assert (slow["compiled"], greedy["compiled"], "seconds_a_move" in greedy) == (None, True, False)
    assert slow["seconds_a_move"] >= 0.002 and rummysim.load("run").contents.move_times[0][2] < 1
    assert "time a move" in cli("resume run").out


@on_linux
def test_a_stopped_worker_is_not_the_bots_fault(cli, program):
    def stop_for_a_while():
        while not (found := [p for p in psutil.Process().children(True) if is_the_program(p)]):
            time.sleep(0.01)
        time.sleep(0.1)
        worker = found[0].parent().ppid()
        os.kill(worker, signal.SIGSTOP)
        time.sleep(1.5)
        os.kill(worker, signal.SIGCONT)

    threading.Thread(target=stop_for_a_while, daemon=True).start()
    bot = program(on_message="time.sleep(0.005)")
    assert forfeits(cli("simulate", bot, QUICK, "--games 4 --move-timeout 0.5")) == 0


@on_linux
def test_a_starved_worker_is_charged_only_the_time_that_it_got():
    core = {min(os.sched_getaffinity(0))}
    busy = [subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(4)]
    try:
        for process in busy:
            os.sched_setaffinity(process.pid, core)
        clock, began = MoveClock(), time.monotonic()
        while clock.seconds < 0.2:
            time.sleep(0.05)
            clock.advance([busy[0].pid], 0.2)
        assert time.monotonic() - began > 2 * clock.seconds
    finally:
        for process in busy:
            process.kill()
            process.wait()


DECLARED = """
    strategy = "{}"
    [parameters]
    noise = {{ default = "0.1", low = 1e-4, high = 1, about = "Idle" }}
    style = {{ default = "Low", choices = ["Low", "High", "also-low"] }}
    name = "plain"
"""


def test_a_programs_parameters_are_sent_swept_and_tuned(cli, program, write):
    start = "pick = lambda *a, **k: (max if given['style'] == 'High' else min)(*a, **k)"
    (bot,) = program("team/bot.py", start=start, on_message="given = asked.get('parameters') or given", discard="pick")
    write("team/bot.toml", DECLARED.format(bot.replace("team/", "")))
    options = "--seed 1 --rule target=1 --rule hand_size=3 --workers 1 --json"
    points = cli(
        "sweep team/bot.toml:noise=0.5 greedy --vary style=low,HIGH --games 20 --log-protocol --out run", options
    )
    assert [point["values"] for point in points.json["points"]] == [{"style": "Low"}, {"style": "High"}]
    first = json.loads(Path("run/protocol.log").read_text().split("\n")[0].partition(" > ")[2])
    assert first["parameters"] == {"noise": 0.5, "style": "Low", "name": "plain"}
    tuned = cli("tune team/bot.toml --against team/bot.toml --games 400 --out out/tuned.toml", options).json[
        "parameters"
    ]
    (described,) = cli("strategies out/tuned.toml --json").json["strategies"]
    assert {name: about["default"] for name, about in described["parameters"].items()} == tuned
    assert (
        described["parameters"]["noise"]["log"]
        and cli("simulate out/tuned.toml greedy --games 2", options).json["complete"]
    )
    assert "no range to search" in cli("tune team/bot.toml --param name", status=2).err
