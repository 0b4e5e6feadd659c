"""Writing a table as CSV, Parquet or a spreadsheet. Text stays text in each."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from tumble._checks import show
from tumble._files import FORMULA_STARTS, FilePath, as_path, atomic_write
from tumble.errors import InputError

SUFFIXES = (".csv", ".parquet", ".xlsx")

_SHEET_ROWS = 2**20 - 1  # below the headings
_SHEET_COLUMNS = 2**14
_CELL_CHARACTERS = 2**15 - 1
_CELL_DIGITS = 15
_FORMULA_START = f"^([{re.escape(''.join(FORMULA_STARTS))}])"
_SIGNED_NUMBER = r"^[+-][\d.,]*\d([eE][+-]?\d+)?$"
# What XML cannot hold or would change, and an underscore that would pass for such an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_table(frame: pd.DataFrame, path: FilePath) -> Path:
    """Write `frame`, without its index, in the format that the suffix of `path` names."""
    path = check_table_path(path, *frame.shape)
    mixed = {name: "string" for name, kind in frame.dtypes.items() if kind == "object"}
    columns = [pa.array(column, from_pandas=True) for _, column in frame.astype(mixed).items()]
    table = pa.table(columns, names=[str(name) for name in frame.columns])
    return write_parts([table], table.schema, path)


def write_parts(parts: Iterable[pa.Table], schema: pa.Schema, path: Path) -> Path:
    """Write one table that arrives in `parts`, and so need not fit in memory."""
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_sheet}
    with atomic_write(path) as temporary:
        writers[path.suffix.lower()](parts, schema, temporary)
    return path


def check_table_path(path: FilePath, rows: int, columns: int) -> Path:
    """Refuse a file that could not take such a table, before the work of making it."""
    path = as_path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}. End its name with {' or '.join(SUFFIXES)}.")
    if path.suffix.lower() == ".xlsx" and (rows > _SHEET_ROWS or columns > _SHEET_COLUMNS):
        raise InputError(
            f"Cannot write {path}: the table has {rows:,} rows and {columns:,} columns, and a "
            f"spreadsheet holds {_SHEET_ROWS:,} and {_SHEET_COLUMNS:,}. Write .parquet or .csv."
        )
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    return path


def _write_parquet(parts: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with parquet.ParquetWriter(path, schema) as writer:
        for part in parts:
            writer.write_table(part)


def _write_csv(parts: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    names = _defused(pa.array(schema.names, pa.string())).to_pylist()
    with path.open("wb") as file:
        file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
        for part in parts:
            defused = pa.table([_defused(column) for column in part.columns], names=names)
            csv.write_csv(defused, file, csv.WriteOptions(include_header=False))


def _defused(column: Any) -> Any:
    """An apostrophe goes before text that a spreadsheet would take for a formula."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string()):
        return column
    defused = pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
    return pc.if_else(pc.match_substring_regex(column, _SIGNED_NUMBER), column, defused)


def _write_sheet(parts: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if isinstance(value, float) and not math.isfinite(value):  # a cell has no such numbers
            return None if math.isnan(value) else str(value)
        is_long = isinstance(value, int) and abs(value) >= 10**_CELL_DIGITS
        if not (isinstance(value, str) or is_long or getattr(value, "tzinfo", None)):
            return value
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(escaped) > _CELL_CHARACTERS:
            raise InputError(f"{show(value)} is too long for a cell. Write .parquet or .csv.")
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"  # and not a formula, whatever it starts with
        return text

    try:
        sheet.append([cell(name) for name in schema.names])
        for part in parts:
            for row in zip(*(column.to_pylist() for column in part.columns), strict=True):
                sheet.append([cell(value) for value in row])
    finally:
        sheet.close()
    book.save(path)
