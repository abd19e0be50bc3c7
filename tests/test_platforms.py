"""What differs between systems, as far as Linux can show it. `.ci/platforms` runs the product on the others."""

from pathlib import Path

import pytest

from rummysim.bots.programs.process import find_program
from rummysim.commands.wildcards import expanded
from rummysim.common.errors import InputError
from rummysim.common.files import check_writable
from rummysim.jit.object_cache import source_digest
from rummysim.runs.workers.cores import usable_cores


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": str(quota), f"{folder}/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000", "c/cpu.max": "1 100000"}, 3),
        ("4:cpu,cpuacct:/a/b\n3:memory:/c\n0::/", version_1("cpu", -1) | version_1("cpu/a/b", 200000), 2),
        ("4:cpu,cpuacct:/a/b", version_1("cpu,cpuacct/a", 400000) | version_1("cpu,cpuacct/a/b", -1), 4),
        ("4:cpu:/docker/f00/job", version_1("cpu", 600000) | version_1("cpu/job", 500000), 5),
        ("4:cpu:/docker/f00\n3:cpuset:/c", version_1("cpu", 600000) | version_1("cpu/c", 100000), 6),
        ("nonsense", {}, 8),
    ],
)
def test_a_containers_cpu_quota_limits_the_workers(membership, files, cores, write, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(8), raising=False)
    for name, text in files.items():
        write(f"cgroup/{name}", text)
    assert usable_cores(Path("cgroup"), Path(write("membership", membership))) == cores


def test_wildcards_are_expanded_as_a_shell_would(write):
    first, second, odd = (str(Path(write(name, ""))) for name in ("bots/a.py", "bots/b.py", "[1]/c.py"))
    given = ["tournament", "bots/*.py", "[1]/?.py", "none/*.py", "--note", "*"]
    assert expanded(given) == ["tournament", first, second, odd, "none/*.py", "--note", "*"]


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
