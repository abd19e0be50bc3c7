"""This module writes games, hands, moves and standings as CSV or Parquet files for other programs."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from rummysim.common.errors import InputError
from rummysim.common.files import check_writable, explaining, replacing
from rummysim.runs.results.run import Run
from rummysim.runs.results.tables import PER
from rummysim.studies.load import load

log = logging.getLogger("rummysim")
# Control and format characters, except the zero-width joiners, which some scripts and emoji need.
_CONTROL = r"[\p{Cc}\p{Zl}\p{Zp}]|[^\P{Cf}\x{200C}\x{200D}]"
_ROW_BYTES = {"game": (4, 60), "hand": (40, 160), "move": (12, 150)}  # In Parquet, and in CSV.
_HUGE_BYTES, _HUGE_ROWS = 10**9, 10**8


def _inert(column: Any) -> Any:
    """Returns the column with `?` for control characters, and `'` before text that a spreadsheet would run."""
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, _inert(column.dictionary))
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = pc.replace_substring_regex(column, _CONTROL, "?")
        return pc.replace_substring_regex(column, r"^([=+\-@])", r"'\1")
    return column


def inert_texts(texts: list[str]) -> list[str]:
    """Returns the texts as any CSV file of ours holds them."""
    inert: list[str] = _inert(pa.array([text.encode(errors="replace") for text in texts], pa.string())).to_pylist()
    return inert


def _for_csv(table: Any) -> Any:
    return pa.table([_inert(column.combine_chunks()) for column in table.columns], table.column_names)


def _parquet_writer(file: Any, schema: Any) -> Any:
    """Returns a writer that dictionary-encodes all columns but the sets of cards, which recur too seldom to gain."""
    repeating = [name for name in schema.names if not name.startswith(("held", "dealt_", "left_", "pile_"))]
    return pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=repeating)


def _check_size(run: Run, per: str, span: range, path: Path) -> None:
    rows = run.rows_in(per, span)
    needed, free = rows * _ROW_BYTES[per][path.suffix.lower() == ".csv"], shutil.disk_usage(path.parent).free
    about = f"about {float(f'{rows:.2g}'):,.0f} rows and {needed / 1e9:,.1f} GB"
    cure = "--game A:B takes only some games."
    if needed > free:
        raise InputError(f"That would be {about}, but the disk has {free / 1e9:,.1f} GB free. {cure}")
    if needed > _HUGE_BYTES or rows > _HUGE_ROWS:
        log.warning("This export is huge: %s. %s", about, cure)


def write_rows(run: Run, out: str | os.PathLike[str], per: str, game: object) -> tuple[Path, int]:
    """Writes the file for `export`, and returns its path and its number of rows."""
    path, per, span = check_writable(out, (".csv", ".parquet")), PER.read("per", per), run.span(game)
    if run.folder.path.resolve() in path.resolve().parent.parents:
        raise InputError(f"{path} is among the run's own files. Choose another --out.")
    _check_size(run, per, span, path)
    as_csv = path.suffix.lower() == ".csv"
    with closing(run.tables(per, span)) as made:
        tables = map(_for_csv, made) if as_csv else made
        first = next(tables)
        with (
            explaining("write", path),
            replacing(path) as partial,
            partial.open("wb") as file,
            (pyarrow.csv.CSVWriter if as_csv else _parquet_writer)(file, first.schema) as writer,
            ThreadPoolExecutor(1) as thread,
        ):
            written, count = thread.submit(writer.write_table, first), len(first)
            for table in tables:  # Each table is built while the previous one is written.
                written.result()
                written, count = thread.submit(writer.write_table, table), count + len(table)
            written.result()
    return path, count


def export(
    run: Run | str | os.PathLike[str], out: str | os.PathLike[str], *, per: str = "game", game: object = None
) -> Path:
    """Streams a row `per` game, hand or move to a .csv or .parquet file. `game` selects game `N` or a range `"A:B"`.

    >>> rummysim.export(rummysim.simulate(["heuristic", "greedy"], 100), "moves.csv", per="move", game="0:10").name
    'moves.csv'
    """
    return write_rows(run if isinstance(run, Run) else load(run), out, per, game)[0]


def write_standings(run: Run, path: Path) -> None:
    summary = run.summary
    absent = list(run.manifest.excluded)
    if absent:
        summary = summary.convert_dtypes().reindex([*summary.index, *absent]).rename_axis("strategy")
    summary["disqualified"] = [run.disqualified.get(label, "") for label in summary.index]
    summary["entered_as"] = [run.manifest.settings.get("entered_as", {}).get(label, label) for label in summary.index]
    table = pa.Table.from_pandas(summary.reset_index(), preserve_index=False)
    with explaining("write", path), replacing(path) as partial, partial.open("wb") as file:
        pyarrow.csv.write_csv(_for_csv(table), file)
