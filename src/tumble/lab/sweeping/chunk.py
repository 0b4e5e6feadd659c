"""What a worker does with a few rows. It loads nothing heavy, so that workers start quickly."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, show
from tumble.errors import InputError

Function = Callable[..., Mapping[str, Any]]
Columns = dict[str, NDArray[Any]]
Rows = NDArray[np.intp]

ERROR = "error"
"""The column that says why a row has no results."""

_PATIENCE = 1.0  # seconds, after which a worker hands back the rows that it has not begun
_LONGEST_ERROR = 1000


@dataclass
class Outcome:
    """Of the first `count` rows of a chunk."""

    count: int = 0
    outputs: dict[str, Floats] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    """By place in the chunk."""
    seconds: float = 0.0


def run_chunk(function: Function, vectorized: bool, inputs: Columns) -> Outcome:
    size = len(next(iter(inputs.values())))
    outcome, began = Outcome(), time.perf_counter()
    halved = [size]  # the ends of the stretches that a vectorised function has yet to try
    while outcome.count < size and outcome.seconds < _PATIENCE:
        first = outcome.count
        end = halved.pop() if vectorized else first + 1
        try:
            if vectorized:
                arguments = {name: column[first:end].copy() for name, column in inputs.items()}
            else:
                arguments = {name: column.item(first) for name, column in inputs.items()}
            found = _checked(function(**arguments), inputs, (end - first,) if vectorized else ())
        except (Exception, SystemExit) as error:
            if end - first > 1:  # close in on the rows that are to blame
                halved += [end, (first + end) // 2]
                continue
            found, outcome.errors[first] = {}, describe(error)
        for name, values in found.items():
            if name not in outcome.outputs:
                outcome.outputs[name] = np.full(size, np.nan)
            outcome.outputs[name][first:end] = values
        outcome.count, outcome.seconds = end, time.perf_counter() - began
    outcome.outputs = {name: values[: outcome.count] for name, values in outcome.outputs.items()}
    return outcome


def _checked(result: object, inputs: Columns, shape: tuple[int, ...]) -> Columns:
    if not isinstance(result, Mapping) or not result:
        raise InputError(
            f'the function returned {show(result)}. Return a dict, such as {{"range": 2.5}}.'
        )
    outputs = {name: np.asarray(value) for name, value in result.items()}
    for name, values in outputs.items():
        if not isinstance(name, str) or name == ERROR or name in inputs:
            raise InputError(
                f"an output is called {name!r}. Choose a name that no input has, and not {ERROR!r}."
            )
        if values.dtype.kind not in "biuf" or values.shape != shape:
            wanted = "an array with one number for each row" if shape else "one number"
            raise InputError(f"the output {name} is {show(result[name])}. Return {wanted}.")
    return outputs


def describe(error: BaseException) -> str:
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= _LONGEST_ERROR else f"{text[:_LONGEST_ERROR]}…"
