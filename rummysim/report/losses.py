"""A report shows a run's heaviest losses as games to watch where possible, and otherwise as `replay` commands."""

from collections.abc import Sequence
from typing import Any

from rummysim.common.shell import command_line
from rummysim.common.text import counted, listed
from rummysim.report.document import Block, Listing, Paragraph, Section, Watchable
from rummysim.runs.heaviest_losses import Loss, in_turn, replays_of
from rummysim.runs.options import read_options
from rummysim.runs.results.run import Run
from rummysim.runs.worker_pool import WorkerPool

_MOST_COMMANDS = 12


def heading_of(loss: Loss, record: dict[str, Any]) -> str:
    others = listed([name for name in dict.fromkeys(record["players"]) if name != loss.label])
    heading = f"{loss.label} loses by {counted(loss.margin, 'point')} against {others}, in game {loss.game}"
    return heading + (f" (id {record['id']})" if "id" in record else "")


def _watchable(run: Run, losses: Sequence[Loss]) -> dict[Loss, Watchable]:
    from rummysim.report.viewer_data import games_of

    with WorkerPool(read_options({"workers": 1})) as pool:
        replays = replays_of(run.study.replayer(pool, run), run, losses)
    return {
        loss: Watchable(f"game-{loss.game}", heading_of(loss, replay.record), game)
        for (loss, replay), game in zip(replays.items(), games_of(list(replays.values())), strict=True)
    }


def _command(run: Run, loss: Loss) -> str:
    start = command_line("replay", run.path, "--game", loss.game) if run.path else f"game {loss.game}"
    return f"{start}  # {loss.label} lost by {loss.margin}"


def sections(run: Run, entrants: Sequence[int], replays: int) -> list[Section]:
    losses = in_turn(run, entrants)[: replays or _MOST_COMMANDS]
    games = _watchable(run, losses) if replays and losses else {}
    blocks: list[Block] = [Paragraph("Open a game to watch it move by move."), *games.values()] if games else []
    if rest := [loss for loss in losses if loss not in games]:
        why = "These are too long for a report, or the run has not kept their moves. To go through them:"
        blocks += [
            Paragraph(why if replays else "To go through them move by move:"),
            Listing("\n".join(_command(run, loss) for loss in rest)),
        ]
    if games and run.path:
        any_game = command_line("replay", run.path, "--game", "N", "--out", "game.html")
        blocks.append(Paragraph(f"For any other game: {any_game}"))
    return [Section("The heaviest losses", blocks)] if blocks else []
