"""What differs between systems, as far as Linux can show it. `.ci/platforms` runs the product on the others."""

from pathlib import Path

import pytest

from rummysim.bots.programs.process import find_program
from rummysim.common.errors import InputError
from rummysim.common.files import check_writable
from rummysim.jit.object_cache import source_digest


def test_windows_finds_a_program_beside_its_file_and_then_on_the_path(write, monkeypatch):
    for name in ("team/bot.cmd", "team/bot.js", "tools/bot.exe", "tools/npx", "tools/npx.cmd"):
        write(name, "")
    monkeypatch.setenv("PATH", str(Path("tools").absolute()))
    monkeypatch.setattr("sys.platform", "win32")
    found = [find_program(name, Path("team")) for name in ("bot", "./bot", "bot.exe", "npx", "./npx", "bot.js")]
    expected = ["team/bot.cmd", "team/bot.cmd", "tools/bot.exe", "tools/npx.cmd", None, None]
    assert found == [name and str(Path(name).absolute()) for name in expected]


def test_line_ends_do_not_change_the_build():
    for name, content in (("unix", b"a = 1\n"), ("windows", b"a = 1\r\n"), ("other", b"a = 2\n")):
        Path(name).mkdir()
        Path(name, "module.py").write_bytes(content)
    assert source_digest(Path("unix")) == source_digest(Path("windows")) != source_digest(Path("other"))


def test_a_folder_that_refuses_files_is_tried_once(monkeypatch):
    tries = []

    def refuse(path, *_):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Access is denied"):
        patch.setattr("os.open", refuse)
        check_writable("out.csv", (".csv",))
    assert len(tries) == 1
