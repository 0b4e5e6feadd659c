"""What there is to learn in a table: which columns are inputs, and which rows are whole."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tumble._checks import Floats, show
from tumble.errors import InputError
from tumble.lab.learning.columns import count, find, fold, gaps, numbers
from tumble.lab.learning.split import FEWEST_ROWS, Rows
from tumble.lab.sweeping.chunk import ERROR

Names = str | Iterable[str] | None

_LARGEST = 1e100  # so that squares and their sums neither overflow nor vanish


class Examples(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: Rows
    complete: NDArray[np.bool_]
    """Which of the table's rows those are."""


def gather(frame: pd.DataFrame, inputs: Names, outputs: Names, skip_incomplete: bool) -> Examples:
    inputs, outputs = _choose_columns(frame, inputs, outputs)
    names = [*inputs, *outputs]
    values = numbers(frame, names)
    failed = _failed(frame)
    complete = np.isfinite(values).all(axis=1) & ~failed
    if not complete.all() and not skip_incomplete:
        problem = gaps(frame[~failed], names, values[~failed])
        if failed.any():
            first = " ".join(str(frame[ERROR].iloc[failed.argmax()]).split())[:200]
            problem = (
                f"Column {ERROR!r} marks a failure in {count(frame, failed)}: {first!r}. {problem}"
            )
        left = complete.sum()
        remedy = (
            f"Mend those rows, or learn from the other {left:,} with skip_incomplete=True "
            "(--skip-incomplete)."
            if left >= FEWEST_ROWS
            else f"Mend those rows, or choose other columns: that leaves {left}, which is too few."
        )
        raise InputError(f"{problem.strip()} {remedy}")
    values = values[complete]
    if len(values) < FEWEST_ROWS:
        raise InputError(
            f"The table has {len(values)} complete row{'s' * (len(values) != 1)} of "
            f"{', '.join(names)}. Learning and scoring need at least {FEWEST_ROWS}."
        )
    for name, column in zip(names, values.T, strict=True):
        _check_varies(name, column, "inputs" if name in inputs else "outputs")
    return Examples(inputs, outputs, Rows(*np.hsplit(values, [len(inputs)])), complete)


def _choose_columns(
    frame: pd.DataFrame, inputs: Names, outputs: Names
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Whichever is not named is the rest of the table. With neither, the last column is learned."""
    is_sweep = _has_error_column(frame)
    columns = [name for name in frame.columns if name != ERROR or not is_sweep]
    inputs = frame.attrs.get("inputs") if inputs is None else inputs
    if inputs is None and is_sweep and len(columns) > 2:
        # One of its outputs, taken for an input, would make the score a lie.
        raise InputError(
            f"Say which of the sweep's columns ({', '.join(columns)}) were varied, with "
            "inputs= (--inputs)."
        )
    if inputs is None and outputs is None:
        outputs = columns[-1:]
    given = _named("inputs", inputs, frame), _named("outputs", outputs, frame)
    taken = [find(name, frame.columns) for names in given for name in names or ()]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise InputError(
            f"Column {twice[0]!r} is named twice. Make it an input or an output, once."
        )
    rest = tuple(name for name in columns if name not in taken)
    chosen = given[0] or rest, given[1] or rest
    if not all(chosen):
        raise InputError(f"No column is left for the {'outputs' if chosen[0] else 'inputs'}.")
    return chosen


def _named(role: str, names: Names, frame: pd.DataFrame) -> tuple[str, ...] | None:
    if names is None:
        return None
    asked = (
        [str(n) for n in names]
        if np.iterable(names) and not isinstance(names, str)
        else [str(names)]
    )
    if not asked:
        raise InputError(f"{role} is {show(names)}. Name at least one column.")
    found = [find(name, frame.columns) for name in asked]
    # The caller's spelling is kept, unless it would lose the column's unit.
    return tuple(a if fold(a) == fold(f) else f for a, f in zip(asked, found, strict=True))


def _has_error_column(frame: pd.DataFrame) -> bool:
    """A sweep's has text or nothing. One with numbers is some measurement's error."""
    if list(frame.columns).count(ERROR) != 1:
        return False
    return frame[ERROR].dtype.kind not in "biuf" or bool(frame[ERROR].isna().all())


def _failed(frame: pd.DataFrame) -> NDArray[np.bool_]:
    if not _has_error_column(frame):
        return np.zeros(len(frame), bool)
    return (frame[ERROR].astype("string").fillna("") != "").to_numpy(bool)


def _check_varies(name: str, column: Floats, role: str) -> None:
    size = np.abs(column).max()
    if size > _LARGEST or 0 < size < 1 / _LARGEST:
        raise InputError(
            f"The largest size in column {name!r} is {size:g}. Choose a unit that brings it "
            f"between {1 / _LARGEST:g} and {_LARGEST:g}."
        )
    if np.ptp(column) <= 4 * np.spacing(size):
        raise InputError(
            f"Column {name!r} is {column[0]:g} in all {len(column):,} rows, so it has nothing to "
            f"teach. Leave it out of the {role}."
        )
