"""`ship` writes a bot as WebAssembly, once that has played the same moves as the original."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rummysim.apps.shipped_files import MODULE, SCRIPTS, SIGNATURE, module_of, scripts
from rummysim.common.errors import InputError, StrategyError
from rummysim.common.files import explaining, try_writing, write_atomically
from rummysim.common.version import VERSION
from rummysim.engine.game_type import game_for
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import Options
from rummysim.tools.bots_here import portable_bots
from rummysim.tools.ship_trial import RefusedError, Runtime, compare_in_play


@dataclass(frozen=True)
class Shipment:
    label: str
    size: int
    moves_compared: int


def _check_folder(folder: Path) -> None:
    with explaining("write", folder):
        for path in (folder / name for name in SCRIPTS):
            if path.exists() and not path.read_bytes().startswith(SIGNATURE):
                raise InputError(f"{path} exists, and `ship` did not write it. Choose another folder.")
        try_writing(next(place for place in (folder, *folder.absolute().parents) if place.exists()))


def ship(options: Options, spec: StrategySpec, folder: Path, players: int) -> Shipment:
    try:
        import wasmtime
    except ModuleNotFoundError:
        cure = "Install rummysim with its extra, as in pip install '.[ship]'."
        raise InputError(f"`ship` needs wasmtime, to try what it writes. {cure}") from None
    rules = options.rules
    rules.cards_dealt(players)
    _check_folder(folder)
    worker, (bot,) = portable_bots(options, [spec])
    with closing(worker):
        module, original = module_of(bot, rules), worker.bot(0)
        try:
            moves = compare_in_play(Runtime(module, game_for(rules)), original, rules, players)
        except RefusedError as refusal:
            raise StrategyError(f"{spec.label} cannot be shipped. {refusal}") from None
        except wasmtime.Trap as trap:
            if trap.trap_code != wasmtime.TrapCode.OUT_OF_FUEL:
                raise
            raise StrategyError(f"{spec.label} cannot be shipped: a move does not end. `check` shows where.") from None
    about = {
        "name": spec.label,
        "parameters": original.entrant.parameters,
        "rules": rules.values(),
        "rummysim": VERSION,
    }
    with explaining("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in (scripts(about) | {MODULE: module}).items():
            write_atomically(folder / name, content)
    return Shipment(spec.label, len(module), moves)
