"""Games and standings as files for other programs."""

import os
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from rummysim.errors import InputError
from rummysim.files import check_writable, explaining, replacing
from rummysim.results.run import Run


def _inert(column: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Control characters go."""
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, _inert(column.dictionary))
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = pc.replace_substring_regex(column, r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]", "?")
        return pc.replace_substring_regex(column, r"^([=+\-@])", r"'\1")
    return column


def _for_csv(table: Any) -> Any:
    return pa.table([_inert(column.combine_chunks()) for column in table.columns], table.column_names)


def export(run: Run, out: str | os.PathLike[str]) -> Path:
    """Writes one row for each game, a batch at a time, as .csv or .parquet.

    >>> rummysim.export(rummysim.simulate(["heuristic", "greedy"], 100), "games.csv").name
    'games.csv'
    """
    path = check_writable(out, (".csv", ".parquet"))
    if run.folder.path.resolve() in path.resolve().parent.parents:
        raise InputError(f"{path} is among the run's own files. Choose another --out.")
    as_csv = path.suffix.lower() == ".csv"
    tables = map(_for_csv, run.game_tables()) if as_csv else run.game_tables()
    table = next(tables)
    with explaining("write", path), replacing(path) as partial, partial.open("wb") as file:
        opened = (
            pyarrow.csv.CSVWriter(file, table.schema)
            if as_csv
            else pq.ParquetWriter(file, table.schema, compression="zstd")
        )
        with opened as writer:
            writer.write_table(table)
            for table in tables:
                writer.write_table(table)
    return path


def write_standings(run: Run, path: Path) -> None:
    summary = run.summary
    absent = list(run.manifest.excluded)
    if absent:
        summary = summary.convert_dtypes().reindex([*summary.index, *absent]).rename_axis("strategy")
    summary["disqualified"] = [run.disqualified.get(label, "") for label in summary.index]
    table = pa.Table.from_pandas(summary.reset_index(), preserve_index=False)
    with explaining("write", path), replacing(path) as partial, partial.open("wb") as file:
        pyarrow.csv.write_csv(_for_csv(table), file)
