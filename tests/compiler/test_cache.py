"""The cache of machine code: damage costs only time, and it does not grow for ever."""

import os
import re
import shutil
import time
import uuid
from contextlib import closing

import pytest

import rummysim
from rummysim.jit import cache_files, object_cache
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import read_options
from rummysim.tools.bots_here import worker_with

KEY = f"bot_{9:032x}_"
DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[:-1],
    "one bit": lambda content: content[:-1] + bytes([content[-1] ^ 1]),
    "zeroed": lambda content: bytes(len(content)),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(object_cache, "cache_folder", lambda: tmp_path)
    return tmp_path


def test_an_entry_is_sound_only_under_its_own_name(folder):
    object_cache.store("other", b"first")
    (folder / "other.bin").rename(folder / f"{KEY}.bin")
    assert object_cache.cached(KEY, lambda: b"second") == b"second"


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_entry_is_built_again_once(folder, kind):
    builds = iter([b"first", b"second"])
    assert [object_cache.cached(KEY, builds.__next__) for _ in range(2)] == [b"first"] * 2
    path = folder / f"{KEY}.bin"
    path.write_bytes(DAMAGE[kind](path.read_bytes()))
    assert [object_cache.cached(KEY, builds.__next__) for _ in range(2)] == [b"second"] * 2


def test_an_entry_that_cannot_be_written_is_still_returned(folder):
    (folder / f"{KEY}.bin").mkdir()
    assert object_cache.cached(KEY, lambda: b"code") == b"code"


def test_a_run_with_its_bots_machine_code_damaged_plays_the_same_games(shell, write, tmp_path):
    def played():
        options = {"env": os.environ | {"RUMMYSIM_CACHE": str(tmp_path / "cache")}}
        return shell("simulate bot.py greedy --games 20 --seed 1 --workers 1 --json", **options).json["strategies"]

    write("bot.py", "def discard(view): return view.allowed.lowest")
    (tmp_path / "cache").mkdir()
    for path in cache_files.cache_folder().glob("engine-*.bin"):  # It is stored the same way, and slow to make.
        shutil.copy(path, tmp_path / "cache")
    before, entries = played(), list(tmp_path.glob("cache/[!e]*.bin"))
    for path in entries:
        path.write_bytes(DAMAGE["one bit"](path.read_bytes()))
    assert len(entries) >= 4 and played() == before


def test_what_is_old_or_too_much_is_pruned_but_no_foreign_file(folder, monkeypatch):
    def stored(name, days):
        (folder / name).write_bytes(bytes(1000))
        os.utime(folder / name, (time.time() - days * 86_400,) * 2)
        return name

    monkeypatch.setattr(cache_files, "MOST_BYTES", 2500)
    real = [path.name for path in cache_files.cache_folder().glob("*.bin")]
    kinds = {re.sub("[0-9a-f]{32}", "{:032x}", name) for name in real if re.search("[0-9a-f]{32}", name)}
    names = [stored(f"bot_{number:032x}_.bin", days) for number, days in enumerate((1, 2, 3))]
    assert len([stored(kind.format(7), 100) for kind in kinds]) >= 3
    foreign = stored("notes.bin", 100)
    object_cache.cached(KEY, lambda: b"code")
    assert {path.name for path in folder.glob("*.bin")} == {*names[:2], foreign, f"{KEY}.bin"}


def test_a_bundled_bot_is_translated_once_for_each_set_of_parameters(monkeypatch, caplog):
    def wins():
        return rummysim.simulate(["heuristic", "heuristic:outs=0"], 200, seed=1, workers=1).summary["wins"].tolist()

    before = wins()
    wins()  # The first run had the translation at hand for the second entrant.
    monkeypatch.delattr("rummysim.jit.compiler.translation.Translation")
    assert wins() == before and before[0] > before[1] and "runs interpreted" not in caplog.text


def test_a_users_bot_is_translated_once_until_it_is_changed(write, monkeypatch, caplog):
    def compiled(card):
        write("bot.py", f"def discard(view): return view.allowed.{card}  # {word}")
        with closing(worker_with(read_options({}), [name_strategy("bot.py")], compile=True)) as worker:
            return worker.bot(0).compiled

    word = uuid.uuid4().hex
    first = compiled("lowest")
    with monkeypatch.context() as patch:
        patch.delattr("rummysim.jit.compiler.translation.Translation")
        assert compiled("lowest").key == first.key and "runs interpreted" not in caplog.text
    assert compiled("highest").key != first.key
