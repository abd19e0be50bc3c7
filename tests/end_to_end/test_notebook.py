"""The library in a real kernel."""

import base64
import re

import pytest
from jupyter_client.manager import start_new_kernel

SLOW = """
import time

class Slow:
    def discard(self, view):
        time.sleep(0.004)
        return view.allowed.highest
"""


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    manager, client = start_new_kernel(startup_timeout=120, cwd=tmp_path_factory.mktemp("notebook"))

    def run(code):
        messages = []
        reply = client.execute_interactive(code, timeout=300, output_hook=messages.append)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert not [m for m in messages if m["msg_type"] == "error"]
        return [(m["msg_type"], m["content"]["data"]) for m in messages if "data" in m["content"]]

    run("import rummysim\nrun = rummysim.simulate({'<b>$x$': 'heuristic', 'base': 'greedy'}, 200, seed=1)")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_results_figures_and_progress_display(cell):
    ((_, shown),) = cell("run")
    assert "&lt;b&gt;$x$ beats base" in shown["text/html"] and "<b>" not in shown["text/html"]
    assert re.search(r"<td[^>]*>base</td><td[^>]*>\d", shown["text/html"])
    assert "<table" in cell("run.summary")[0][1]["text/html"]

    ((_, shown),) = cell("rummysim.figures(run)['win-rates']")
    assert base64.b64decode(shown["image/png"]).startswith(b"\x89PNG")
    assert cell("rummysim.figures(run)")[0][1]["text/html"].count('src="data:image/png') == 6
    assert cell("import sys; 'matplotlib.pyplot' in sys.modules")[0][1]["text/plain"] == "False"

    cell(SLOW)
    slowly = "done = rummysim.simulate([Slow, 'greedy'], 60, rules={'max_hands': 1}, seed=1, workers=1"
    first, *later = cell(f"{slowly})")
    assert first[0] == "display_data" and re.match(
        r'<progress value="\d+" max="60">.* of 60 games', first[1]["text/html"]
    )
    assert later[-1] == ("update_display_data", {"text/plain": "", "text/html": ""})
    assert cell(f"{slowly}, progress=False)") == []
