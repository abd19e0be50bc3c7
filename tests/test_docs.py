"""The manual's examples run, its links lead somewhere, and it names all that is public."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA, ROOT

from rummysim.engine.rules import RANGES

PAGES = sorted((ROOT / "docs").glob("*.md"))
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
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_public_name_is_documented():
    words = set(re.findall(r"--[\w-]+|\w+", " ".join(map(text_of, PAGES))))
    surface = json.loads((DATA / "surface.json").read_text())
    assert {name for names in surface.values() for name in names if ":" not in name} | set(RANGES) <= words


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text_of(ROOT / "README.md").splitlines() if line.endswith("pytest -n auto")]
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
