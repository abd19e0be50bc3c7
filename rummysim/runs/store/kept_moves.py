"""losses.json holds the moves of a run's heaviest losses, so that a report shows them without running a user's code."""

import base64
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress

from rummysim.common.files import write_atomically
from rummysim.records.packed_moves import pack_moves, unpack_moves
from rummysim.runs.store.folder import RunFolder
from rummysim.runs.store.manifest import RUN_FORMAT

LOSSES = "losses.json"


def write_kept_moves(folder: RunFolder, moves: Mapping[int, list[int]]) -> None:
    packed = {game: base64.b64encode(pack_moves(moves[game])).decode() for game in moves}
    content = {"format": RUN_FORMAT, "fingerprint": folder.manifest.plan.fingerprint, "moves": packed}
    with folder.writing():
        write_atomically(folder.path / LOSSES, json.dumps(content).encode())


def read_kept_moves(folder: RunFolder) -> dict[int, list[int]]:
    """Returns the kept moves by game. No result needs them, so a missing, damaged or mismatched file gives none."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, zlib.error):
        content = json.loads((folder.path / LOSSES).read_bytes())
        if content["fingerprint"] in folder.manifest.plan.fingerprints:
            return {int(game): unpack_moves(base64.b64decode(text)) for game, text in content["moves"].items()}
    return {}
