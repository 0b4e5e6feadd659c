"""The rows of a sweep: a grid, a table, or a Sobol sample. A grid is never laid out whole."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from tumble._checks import check_size, check_unmasked, floats, show, whole_number
from tumble.errors import InputError
from tumble.lab.sweeping.chunk import ERROR, Columns, Rows

_MOST_SAMPLES = 2**30  # the length of SciPy's sequence


@dataclass(frozen=True)
class Plan:
    """Every combination of one row from each factor. The last factor changes fastest."""

    factors: list[Columns]

    @property
    def names(self) -> list[str]:
        return [name for factor in self.factors for name in factor]

    @property
    def count(self) -> int:
        return math.prod(map(_length, self.factors))

    def inputs(self, rows: Rows) -> Columns:
        places = np.unravel_index(rows, [_length(factor) for factor in self.factors])
        return {
            name: column[place]
            for factor, place in zip(self.factors, places, strict=True)
            for name, column in factor.items()
        }

    def row(self, index: int) -> dict[str, Any]:
        return {name: column.item() for name, column in self.inputs(np.array([index])).items()}


def make_plan(over: object, samples: int | None = None, seed: int = 0) -> Plan:
    if isinstance(over, Plan):
        return over
    if samples is not None:
        plan = Plan([_sobol(over, samples, seed)])
    elif isinstance(over, Mapping):
        plan = Plan([{name: _column(name, values)} for name, values in over.items()])
    else:
        plan = Plan([_table(over)])
    if not plan.names:
        raise InputError('There is nothing to vary. Give a grid, such as {"speed": [10, 20]}.')
    for name in plan.names:
        if not isinstance(name, str) or name == ERROR:
            raise InputError(f"An input is called {name!r}. Give it a name, other than {ERROR!r}.")
    return plan


def _length(factor: Columns) -> int:
    return len(next(iter(factor.values())))


def _table(rows: object) -> Columns:
    if isinstance(rows, list | tuple) and all(isinstance(row, Mapping) for row in rows):
        rows = pd.DataFrame(list(rows))
    if not isinstance(rows, pd.DataFrame):
        raise InputError(
            f"Cannot sweep over {show(rows)}. Give a dict of lists for a grid, or rows as a "
            "DataFrame or a list of dicts."
        )
    if rows.columns.has_duplicates:
        twice = rows.columns[rows.columns.duplicated()][0]
        raise InputError(f"The table has two columns called {twice!r}. Rename one.")
    return {name: _column(name, rows[name]) for name in rows.columns}


def _column(name: str, values: Any) -> Any:
    """Numbers, or truth values, or text. One value on its own is held fixed."""
    if isinstance(values, str) or (not isinstance(values, Sequence) and not np.ndim(values)):
        values = [values.item() if isinstance(values, np.ndarray) else values]
    check_size(len(values), f"Give {name} fewer values")
    if not len(values):
        raise InputError(f"{name} has no values. Give at least one.")
    check_unmasked(name, values)
    if hasattr(values, "dtype") and np.asarray(values).dtype.kind != "O":
        column = np.array(values)
    else:
        column = _of_one_kind(name, list(values))
    if column.ndim != 1 or column.dtype.kind not in "biufU":
        raise InputError(f"{name} is {show(values)}. Give a flat list of numbers, or of text.")
    _refuse_gaps(name, column)
    return column


def _of_one_kind(name: str, values: list[Any]) -> Any:
    """NumPy would turn [1, "a"] into text."""
    _refuse_gaps(name, pd.Series(values, dtype=object))
    kind = str if isinstance(values[0], str) else (Real, np.bool_)
    if strays := [value for value in values if not isinstance(value, kind)]:
        raise InputError(
            f"{name} holds {show(strays[0])}. Give a list of numbers only, or of text only, and "
            "build anything else from them inside the function."
        )
    return np.array(values)


def _refuse_gaps(name: str, column: Any) -> None:
    if gaps := int(pd.isna(column).sum()):
        raise InputError(
            f"{name} is missing or NaN in {gaps:,} of {len(column):,} rows. Fill or remove them."
        )


def _sobol(ranges: object, samples: int, seed: int) -> Columns:
    from scipy.stats import qmc

    samples, seed = whole_number("samples", samples, 1), whole_number("seed", seed, 0)
    if not isinstance(ranges, Mapping):
        raise InputError('With samples, give a dict of ranges, such as {"speed": (5, 40)}.')
    if samples > _MOST_SAMPLES:
        raise InputError(f"samples is {samples:,}. Give at most {_MOST_SAMPLES:,}.")
    check_size(3 * samples * len(ranges), "Ask for fewer samples")
    spans = {name: _span(name, ends) for name, ends in ranges.items() if not np.isscalar(ends)}
    if not spans:
        raise InputError("There is no range to sample. Give at least one as (low, high).")
    # SciPy asks for a power of two. Any other count is still more even than a random sample.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        shares = qmc.Sobol(len(spans), seed=seed).random(samples)
    drawn = {
        name: low + (high - low) * share
        for (name, (low, high)), share in zip(spans.items(), shares.T, strict=True)
    }
    return {
        name: drawn[name] if name in drawn else _column(name, value).repeat(samples)
        for name, value in ranges.items()
    }


def _span(name: str, ends: object) -> tuple[float, float]:
    span = floats(name, ends)
    if span.shape != (2,) or span[0] >= span[1]:
        raise InputError(
            f"{name} is {show(ends)}. With samples, give a range (low, high), or one fixed value."
        )
    return span[0], span[1]
