"""The rows that a model is asked about, and the table that it answers with."""

import os

import pandas as pd

from tumble.errors import InputError
from tumble.lab.learning.columns import as_frame, find, fold, matches
from tumble.lab.learning.surrogate import Surrogate
from tumble.lab.tables import read_table


def read_inputs(
    model: Surrogate, given: list[str], decimal: str | None, sheet: str | None
) -> pd.DataFrame:
    """From at most one table, and any number of NAME=VALUE."""
    paths = [word for word in given if "=" not in word or os.path.exists(word)]  # noqa: PTH110
    if len(paths) > 1:
        raise InputError(
            f"{paths[0]!r} and {paths[1]!r}: give one table, and inputs as NAME=VALUE."
        )

    def carried(column: str) -> bool:
        return not matches(column, [*model.inputs, *model.outputs])

    table = read_table(paths[0], decimal=decimal, sheet=sheet, carried=carried) if paths else None
    frame = as_frame({} if table is None else table)
    for word in given:
        if word in paths:
            continue
        name, _, text = word.rpartition("=")
        name = find(name, model.inputs)
        if fold(name) in map(fold, frame.columns):
            raise InputError(f"{name} is given twice. Take out {word!r}.")
        try:
            frame[name] = float(text)
        except ValueError:
            raise InputError(f"{name} is {text!r}. Give one number, as in {name}=1.5.") from None
    return frame


def predicted_table(model: Surrogate, frame: pd.DataFrame, extrapolate: bool) -> pd.DataFrame:
    """`frame` with the predictions, which never replace a column of true values."""
    table = frame.copy()
    for name, values in model.predict(frame, extrapolate=extrapolate).items():
        while fold(str(name)) in map(fold, table.columns):
            name = f"predicted {name}"
        table[name] = values.to_numpy()
    return table
