"""Finding a table's columns by name, and taking them as numbers."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tumble._checks import Floats, show, suggest
from tumble._files import FilePath
from tumble.errors import InputError, NotFoundError
from tumble.lab.tables import read_table

TableLike = pd.DataFrame | Mapping[str, Any] | FilePath

_UNIT = re.compile(r"\s*[(\[][^)\]]*[)\]]$")


def as_frame(table: TableLike) -> pd.DataFrame:
    """With text for column names. In a dict, a lone number serves every row."""
    if isinstance(table, str | os.PathLike):
        table = read_table(table)
    if isinstance(table, pd.DataFrame):
        return table.set_axis([str(name) for name in table.columns], axis="columns")
    if not isinstance(table, Mapping | pd.Series):
        raise InputError(
            f"The table is {show(table)}. Give a DataFrame, a dict of columns, or a file's path."
        )
    columns = {str(name): values for name, values in table.items()}
    try:
        return pd.DataFrame(columns, index=[0] if all(map(_is_lone, columns.values())) else None)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"The columns do not make a table ({error}). Give each one number, or a flat list "
            "as long as the others."
        ) from None


def _is_lone(value: object) -> bool:
    return isinstance(value, str) or not np.iterable(value)


def matches(name: str, columns: Sequence[str]) -> list[str]:
    """The columns that `name` may mean. Their spelling may differ, and one may lack a unit."""
    wanted, folded = fold(name), {column: fold(column) for column in columns}
    return (
        [column for column in columns if column == name]
        or [column for column in columns if folded[column] == wanted]
        or [c for c in columns if _bare(folded[c]) == wanted or folded[c] == _bare(wanted)]
    )


def find(name: str, columns: Iterable[str]) -> str:
    """The one column that `name` means."""
    columns = list(columns)
    found = matches(name, columns)
    if not found:
        raise NotFoundError(f"There is no column {name!r}. {suggest(name, columns)}")
    if len(found) > 1:
        raise InputError(f"{name!r} could mean {len(found)} columns, {show(found)}. Rename one.")
    return found[0]


def fold(name: str) -> str:
    """The same for "angle_deg" and "Angle deg"."""
    return " ".join(normalize("NFKC", name).replace("_", " ").casefold().split())


def _bare(name: str) -> str:
    return _UNIT.sub("", name)


def numbers(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    """An (n, len(names)) array, with NaN for a missing value."""
    return np.column_stack([_column(frame, find(name, frame.columns)) for name in names])


def _column(frame: pd.DataFrame, name: str) -> Floats:
    column = frame[name]
    if column.dtype.kind not in "biuf":
        column = column.astype(object)
        is_number = np.array([isinstance(cell, Real | np.bool_) for cell in column], bool)
        if (wrong := ~is_number & column.notna().to_numpy()).any():
            detail = frame.attrs.get("faults", {}).get(name) or (
                f"The first is {show(column[wrong].iloc[0])}. Give numbers, or leave it out."
            )
            raise InputError(f"Column {name!r} is not a number in {count(frame, wrong)}. {detail}")
        column = column.where(is_number, np.nan)
    return column.to_numpy(np.float64, na_value=np.nan)


def gaps(frame: pd.DataFrame, names: Sequence[str], values: Floats) -> str:
    """Which of the columns lack values, and how many. Empty if none does."""
    return " ".join(
        f"Column {name!r} is empty, NaN or infinite in {count(frame, missing)}."
        for name, missing in zip(names, ~np.isfinite(values.T), strict=True)
        if missing.any()
    )


def count(frame: pd.DataFrame, rows: NDArray[np.bool_]) -> str:
    """How many rows are marked, and where to look."""
    if len(rows) == 1:
        return "the only row"
    return f"{rows.sum():,} of {len(rows):,} rows, first at row {frame.index[int(rows.argmax())]}"
