"""Reading a table of numbers from a text file, a workbook, Parquet, or a sweep's folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from tumble._checks import show, suggest
from tumble._files import FilePath, as_path
from tumble.errors import InputError, NotFoundError
from tumble.lab.reading.layout import read_tables
from tumble.lab.reading.numerals import looks_numeric
from tumble.lab.reading.sheets import read_bytes
from tumble.lab.reading.table import Table
from tumble.lab.sweeping.store import read_manifest


def read_table(
    path: FilePath,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    carried: Callable[[str], bool] = lambda name: False,
) -> pd.DataFrame:
    """The one table at `path`. Text and workbooks are read as tracks are.

    Their rows are indexed as an editor numbers them. A column that is not all numbers keeps its
    other cells as text, and `attrs["faults"]` says what is wrong with the first.

    Args:
        decimal: "." or ",", for a file that leaves open what 1,234 means.
        sheet: The name of a workbook's sheet, if several have tables.
        carried: Whether a column, by its name, is only passed on. Its cells stay as typed.
    """
    source = as_path(path)
    if source.is_dir():
        return _read_folder(source)
    if source.suffix.lower() in (".parquet", ".pq"):
        return _read_parquet(source).to_pandas(
            integer_object_nulls=True
        )  # floats would lose digits
    return _as_frame(_pieces_of_one(read_tables(source, decimal=decimal), sheet), carried)


def _read_parquet(path: Path) -> pa.Table:
    try:
        return parquet.ParquetFile(pa.BufferReader(read_bytes(path))).read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} is damaged, or not Parquet ({error}). Write it again.") from None


def _read_folder(folder: Path) -> pd.DataFrame:
    parts = sorted(part for part in folder.glob("*.parquet") if part.name[0] not in "._")
    if not parts:
        raise InputError(f"{folder} holds no Parquet files. Name a table, or a sweep's folder.")
    try:
        # A part whose rows all failed may lack the outputs.
        joined = pa.concat_tables(map(_read_parquet, parts), promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"{folder} holds more than one table ({error}). Name a file.") from None
    frame: pd.DataFrame = joined.to_pandas()
    if manifest := read_manifest(folder, "Delete it to read the parts as they are"):
        rows, frame.attrs["inputs"] = manifest["rows"], manifest["inputs"]
        if len(frame) != rows:
            raise InputError(
                f"{folder} holds {len(frame):,} of its sweep's {rows:,} rows. "
                "Run the sweep again to finish it."
            )
    return frame


def _pieces_of_one(tables: list[Table], sheet: str | None) -> list[Table]:
    """The file's table, in several pieces if its header is repeated."""
    if sheet is not None:
        sheets = {table.sheet: None for table in tables if table.sheet}
        tables = [table for table in tables if table.sheet.casefold() == str(sheet).casefold()]
        if not tables:
            raise NotFoundError(f"No sheet {show(sheet)} has a table. {suggest(sheet, sheets)}")
    first = next(filter(_has_samples, tables), tables[0])
    # Notes may come before the table or on other sheets. What follows it may be its faulty rest.
    rest = tables[next(i for i, table in enumerate(tables) if table is first) + 1 :]
    rest = [table for table in rest if table.sheet == first.sheet or _has_samples(table)]
    for table in rest:
        if table.sheet != first.sheet:
            raise InputError(
                f"{first.where} and sheet {table.sheet!r} both have tables. "
                "Choose one with sheet= (--sheet)."
            )
        if _folded_names(table) != _folded_names(first):
            raise table.error(
                table.header_row,
                "this row has no numbers, so it starts a second table, with other columns. "
                "Correct or delete it, or give each table its own file.",
            )
    if first.header_row is None:
        raise first.error(first.rows[0].number, "there is no header. Add a row of names above.")
    return [first, *rest]


def _has_samples(table: Table) -> bool:
    return any(sum(map(looks_numeric, row.filled)) > 1 for row in table.records)


def _columns(table: Table) -> list[tuple[int, str]]:
    """Each column's place and name. A first one with no name numbers the rows, as pandas does."""
    return [
        (place, " ".join(heading.text.split()) or f"column {place + 1}")
        for place, heading in enumerate(table.headings)
        if heading.text or place in table.used_columns[1:]
    ]


def _folded_names(table: Table) -> list[str]:
    return [name.casefold() for _, name in _columns(table)]


def _as_frame(pieces: list[Table], carried: Callable[[str], bool]) -> pd.DataFrame:
    first, faults = pieces[0], dict[str, str]()
    names = [name for _, name in _columns(first)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise first.error(first.header_row, f"two columns are called {twice[0]!r}. Rename one.")
    frame = pd.concat([_piece(table, names, carried, faults) for table in pieces])
    frame.attrs["faults"] = faults
    return frame


def _piece(
    table: Table, names: list[str], carried: Callable[[str], bool], faults: dict[str, str]
) -> pd.DataFrame:
    _refuse_doubtful_comments(table)
    columns: dict[str, Any] = {}
    for name, (place, _) in zip(names, _columns(table), strict=True):
        try:
            columns[name] = _as_typed(table, place) if carried(name) else table.numbers(place)
        except InputError as fault:
            faults.setdefault(name, str(fault))
            columns[name] = np.array(table.numbers_or_text(place), object)
    frame = pd.DataFrame(columns, index=[row.number for row in table.records])
    table.refuse_totals(frame.select_dtypes(float).to_numpy(float), table.records)
    return frame


def _as_typed(table: Table, place: int) -> Any:
    """Text, unless each cell is a number that would be written again just as it stands."""
    cells = [None if row[place] == "" else row[place] for row in table.records]
    text = pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
    is_workbooks = not any(isinstance(cell, str) for cell in cells)
    for kind, dtype in (pa.int64(), "Int64"), (pa.float64(), "Float64"):
        with suppress(pa.ArrowInvalid):
            numbers = text.cast(kind)
            is_same = not table.sheet and numbers.cast(pa.string()).equals(text)
            if is_workbooks or (is_same and np.isfinite(numbers.drop_null()).all()):
                return pd.array(numbers.to_pylist(), dtype)
    return pd.array(text.to_pylist(), "string")


def _refuse_doubtful_comments(table: Table) -> None:
    """In a column of names, #7 is as likely to be one as to mark a row that was taken out."""
    if not all(looks_numeric(row[0]) for row in table.records):
        for row in table.rows:
            if row.comment and len(row.cells) == len(table.headings):
                raise table.error(
                    row.number,
                    "this row begins like a comment. Delete it, or put its first cell in quotes.",
                )
