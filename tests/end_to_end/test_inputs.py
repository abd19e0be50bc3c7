"""Input as people really write it, and mistakes as they really make them."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA, parse_move
from hypothesis import given
from hypothesis import strategies as st

import rummysim
from rummysim.engine.cards import parse_cards
from rummysim.engine.moves import move_text
from rummysim.games.presets import rules_for
from rummysim.jit.cache_files import cache_folder
from rummysim.records.verify import checked
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import GAME_COUNT, read_rules

RECORD = json.loads((DATA / "rule_cases.jsonl").read_text().splitlines()[0])["record"]
SAVED = {
    "clean": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", " \n\n")).encode(),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_files_as_they_are_saved(cli, saved):
    folder = Path("mes règles")
    folder.mkdir()
    (folder / "rules.TOML").write_bytes(saved('Max-Turns = "1,000"\nACE = "Around"\nrediscard = "TRUE"\n'))
    assert read_rules(folder / "rules.TOML") == rules_for(max_turns=1000, ace="around", rediscard=True)
    (folder / "bot.toml").write_bytes(saved('Strategy = "Heuristic"\n[Parameters]\nALARM = "2"\n'))
    assert cli("strategies --json", [folder / "bot.toml"]).json["strategies"][0]["parameters"]["alarm"]["default"] == 2
    for indent in (None, 2):
        (folder / "game.json").write_bytes(saved(json.dumps(RECORD, indent=indent) + "\n"))
        assert cli("verify --json", [folder / "game.json"]).lines == [{"scores": [142, 0], "winner": 0}]


@pytest.mark.parametrize("text", ["1e6", "1M", "1m", "1000k", "1_000_000", "1,000,000", "1 000 000", "1000000.0"])
def test_counts_of_games(text):
    assert GAME_COUNT.read("games", text) == 1_000_000


def test_options_in_any_spelling(cli):
    result = cli("Simulate Greedy RANDOM --GAMES 2 --on_error Forfeit --rules Block --rule Max-Hands=1 --json").json
    assert (result["rules"]["max_hands"], result["rules"]["stalemate"]) == (1, "lowest")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate gredy random", "Did you mean greedy?"),
        ("simulate greedy", "Add an opponent"),
        ("simulate greedy nowhere.py", "rummysim new"),
        ("simulate greedy exec:no-such-program", "no program"),
        ("simulate heuristic:alrm=2 greedy", "Did you mean alarm?"),
        ("simulate heuristic:alarm=99 greedy", "0 to 10"),
        ("simulate heuristic:alarm=1.5 greedy", "whole number"),
        ("simulate greedy random --rule targt=50", "Did you mean target?"),
        ("simulate greedy random --rule target=0", "1 to 10,000"),
        ("simulate greedy random --rule target", "KEY=VALUE"),
        ("simulate greedy random --rule ace=hi", "low, either, around"),
        ("simulate greedy random --rule target=1 --rule TARGET=2", "twice"),
        ("simulate greedy random --rules blok", "Did you mean block?"),
        ("simulate greedy random --rules none.toml", "Cannot read"),
        ("simulate greedy random greedy greedy --rule hand_size=13", "12 or fewer"),
        ("simulate greedy random --games 1.000", "ambiguous"),
        ("simulate greedy random --games 1e11", "10,000,000,000"),
        ("simulate greedy random --workers 0", "1 to 1,024"),
        ("simulate greedy random --seed nan", "whole number"),
        ("simulate greedy random --report report.pdf", ".html or .md"),
        ("tournament greedy random --players 3", "at least 3 entrants"),
        ("tournament " + "greedy " * 201, "limit of 200"),
        ("compare greedy random --elo0 5 --elo1 0", "must be above"),
        ("sweep greedy random --vary target=1:10000:1 --vary ace=low,either", "10,000"),
        ("sweep greedy random --vary colour=1,2", "not a house rule"),
        ("compare counter heuristic --elo1 2 --elo1 3", "--elo1 is given 2 times"),
        ("balance --rules gin --players 3", "Gin rummy is for 2"),
        ("balance --games 2M", "1,000,000"),
        ("simulate greedy random --rules gin --rules block", "--rules is given 2 times"),
        ("tune greedy", "no parameters"),
        ("tune heuristic --games 10", "too few"),
        ("resume nowhere", "not a run folder"),
        ("verify nowhere.json", "Cannot read"),
        ("play greedy greedy greedy greedy greedy greedy", "1 to 5 opponents"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, command, message):
    done = cli(command, status=2)
    (error,) = [line for line in done.err.splitlines() if not line.startswith("Compiling")]
    assert message in error and not done.out and not Path("runs").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rules.toml", b"#" * (2**20 + 1), "limit of 1 MB"),
        ("rules.toml", b"a = " + b"[" * 9999, "limit of 16"),
        ("rules.toml", b"\x89PNG\x00\xff", "not Unicode"),
        ("rules.toml", b"target 5", "not valid TOML"),
        ("game.json", b'{"a":' * 99999, "nested too deeply"),
        ("game.json", None, "limit of 64 MB"),
        ("game.json", json.dumps(RECORD).encode()[:200], "cut short"),
        ("game.json", b"", "no game record"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits_and_damaged_files(cli, name, content, message):
    Path(name).write_bytes(b'{"a": "' + b"x" * 2**26 if content is None else content)
    assert message in cli("rules --rules" if name.endswith("toml") else "verify", name, status=2).err


WORDS = st.sampled_from(
    ["draw", "stock", "discard", "meld", "layoff", "As", "10♦", "kh", "0", "99", "²", "-1", ",", "=", ":"]
)
TEXTS = st.text() | st.lists(WORDS | st.sampled_from(["greedy", "exec:", ".py", ".toml", "'", "\0", "~x"])).map(
    " ".join
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
)


@pytest.mark.parametrize(
    "parse", [parse_cards, parse_move, name_strategy, read_rules, lambda text: GAME_COUNT.read("games", text)]
)
@given(text=TEXTS)
def test_parsers_raise_only_the_projects_errors(parse, text):
    with contextlib.suppress(rummysim.InputError):
        parsed = parse(text)
        assert parse is not parse_move or parse_move(move_text(parsed)) == parsed


@given(key=st.sampled_from([*RECORD, *RECORD["hands"][0], "scores", "restocks", "forfeits"]), value=JSON)
def test_a_record_with_any_part_replaced_is_scored_or_refused(key, value):
    with contextlib.suppress(rummysim.InputError, rummysim.RecordError):
        record = RECORD | {"hands": [RECORD["hands"][0] | {key: value}]} | {key: value}
        assert set(checked(record, "line 1").result()) == {"scores", "winner"}


def test_a_console_without_unicode_or_colour(shell):
    shell("simulate é♠=greedy random --games 2 --seed 1 --out run", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    plain = shell("replay run", env=os.environ | {"PYTHONIOENCODING": "ascii", "FORCE_COLOR": "1", "NO_COLOR": "1"}).out
    assert plain.isascii() and "discards Ks" in plain and "\x1b[31m" not in plain
    assert "\x1b[31m" in shell("replay run", env=os.environ | {"FORCE_COLOR": "1", "NO_COLOR": "", "TERM": "xterm"}).out


def test_a_pipe_that_closes_early_is_no_error(cli):
    cli("simulate greedy random --games 400 --out run")
    command = [sys.executable, "-m", "rummysim", "replay", "run", "--game", "0:400", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_report_is_written_though_nobody_reads_the_output():
    command = [sys.executable, "-m", "rummysim", "simulate", "greedy", "random", "--games", "2", "--report", "r.md"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert Path("r.md").exists()


def test_a_home_folder_that_cannot_be_written(write, monkeypatch, tmp_path):
    blocked = str(Path(write("file", "")).absolute() / "below")
    for name in ("HOME", "XDG_CACHE_HOME", "RUMMYSIM_CACHE"):
        monkeypatch.setenv(name, blocked)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    folder = cache_folder.__wrapped__()
    assert folder.parent == tmp_path and folder.is_dir()


@pytest.mark.parametrize("line", ["ace = around", "rediscard = TRUE", "ace = “around”"])
def test_what_is_nearly_toml_is_refused_with_its_line_and_the_cure(write, line):
    with pytest.raises(rummysim.InputError, match=r"line 2.*straight quotes"):
        read_rules(write("rules.toml", f"target = 50\n{line}"))


@pytest.mark.parametrize(
    "command",
    ["--help", "simulate gredy random", "simulate greedy random --rule targt=1", "simulate heuristic:x=1 greedy"],
)
def test_help_and_mistakes_wait_for_no_heavy_library(command):
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rummysim", *command.split()], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numba", "pandas", "matplotlib"}
