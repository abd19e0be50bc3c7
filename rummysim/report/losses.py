"""A run's heaviest losses: as games to watch where that can be done, and else as commands."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rummysim import limits
from rummysim.commands import command_line
from rummysim.errors import RummysimError
from rummysim.report.document import Block, Listing, Paragraph, Section, Watchable
from rummysim.results.run import Run
from rummysim.text import counted, listed

_EACH, _MOST_COMMANDS = 3, 12


class _Loss(NamedTuple):
    label: str
    game: int
    margin: int


def _in_turn(run: Run, entrants: Sequence[int]) -> list[_Loss]:
    """Everyone's heaviest, then everyone's second, and so on. No game comes twice."""
    own = ([_Loss(run.labels[e], *loss) for loss in run.worst_losses(e)[:_EACH]] for e in entrants)
    by_game: dict[int, _Loss] = {}
    for loss in filter(None, itertools.chain(*itertools.zip_longest(*own))):
        by_game.setdefault(loss.game, loss)
    return list(by_game.values())


def _watchable(run: Run, losses: Sequence[_Loss]) -> dict[_Loss, Watchable]:
    """Leaves out a game that is too long, or that does not go again as it went in the run."""
    from rummysim.report.viewer_data import games_of
    from rummysim.studies.options import read_options
    from rummysim.studies.runner import study_of
    from rummysim.studies.worker_pool import WorkerPool

    replays = {}
    with WorkerPool(read_options({"workers": 1})) as pool, suppress(RummysimError):
        replayer = study_of(run.manifest).replayer(pool, run)
        for loss in losses:
            moves, _, failures = replayer.moves(loss.game)
            if failures or len(moves) > limits.REPORT_GAME_MOVES:
                continue
            replay = replayer.replay(loss.game)
            scores, players = replay.record["scores"], replay.record["players"]
            margins = {max(scores) - score for score, name in zip(scores, players, strict=True) if name == loss.label}
            if loss.margin in margins and not replay.differs and not replay.failures:
                replays[loss] = replay
    found = {}
    for (loss, replay), game in zip(replays.items(), games_of(list(replays.values())), strict=True):
        others = listed([name for name in dict.fromkeys(replay.record["players"]) if name != loss.label])
        heading = f"{loss.label} loses by {counted(loss.margin, 'point')} against {others}, in game {loss.game}"
        found[loss] = Watchable(f"game-{loss.game}", heading, game)
    return found


def _command(run: Run, loss: _Loss) -> str:
    start = command_line("replay", run.path, "--game", loss.game) if run.path else f"game {loss.game}"
    return f"{start}  # {loss.label} lost by {loss.margin}"


def sections(run: Run, entrants: Sequence[int], replays: int) -> list[Section]:
    losses = _in_turn(run, entrants)[: replays or _MOST_COMMANDS]
    games = _watchable(run, losses) if replays and losses else {}
    blocks: list[Block] = [Paragraph("Open a game to watch it move by move."), *games.values()] if games else []
    if rest := [loss for loss in losses if loss not in games]:
        why = "These are too long for a report, or could not be played again as they went:"
        blocks += [
            Paragraph(why if replays else "To go through them move by move:"),
            Listing("\n".join(_command(run, loss) for loss in rest)),
        ]
    if games and run.path:
        any_game = command_line("replay", run.path, "--game", "N", "--out", "game.html")
        blocks.append(Paragraph(f"For any other game: {any_game}"))
    return [Section("The heaviest losses", blocks)] if blocks else []
