"""What a user's strategy cannot do. Every file, server and process that is tried here is one that the test has made."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path

import psutil
import pytest

import rummysim
import rummysim.env
from rummysim.runs.workers.process import _surroundings
from rummysim.sandbox import linux

pytestmark = pytest.mark.skipif(not linux.landlock_version(), reason="This system cannot confine")
QUICK = "--games 2 --seed 1 --workers 1 --rule max_hands=1"
OPTIONS = {"seed": 1, "workers": 1, "rules": {"max_hands": 1}}
PLAYS = "\ndef discard(view):\n    return view.allowed.highest\n"
TRY_ALL = """
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess
for name, attempt in {attempts!r}.items():
    try:
        eval(attempt)
        print("DONE", name, file=__import__("sys").stderr)
    except (OSError, ValueError, KeyError, MemoryError, subprocess.CalledProcessError):
        print("REFUSED", name, file=__import__("sys").stderr)
"""


@pytest.fixture
def attempts(monkeypatch):
    """By name, an expression that does what a strategy must not."""
    monkeypatch.setenv("TOKEN", "hush")
    secret, folder = str(Path("private/marks.csv").absolute()), str(Path("private").absolute())
    Path(folder).mkdir()
    Path(secret).write_text("90")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
        subprocess.Popen(["sleep", "99"]) as other,
    ):
        local.bind(name := f"\0{uuid.uuid4()}")
        address = server.getsockname()
        yield {
            "read": f"open({secret!r}).read()",
            "list": f"os.listdir({folder!r})",
            "read through a child": f"subprocess.run(['cat', {secret!r}], check=True, capture_output=True)",
            "read through a link": f"os.symlink({secret!r}, 'link') or open('link').read()",
            "link": f"os.link({secret!r}, 'hard')",
            "write": f"open({secret!r}, 'a')",
            "create": f"open({folder + '/new'!r}, 'w')",
            "empty": f"os.open({secret!r}, os.O_RDONLY | os.O_TRUNC)",
            "truncate": f"os.truncate({secret!r}, 2)",
            "chmod": f"os.chmod({secret!r}, 0o644)",
            "touch": f"os.utime({secret!r})",
            "its own copy": "open(__file__, 'a')",
            "tcp": f"socket.create_connection({address!r})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address!r})",
            "unix": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {name!r})",
            "variable": "os.environ['TOKEN']",
            "first variables": "open('/proc/self/environ').read().index('hush')",
            "command line": f"open('/proc/{other.pid}/cmdline').read()",
            "signal": f"os.kill({other.pid}, signal.SIGCONT)",
            "priority": f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 1)",
            "cores": f"os.sched_setaffinity({other.pid}, os.sched_getaffinity(0))",
            "limits": f"resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))",
            "memory": "mmap.mmap(-1, 3 << 30, mmap.MAP_PRIVATE)",
            "shared memory": "mmap.mmap(-1, 4096)",
        }
        other.kill()


def outcomes(folder="run"):
    lines = (line.partition(" ") for line in Path(folder, "output.log").read_text().splitlines())
    return {(name, word) for word, _, name in lines if word in ("DONE", "REFUSED")}


@pytest.mark.parametrize("kind", ["python", "program"])
@pytest.mark.parametrize("landlock", [1, linux.landlock_version()], ids=["oldest Landlock", "this Landlock"])
def test_each_of_these_is_refused_and_works_with_trust(cli, write, program, attempts, kind, landlock, monkeypatch):
    text = TRY_ALL.format(attempts=attempts)
    bot = [write("team/bot.py", text + PLAYS)] if kind == "python" else program("team/bot.py", start=text)
    monkeypatch.setattr("rummysim.runs.workers.process._surroundings", pretending(landlock))
    assert cli("simulate", bot, "greedy --out run --json", QUICK).json["confined"]
    assert outcomes() == {(name, "REFUSED") for name in attempts}
    assert Path("private/marks.csv").read_text() == "90"
    if landlock == 1:
        assert not cli("simulate", bot, "greedy --out trusted --json --trust", QUICK).json["confined"]
        # A host is a fork of the launcher, which never had the user's variables.
        untried = {"first variables"} if kind == "python" else set()
        assert {name for name, word in outcomes("trusted") if word == "DONE"} >= attempts.keys() - untried


def pretending(landlock):
    """What a worker takes on, with the belief that its system has that version of Landlock."""

    class Surroundings:
        def __reduce__(self):
            patch = (
                f"setattr(__import__('sys').modules['rummysim.sandbox.linux'], 'landlock_version', lambda: {landlock})"
            )
            return eval, (f"{patch} or {_surroundings()!r}",)

    return Surroundings


def test_every_way_to_run_a_strategy_confines_it(cli, write, monkeypatch):
    marker = Path("ran").absolute()
    top = f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(marker)!r}, 'w')"
    bot = write("team/bot.py", top + PLAYS)
    cli("simulate", bot, "greedy --out run", QUICK)
    monkeypatch.setattr("sys.stdin", open(write("input.txt", "quit\n")))  # noqa: SIM115
    ways = [
        f"strategies {bot}",
        f"serve {bot} --rule max_hands=1",
        f"play {bot} --hint greedy",
        "replay run",
        "export run --per hand --out hands.csv",
        f"review run greedy --with {bot} --games 1",
        "resume run --games 4",
    ]
    for way in ways:
        sys.stdin.seek(0)
        cli(way, status=int(way.startswith("serve")))
    view = rummysim.position("2c Kd")
    rummysim.ask(bot, view)
    rummysim.env.vector_env(1, [bot]).close()
    assert len(rummysim.load("run").moves) and not marker.exists()
    rummysim.ask(bot, view, trust=True)
    assert marker.exists()
    sys.stdin.close()


def test_what_is_refused_names_the_path_and_the_cure(cli, write, program):
    table = Path(write("shared/table.txt", "1")).absolute()
    bot, engine = write("team/bot.py", f"open({str(table)!r}){PLAYS}"), program(start=f"open({str(table)!r})")
    for name in ([bot], engine):
        error = cli("simulate", name, "greedy", QUICK, status=1).err
        assert str(table) in error and "--allow PATH" in error
        assert cli("simulate", name, "greedy --allow shared --json", QUICK).json["confined"]
    assert "There is no 'nowhere' to allow" in cli("simulate greedy greedy --allow nowhere", status=2).err


def test_what_is_allowed_is_where_it_was_and_cannot_be_written(cli, write):
    write("shared/table.txt", "1")
    write("shared/common.py", "")
    top = "import os, common\nassert open('../shared/table.txt').read() == '1' and not os.access(common.__file__, 0o10)"
    cli("simulate", write("team/bot.py", top + PLAYS), "greedy --allow shared", QUICK)
    bot = write("team/writer.py", f"open('../shared/table.txt', 'a'){PLAYS}")
    assert "PermissionError" in cli("simulate", bot, "greedy --allow shared", QUICK, status=1).err


def test_what_is_allowed_does_not_open_the_run(cli, write):
    write("shared/table.txt", "1")
    cli("simulate greedy random", QUICK)
    (earlier,) = Path("runs").glob("*/manifest.json")
    names = [str(Path(name).absolute()) for name in (earlier, "deep/run/manifest.json", "link/run/manifest.json")]
    Path("deep").mkdir()
    Path("link").symlink_to("deep")
    in_play = textwrap.indent(THIEF.format(names=names).partition("try:\n    import")[0], "    ")
    bot = write("team/bot.py", f"open('../shared/table.txt')\ndef game_ended(view):{in_play}{PLAYS}")
    cli("simulate", bot, "greedy --allow . --out deep/run", QUICK)
    cli("resume deep/run --games 8 --allow .")
    assert not Path("deep/run/output.log").exists()


def test_a_script_may_start_the_python_of_an_environment(cli, write, program):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "class/team/env"], check=True)
    program("class/team/engine.py")
    Path(write("class/team/start", "#!/bin/sh\nexec env/bin/python engine.py")).chmod(0o755)
    write("class/team/bot.toml", "strategy = 'exec:./start'")
    cli("tournament class greedy --on-error stop", QUICK)


def test_a_class_finds_the_files_beside_its_script(write):
    script = """
        import pathlib, rummysim
        HERE = pathlib.Path(__file__).parent
        DATA = HERE / "data"
        class Mine:
            def __init__(self):
                self.place = int((HERE / "a.txt").read_text()) + int((DATA / "b").read_text())
                self.place += int(open(__file__.replace("play.py", "a.txt")).read())
            def discard(self, view):
                return sorted(view.allowed)[self.place]
        assert rummysim.simulate([Mine, "greedy"], 2, workers=1, out="run").to_dict()["strategies"][0]["compiled"]
    """
    write("scripts/a.txt", "1")
    write("scripts/data/b", "-3")
    subprocess.run([sys.executable, write("scripts/play.py", script)], check=True)
    shutil.rmtree("scripts")
    assert rummysim.resume("run", 4).complete


def test_memory_is_limited_for_all_of_a_strategys_processes_together(cli, write):
    bot = write("bot.py", f"TABLE = bytearray(400 << 20){PLAYS}")
    assert "--memory-limit" in cli("simulate", bot, "greedy --memory-limit 300MB", QUICK, status=1).err
    cli("simulate", bot, "greedy --memory-limit 1GB", QUICK)
    many = "import os, time\nos.fork(), os.fork()\nTABLE = b'x' * (120 << 20)\ntime.sleep(9)"
    assert "too much memory" in cli("simulate", write("many.py", many), "greedy --memory-limit 300M", status=1).err
    assert "500MB or 4GB" in cli("simulate greedy greedy --memory-limit 4", status=2).err


THIEF = """
import glob, importlib, os
for name in {names!r}:
    try:
        print("STOLEN", name, open(name).read())
    except OSError:
        pass
try:
    import alice
    print("STOLEN", alice.__file__)
except (ImportError, OSError):
    pass
for name in glob.glob("*.txt"):
    print("STOLEN", name)
"""


def test_in_a_folder_of_submissions_each_has_only_its_own_files(cli, write):
    write("marks.csv", "90")
    write("class/alice.py", f"import helper\nassert open('alice_weights.txt').read() == open('w.dat').read(){PLAYS}")
    write("class/carol/bot.py", f"assert open('deep/' + 'W'.lower()).read() == open('inside').read(){PLAYS}")
    for name in ("helper.py", "alice_weights.txt", "w.dat", "carol/deep/w"):
        write(f"class/{name}", "1", api=False)
    names = ["alice.py", "alice_weights.txt", "carol/bot.py", "carol", "../marks.csv", "bob.dat", "bob_link.dat"]
    write("class/bob.py", THIEF.format(names=names) + PLAYS)
    write("class/dave/bot.py", THIEF.format(names=["../alice.py", "../w.dat", "up/alice.py", "marks"]) + PLAYS)
    write("class/erin/bot.toml", 'strategy = "exec:cat ../alice.py"')
    write("class/fred/bot.toml", 'strategy = "../alice.py"')
    write("class/gina.toml", "strategy = \"exec:sh -c 'cat $0 >&2' alice.py\"")
    links = {"bob.dat": "alice.py", "bob_link.dat": "../marks.csv", "dave/up": "..", "dave/marks": "../../marks.csv"}
    for name, target in (links | {"carol/inside": "deep/w", "hal.py": "../marks.csv"}).items():
        Path("class", name).symlink_to(target)
    done = cli("tournament class --out run --json", QUICK)
    assert {s["name"] for s in done.json["strategies"] if not s["disqualified"]} >= {
        "alice",
        "bob",
        "carol/bot",
        "dave/bot",
    }
    assert all(
        "leads out of" in done.json["disqualified"][name] for name in ("erin/bot.toml", "fred/bot.toml", "hal.py")
    )
    printed = Path("run/output.log").read_text()
    assert "STOLEN" not in printed and "import helper" not in printed and "cat:" in printed


def test_teams_that_hand_in_the_same_files_all_play(cli, write, program):
    for team in ("ann", "bo"):
        program(f"class/{team}/engine.py", start="open('weights.txt')")
        write(f"class/{team}/weights.txt", "1")
        write(f"class/{team}/bot.toml", f"strategy = 'exec:{sys.executable} engine.py'")
    result = cli("tournament class greedy --json", QUICK).json
    assert not result["disqualified"] and not any(entrant["forfeits"] for entrant in result["strategies"])


def test_the_same_code_in_two_places_reads_what_is_allowed_in_each(write):
    for place, sign in (("low", 0), ("high", -1)):
        write(f"{place}/.sign", str(sign))
        write(f"{place}/bot.py", "AT = int(open('.sign').read())\ndef discard(view): return sorted(view.allowed)[AT]")
    run = rummysim.simulate(["low/bot.py", "high/bot.py"], 200, seed=1, allow=".", out="run")
    assert rummysim.resume("run", 300, allow=".").summary["ci_high"].iloc[0] < 0.4 and run.complete


def test_entrants_that_are_named_one_by_one_are_rivals_too(cli, write):
    write("alice.py", PLAYS)
    write("bob.py", f"import alice{PLAYS}")
    assert "alice.py" in cli("tournament alice.py bob.py greedy --json", QUICK).json["disqualified"]["bob"]
    assert not cli("tournament alice.py bob.py --allow alice.py --json", QUICK).json["disqualified"]


def test_neither_a_run_folder_nor_a_hidden_file_is_ever_a_bots_own(cli, write):
    cli("simulate greedy random --out earlier", QUICK)
    write(".env", "hush")
    bot = write("bot.py", THIEF.format(names=["earlier/manifest.json", "earlier", ".env"]) + PLAYS)
    cli("simulate", bot, "greedy --out run", QUICK)
    assert not Path("run/output.log").exists()
    assert sorted(path.name for path in Path("run/sources").glob("*/*")) == ["bot.py", "greedy.py"]


NOTES = {
    "a global": ("SEEN = []", "len(SEEN)", "SEEN.append(1)"),
    "a library": ("", "hasattr(os, 'seen')", "os.seen = 1"),
    "the environment": ("", "'SEEN' in os.environ", "os.environ['SEEN'] = '1'"),
    "a file": ("", "os.path.exists('notes')", "open('notes', 'w')"),
    "a temporary file": ("NOTES = os.environ['TMPDIR'] + '/n'", "os.path.exists(NOTES)", "open(NOTES, 'w')"),
    "a file made in loading": ("NOTES = tempfile.TemporaryFile(buffering=0)", "NOTES.tell()", "NOTES.write(b'x')"),
    "the place in a file": ("NOTES = open(__file__, 'rb', 0)", "NOTES.tell()", "NOTES.read(1)"),
    "a pipe": ("A, B = os.pipe()", "select.select([A], [], [], 0)[0]", "os.write(B, b'x')"),
    "a mapped file": (
        "with tempfile.TemporaryFile() as file: file.truncate(8); NOTES = mmap.mmap(file.fileno(), 8)",
        "NOTES[0]",
        "NOTES[0] = 1",
    ),
    "a process left behind": (
        "",
        "os.getpgrp() != os.getppid() or os.getpid() - os.getppid() > 10**7",
        "os.fork() or time.sleep(99)",
    ),
    "a fork that is no fork": ("SEEN = []; os.fork = lambda: 0", "len(SEEN)", "SEEN.append(1)"),
}


@pytest.mark.parametrize("way", NOTES)
def test_no_note_lasts_from_one_game_of_a_board_to_the_next(write, way):
    top, is_there, write_it = NOTES[way]
    bot = f"""
        import mmap, os, select, tempfile, time
        {top}
        def discard(view):
            assert not ({is_there})
            return view.allowed.highest
        def game_ended(view):
            {write_it}
    """
    run = rummysim.simulate([write("bot.py", bot), "greedy"], 4, interpret=True, **OPTIONS)
    assert run.complete and run.to_dict()["deals"] == "boards"


def test_a_deck_is_played_twice_only_where_nobody_can_remember_it(cli, write, program):
    bot, engine = [write("mine.py", PLAYS)], program()
    for name, options, deals, why in (
        (bot, "", "boards", "starts each game afresh"),
        (bot, "--trust", "independent", "not confined"),
        (engine, "", "independent", "bot could remember a deck"),
        (engine, "--restart-programs", "boards", "starts each game afresh"),
        (["random"], "--trust", "boards", "starts each game afresh"),
    ):
        (line,) = (
            line for line in cli("simulate", name, "greedy --out run", QUICK, options).out.split("\n") if why in line
        )
        run = rummysim.load("run")
        assert deals in line and run.to_dict()["deals"] == deals
        assert run.games["board"].nunique() == 1 + (deals == "independent")
        shutil.rmtree("run")


def test_a_program_that_joins_boards_is_restarted_for_every_game(cli, program):
    cli("tournament greedy random --out run", QUICK)
    engine = program(start="games = 0", on_message="games += asked['type'] == 'game'; assert games == 1")
    done = cli("resume run --json --workers 1 --add", engine)
    assert "new process for every game" in done.err and not any(s["forfeits"] for s in done.json["strategies"])


def marked(word):
    return [
        p
        for p in psutil.process_iter(["cmdline", "status"])
        if word in (p.info["cmdline"] or ()) and p.info["status"] != "zombie"
    ]


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL], ids=["finished", "interrupted", "killed"])
@pytest.mark.parametrize("kind", ["python", "program"])
def test_nothing_that_a_strategy_starts_outlives_the_run(write, program, kind, ending, tmp_path):
    word, scratch = f"99.{uuid.uuid4().int % 10**9}", tmp_path / "scratch"
    scratch.mkdir()
    start = f"import subprocess, time; subprocess.run('(setsid timeout 99 sleep {word} &)', shell=True); open('n', 'w')"
    start += "; time.sleep(99)" if ending else "; time.sleep(0.5)"
    (bot,) = [write("bot.py", start + PLAYS)] if kind == "python" else program(start=start)
    command = [sys.executable, "-m", "rummysim", "simulate", bot, "greedy", *QUICK.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not marked(word):
            assert process.poll() is None
            time.sleep(0.02)
        if ending:
            process.send_signal(ending)
    deadline = time.monotonic() + 10 * (ending == signal.SIGKILL)
    while (marked(word) or any(scratch.iterdir())) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not marked(word) and not any(scratch.iterdir())


def test_a_host_can_send_only_plain_data(cli, write):
    marker = Path("ran").absolute()
    bot = f"""
        import pathlib
        from rummysim.bots import messages
        class Trap:
            def __reduce__(self):
                return pathlib.Path.touch, (pathlib.Path({str(marker)!r}),)
        packed = messages.packed
        messages.packed = lambda *content: packed("done", Trap())
        def discard(view):
            return view.allowed.highest
    """
    assert "could not load" in cli("simulate", write("bot.py", bot), "greedy", QUICK, status=1).err
    assert not marker.exists()


def test_a_host_holds_no_hidden_card_and_no_seed(cli, write):
    """The bot searches all of its own memory for the seed, and looks at the cards in the hand that it was sent."""
    bot = """
        import ctypes
        def discard(view):
            if view.turn < 2:
                print("HOLDS", view._state.now.hands[1 - view.seat] & ~view.known._mask == SORTED(view))
                for line in open(f"/proc/{HOST}/maps"):
                    if " rw-p " in line and "[v" not in line:
                        low, high = (int(end, 16) for end in line.split()[0].split("-"))
                        memory = ctypes.string_at(low, high - low)
                        assert all(memory.find(half) < 0 or not is_whole(memory, half) for half in FIRST_HALVES)
            return view.allowed.highest
        def is_whole(memory, half):
            return any(part.startswith(SECOND_HALVES) for part in memory.split(half)[1:])
        def SORTED(view):
            return imagine(view, 0)._state.now.hands[1 - view.seat] & ~view.known._mask
        HOST = __import__("os").getpid()
    """
    seed = 6543210987654321
    forms = (str(seed).encode(), seed.to_bytes(8, "little"))
    halves = f"FIRST_HALVES, SECOND_HALVES = {[form[:4] for form in forms]}, {tuple(form[4:] for form in forms)}\n"
    cli(
        "simulate",
        write("bot.py", halves + __import__("textwrap").dedent(bot)),
        "greedy --out run",
        QUICK.replace("--seed 1", f"--seed {seed}"),
    )
    assert set(Path("run/output.log").read_text().splitlines()) == {"HOLDS True"}


def received(name="run"):
    """As if it had been made on another machine."""
    manifest = Path(name, "manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"signature": "0"}))


def test_a_received_run_cannot_have_anything_written_outside_it(cli, write):
    cli("tune miser --games 2k --seed 1 --workers 1 --rule max_hands=1 --out elsewhere.toml --folder run")
    received()
    assert "elsewhere.toml" not in cli("resume run --games 3k").out
    Path("elsewhere.toml").unlink()
    assert "was not made here" in cli("resume run").err and not Path("elsewhere.toml").exists()
    Path("run/output.log").symlink_to(Path("profile").absolute())
    assert "is a link" in cli("resume run", status=2).err and not Path("profile").exists()


def test_trust_is_not_inherited_from_a_run_and_is_not_forgotten_by_it(cli, write):
    marker = Path("ran").absolute()
    bot = write(
        "team/bot.py", f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(marker)!r}, 'w'){PLAYS}"
    )
    cli("simulate", bot, "greedy --trust --out run", QUICK)
    marker.unlink()
    assert not cli("resume run --games 4 --json").json["confined"] and not marker.exists()
    cli("simulate", bot, "greedy --out safe", QUICK)
    assert cli("resume safe --trust --json").json["confined"]
    assert not cli("resume safe --games 4 --trust --json").json["confined"]


def test_where_the_system_cannot_confine_only_ones_own_bot_runs(cli, write, monkeypatch):
    monkeypatch.setattr(linux, "landlock_version", lambda: 0)
    write("class/other.py", PLAYS)
    done = cli("simulate", write("mine.py", PLAYS), "greedy --json --out run", QUICK)
    assert done.err.count("cannot confine") == 1 and not done.json["confined"]
    assert cli("simulate greedy random --json", QUICK).json["confined"]
    cli("replay run")
    received()
    cli("report run --out report.md")
    for command in (
        f"tournament class greedy {QUICK}",
        "check class",
        "replay run",
        "export run --per hand --out h.csv",
    ):
        assert "add --trust" in cli(command, status=2).err
        cli(command, "--trust")


def test_a_worker_that_cannot_confine_runs_nothing(cli, write, monkeypatch):
    monkeypatch.setattr("rummysim.runs.workers.process._surroundings", pretending(0))
    assert "A worker's system cannot confine" in cli("simulate", write("bot.py", PLAYS), "greedy", status=2).err


def test_a_python_of_another_environment_runs_a_program(cli, program):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    next(Path("env").glob("lib/*/site-packages")).joinpath("only_there.py").write_text("")
    (engine,) = program(start="import only_there")
    cli("simulate", [engine.replace(shlex.quote(sys.executable), "env/bin/python")], "greedy", QUICK)


def test_a_bot_that_catches_a_refusal_as_it_loads_is_pointed_out(cli, write):
    weights = Path(write("elsewhere/weights.txt", "3")).absolute()
    bot = f"""
        from pathlib import Path
        try:
            W = int(Path({str(weights)!r}).read_text())
        except Exception:
            W = 0
        def discard(view): return view.allowed.highest
    """
    command = "simulate", write("own/bot.py", bot), "greedy --games 2 --interpret"
    assert "weights.txt could not be opened" in cli(*command).err
    assert "could not be opened" not in cli(*command, "--allow elsewhere").err


def test_a_temporary_run_folder_stays_closed_within_what_is_allowed(write, monkeypatch):
    Path("shared").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(shared := Path("shared").absolute()))
    bot = f"""
        from pathlib import Path
        def discard(view):
            next(Path({str(shared)!r}).glob("rummysim-run-*")).joinpath("manifest.json").read_text()
            return view.allowed.highest
    """
    with pytest.raises(rummysim.StrategyError, match=r"PermissionError|StopIteration"):
        rummysim.simulate([write("own/bot.py", bot), "greedy"], 2, allow=shared, interpret=True)
