"""The manual's examples run, its links lead somewhere, and all that is public is described in its place."""

import doctest
import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from helpers import DATA, ROOT, dealt, play

import rummysim
from rummysim import bot, env, studies
from rummysim.bot_api.view import RulesInPlay, as_view
from rummysim.commands import main
from rummysim.common.values import show
from rummysim.games import game_type
from rummysim.runs.options import PlayOptions

KINDS = [kind for kind in studies.KINDS if kind != "imported"]
PAGES = sorted((ROOT / "docs").glob("*.md"))
FUNCTIONS = list(filter(inspect.isfunction, (getattr(m, name) for m in (rummysim, bot, env) for name in m.__all__)))
BLOCK = re.compile(r"^```(sh|python|toml|json)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_the_examples_run(cli, page):
    for language, code in BLOCK.findall(text_of(page)):
        if named := re.match(r"# file: (\S+)", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            Path("example.py").write_text(code, encoding="utf-8")
            subprocess.run([sys.executable, "example.py"], check=True, timeout=120)
        elif language == "json":
            assert all(map(json.loads, code.splitlines()))
        else:
            for line in code.splitlines():
                command, _, target = line.partition(" > ")
                program, *words = shlex.split(command)
                done = cli(words)
                assert program == "rummysim" and done.out and "runs interpreted" not in done.err
                if target:
                    Path(target).write_text(done.out, encoding="utf-8")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *PAGES, *sorted(ROOT.glob("reports/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            repeats = [
                f"{name}-{names[:place].count(name)}" for place, name in enumerate(names) if name in names[:place]
            ]
            assert anchor in names + repeats


def code_in(text):
    """The words that a text sets as code, outside its examples."""
    return set(
        re.findall(r"--[\w-]+|\w+", " ".join(re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))))
    )


def part_of(page, section=None):
    """A page of the manual, or the section of it whose heading starts so."""
    text = text_of(ROOT / "docs" / page)
    return text.split(f"\n## {section}")[1].split("\n## ")[0] if section else text


def row_of(page, name, section=None):
    """The one row of a table that starts with this command, function or rule."""
    (row,) = re.findall(rf"^\| (?:`\w+`, |`\w+\([^`]*`, )?`{name}[`( ].*", part_of(page, section), re.MULTILINE)
    return row


def members(cls):
    return {name for name in dir(cls) if not name.startswith("_")}


def arguments(*functions):
    return {name for function in functions for name in inspect.signature(function).parameters} - {"options", "rights"}


def test_each_command_has_a_row_with_its_own_options():
    shared = code_in(text_of(ROOT / "docs/commands.md").split("## Options")[1].split("\n## ")[0])
    for name, command in typer.main.get_command(main.app).commands.items():
        flags = {flag for option in command.params for flag in option.opts if flag.startswith("-")}
        assert flags <= code_in(row_of("commands.md", name)) | shared, name


def test_each_study_has_a_row_with_its_arguments():
    for kind in KINDS:
        assert arguments(getattr(rummysim, kind)) <= code_in(row_of("python.md", kind)), kind
    assert {*rummysim.__all__, *PlayOptions.__annotations__} <= code_in(text_of(ROOT / "docs/python.md"))


@pytest.mark.parametrize(
    ("cls", "section"),
    [*((cls, "The view") for cls in (bot.View, bot.Move, RulesInPlay)), (bot.World, "Rollouts"), (bot.Card, "Cards")],
)
def test_each_member_of_the_bot_api_is_in_its_section(cls, section):
    text = text_of(ROOT / "docs/bot-api.md")
    assert members(cls) <= code_in(text.split(f"## {section}\n")[1].split("\n## ")[0])
    assert {*bot.__all__, *members(bot.Cards)} <= code_in(text)


@pytest.mark.parametrize(
    ("page", "section", "names"),
    [
        ("python.md", "Games and positions", members(rummysim.Game) | arguments(rummysim.position)),
        ("bot-api.md", None, members(bot.HandEnd) - members(bot.View)),
        ("environments.md", None, {*env.__all__, *arguments(env.aec_env, env.vector_env)}),
    ],
)
def test_games_endings_and_environments_are_described(page, section, names):
    assert names <= code_in(part_of(page, section))


def test_each_column_of_hands_and_moves_and_each_part_of_an_observation_is_described():
    run = rummysim.simulate(["greedy", "random"], 2)
    columns = {re.sub(r"\d", "0", name) for name in (*run.hands, *run.moves)}
    assert columns <= code_in(part_of("reports.md", "Tables"))
    basic, others = text_of(ROOT / "docs/environments.md").split("## Gin rummy")
    for game, text in zip(("gin", "indian"), others.split("## Indian rummy"), strict=True):
        parts = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| [^|]+", text, re.M)))
        every = env.aec_env(rules=game).observation_parts
        assert parts == [name for name in every if name in parts or not name[-1].isdigit()]
        assert game_type(game).ending.keys() <= code_in(part_of("reports.md", "Tables"))
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| [^|]+", basic, re.M)))
    named = [name for name in listed if name in env.OBSERVATION]
    assert named == [name for name in env.OBSERVATION if name in named or not name[-1].isdigit()]


def test_the_example_runs():
    done = subprocess.run([sys.executable, ROOT / "examples" / "learn.py", "1", "4"], capture_output=True, text=True)
    assert done.returncode == 0 and "learned" in done.stdout and "runs interpreted" not in done.stderr
    assert len(text_of(ROOT / "examples" / "learn.py").splitlines()) < 100


@pytest.mark.parametrize(("game", "section"), [("basic", "Basic Rummy"), ("gin", "Gin rummy")])
def test_each_house_rule_has_a_row_with_its_default_and_its_limit(game, section):
    for name, allowed in game_type(game).rules.ranges().items():
        shared = allowed == game_type().rules.ranges().get(name)
        row = row_of("rules.md", name, "Basic Rummy" if shared else section)
        _, _, default, others = row.replace(",", "").split("|")[:4]
        assert name == "hand_size" or default.strip(" `") == show(getattr(game_type(game).rules, name))
        wanted = allowed.choices or ["true" if allowed.kind is bool else str(allowed.high)]
        assert set(wanted) <= set(re.findall(r"\w+", default + others)), name


def test_the_formats_page_names_each_key_of_a_studys_json():
    page = text_of(ROOT / "docs/formats.md").split("## JSON results")[1].split("\n## ")[0]
    keys = {key for kind in KINDS if kind != "train" for key in rummysim.load(DATA / "format-1" / kind).to_dict()}
    assert keys <= code_in(page) | set(re.findall(r'"(\w+)":', page))


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_public_function_has_an_example_that_works(function):
    referee = dealt(["2d 5h 9s Ac", "8c 9c Tc 4d"], "Kh 6s")
    play(referee, "draw stock", "discard 6s", "draw stock", "meld 8c 9c Tc", "discard 4d")
    referee.install_greedy_seat()
    names = vars(bot) | {"rummysim": rummysim, "view": as_view(referee.hand)}
    names["indian"] = rummysim.position("4h 5h 6h 2d 3d 4d 9c 9d 9s Kc Kh 7s Jc", "Qs", rules="indian", wild="7")
    examples = doctest.DocTestParser().get_doctest(function.__doc__ or "", names, function.__name__, None, None)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted and not results.failed


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text_of(ROOT / "README.md").splitlines() if line.endswith("pytest -n auto")]
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
