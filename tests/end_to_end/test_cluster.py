import threading
import time
from pathlib import Path

import pytest

import rummysim
from benchmarks.tools import local_cluster
from rummysim.runs.workers import cluster_executor


@pytest.fixture
def cluster():
    with local_cluster(2) as started:
        yield started


def test_a_cluster_gives_the_local_rows_with_a_users_bot_though_a_worker_is_killed(cluster, write):
    write("tools.py", "def choose(view): return max(view.allowed, key=lambda card: card.points + view.random())")
    lineup = [write("mine.py", "import tools\ndef discard(view): return tools.choose(view)"), "greedy"]
    local = rummysim.simulate(lineup, 60_000, seed=1)

    def sabotage():
        while len(list(Path("far").glob("tallies/*"))) < 2:
            time.sleep(0.01)
        Path("tools.py").unlink()  # From here on, only the copy that travelled can be used.
        cluster.workers[0].kill()

    threading.Thread(target=sabotage, daemon=True).start()
    far = rummysim.simulate(lineup, 60_000, seed=1, cluster=cluster.address, out="far")
    assert cluster.workers[0].poll() is not None
    assert far.games.equals(local.games) and far.summary.equals(local.summary)


def test_other_studies_run_there_too_and_versions_are_checked(cluster, monkeypatch):
    for study in (
        lambda **o: rummysim.compare("miser", "greedy", **o),
        lambda **o: rummysim.tune("miser", games=4000, **o),
    ):
        assert study(seed=1, cluster=cluster.address).games.equals(study(seed=1).games)
    monkeypatch.setattr(cluster_executor, "build_id", lambda: "0.1")
    with pytest.raises(rummysim.RummysimError, match="Install the same on all"):
        rummysim.simulate(["greedy", "random"], 2, cluster=cluster.address)
    monkeypatch.setattr("distributed.Client.run", None)  # No code may be sent to another Python.
    monkeypatch.setattr("distributed.versions.get_system_info", lambda: {"python": "3.99.0.final.0"})
    with pytest.raises(rummysim.RummysimError, match=r"scheduler has Python 3\.\d+, and this machine 3\.99"):
        rummysim.simulate(["greedy", "random"], 2, cluster=cluster.address)


def test_a_lost_scheduler_ends_the_run_with_its_games_and_no_traceback(cluster, shell):
    def sabotage():
        while not any(Path("run").glob("tallies/*.parquet")):
            time.sleep(0.01)
        cluster.scheduler.kill()

    threading.Thread(target=sabotage, daemon=True).start()
    done = shell("simulate greedy random --games 100M --out run --cluster", cluster.address, status=1)
    assert "Traceback" not in done.err and "To go on: rummysim resume run --cluster" in done.err
