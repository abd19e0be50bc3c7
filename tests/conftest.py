import compileall
import gc
import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import loky
import pytest
from hypothesis import HealthCheck, settings

import rummysim
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.commands import main
from rummysim.games import game_type
from rummysim.sandbox.launcher import Launch
from rummysim.sandbox.processes import Process, launcher_of_workers
from rummysim.sandbox.runtimes import ONE_THREAD

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Hundreds of workers are started, and under PYTHONDONTWRITEBYTECODE each would compile the package anew."""
    gc.set_threshold(50_000)
    if not hasattr(config, "workerinput"):
        os.environ.update(ONE_THREAD)  # The processes of the tests inherit it.
        compileall.compile_dir(Path(rummysim.__file__).parent, quiet=2)


def pytest_xdist_auto_num_workers():
    """Many tests wait for a time limit or a process, so one worker more than there are cores keeps those busy."""
    return loky.cpu_count() + 1


def _refuse(constant):
    raise AssertionError(f"{constant} is not strict JSON")


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=_refuse)

    @property
    def lines(self):
        return [json.loads(line, parse_constant=_refuse) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def on_one_worker(monkeypatch):
    """The tests share the cores out among themselves. Those that need several workers ask for them."""
    monkeypatch.setattr("loky.cpu_count", lambda: 1)


@pytest.fixture(autouse=True)
def with_short_self_tests(monkeypatch):
    """Hundreds of bots are compiled here, and each would be compared with its Python for a second or more."""
    monkeypatch.setattr("rummysim.runs.defaults.VERIFIED_GAMES", 2)
    monkeypatch.setattr("rummysim.runs.defaults.TWIN_GAMES", 0)
    monkeypatch.setattr("rummysim.tools.check._SECONDS", 0.1)


@pytest.fixture
def with_twins(monkeypatch, with_short_self_tests):
    monkeypatch.setattr("rummysim.runs.defaults.TWIN_GAMES", 12)


@pytest.fixture(autouse=True, scope="session")
def with_one_launcher():
    """All the tests' workers are forks of it, so none has to import the package or to load the engine."""
    kept = launcher_of_workers()
    greedy_seat(game_type("basic"))  # Here, so that the launcher finds it in the cache.
    Process(
        Launch("/", {}, prepare="rummysim.bots.hosts.host:prepare", argument="basic", is_a_strategy=False), print
    ).end()
    return kept


def _words(command):
    return [word for part in command for word in (part.split() if type(part) is str else map(str, part))]


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process. Text is split into words; a list's items stay whole."""
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(logging.getLogger("rummysim"), name, getattr(logging.getLogger("rummysim"), name))

    def run(*command, status=0):
        capsys.readouterr()
        done = Done(main.run(_words(command)), *capsys.readouterr())
        assert done.status == status, done.err
        return done

    return run


@pytest.fixture
def shell():
    """Runs a command as a process of its own."""

    def run(*command, status=0, **options):
        words = [sys.executable, "-m", "rummysim", *_words(command)]
        ended = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert ended.returncode == status, ended.stderr
        return Done(ended.returncode, ended.stdout, ended.stderr)

    return run


@pytest.fixture
def write():
    """Writes a file, dedented. A bot's first line imports the whole API, so its own text starts on line 2."""

    def write_file(name, text, api=True):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        header = "from rummysim.bot import *\n" if api and path.suffix == ".py" else ""
        path.write_text(header + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write_file


PROGRAM = """\
import json, os, sys, time
{start}
for line in sys.stdin:
    asked = json.loads(line)
    {on_message}
    if asked["type"] == "move":
        lays = [move for move in asked["legal"] if not move.startswith("discard")]
        answer = lays[0] if lays else {discard}(asked["legal"], key=lambda move: "A23456789TJQK".index(move[-2]))
        print(answer)
        {after_answer}
{end}
"""


@pytest.fixture
def program(write):
    """Writes a program that plays soundly, with lines of one's own at some points. Gives its name as a list of one."""

    def write_program(name="bot.py", arguments="", **lines):
        parts = dict.fromkeys(["start", "on_message", "after_answer", "end"], "pass") | {"discard": "max"} | lines
        write(name, PROGRAM.format(**parts), api=False)
        return [f"exec:{shlex.quote(sys.executable)} {name} {arguments}".strip()]

    return write_program


@pytest.fixture
def no_drawing(monkeypatch):
    """For tests of a Markdown report's words. Drawing its figures would be most of their time."""
    monkeypatch.setattr("rummysim.report.charts.draw", lambda picture, canvas: picture.content())
    monkeypatch.setattr("rummysim.studies.write_report.image_of", lambda figure, form: b"")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        assert not os.environ.get("RUMMYSIM_NEEDS_BROWSER")
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Opens a file in Chromium. It must log nothing, fetch nothing and fit the screen."""
    opened, trouble = [], []

    def open_page(path, width=1000):
        address = Path(path).absolute().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, has_touch=True)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda sent: sent.url == address or sent.url.startswith("data:") or trouble.append(sent.url))
        page.goto(address)
        opened.append((page, width))
        return page

    yield open_page
    for page, width in opened:
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.close()
    assert trouble == []
