import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from rummysim.commands import main


def test_help_lists_every_command_once_under_its_job(cli):
    text = cli("--help").out
    groups = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", text.partition("Show this message")[2], re.MULTILINE))
    listed = {job: re.findall(r"^  (\w+)", rows, re.MULTILINE) for job, rows in groups.items()}
    assert "Other" not in listed and "tournament" in listed["Simulate match-ups"]
    assert sorted(itertools.chain(*listed.values())) == sorted(typer.main.get_command(main.app).commands)
    assert "..." not in "".join(groups.values())


@pytest.mark.skipif(not shutil.which("bash") or sys.platform == "win32", reason="needs bash")
def test_completion_in_bash():
    for name in ("great.py", "green.txt", "gimmick.toml"):
        Path(name).touch()
    lines = {
        "sim": "simulate",
        "replay run --ju": "--judge",
        "simulate heuristic gre": "greedy great.py",
        "simulate bots/": "",  # The shell then completes the path.
        "tune miser --against ho": "hoarder",
        "sweep a b --rules gi": "gin gimmick.toml",
        "export run --per h": "hand",
    }
    script = 'eval "$(rummysim --show-completion)"\n' + "".join(
        f"COMP_WORDS=(rummysim {line}); COMP_CWORD={len(line.split())}; _rummysim_completion rummysim; "
        'echo "${COMPREPLY[*]}"\n'
        for line in lines
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert (done.stdout.splitlines(), done.stderr) == (list(lines.values()), "")


@pytest.mark.parametrize("command", typer.main.get_command(main.app).commands)
def test_no_option_shows_two_defaults(cli, command):
    options = re.split(r"^  -", cli(command, "--help").out, flags=re.MULTILINE)
    assert len(options) > 1 and max(" ".join(text.split()).count("[default:") for text in options) <= 1
