"""What `learn` returns: a model that stands in for the simulation. It needs no JAX."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tumble._checks import Floats, flag
from tumble._files import FilePath
from tumble.errors import InputError
from tumble.lab.learning import columns
from tumble.lab.learning.columns import TableLike
from tumble.lab.learning.network import Network
from tumble.lab.learning.score import Score

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROUNDING = 1e-12  # of a range's ends: 0.3 is not below 0.1 + 0.2


class Learned(NamedTuple):
    """All that is known of one output."""

    network: Network
    history: Floats
    """A row an epoch: the RMSE on the training rows, and on the stopping rows."""
    samples: Floats
    """Some of the held-out rows: the true value, and the predicted one."""


@dataclass(frozen=True, eq=False, repr=False)
class Surrogate:
    """A small network for each output of a table. Print it for its score."""

    ranges: Mapping[str, tuple[float, float]]
    """The least and the greatest value of each input."""
    medians: Mapping[str, float]
    learned: Mapping[str, Learned]
    score: Score
    held_out: NDArray[np.bool_]
    """Which rows of the table the score is from: `table[model.held_out]`."""

    @property
    def inputs(self) -> list[str]:
        return list(self.ranges)

    @property
    def outputs(self) -> list[str]:
        return list(self.learned)

    def predict(
        self, table: TableLike | None = None, /, *, extrapolate: bool = False, **inputs: Any
    ) -> pd.DataFrame:
        """The outputs for each row of a DataFrame, a dict or a file, or for inputs by keyword.

        Inputs outside `ranges` are refused, unless `extrapolate` is true.
        """
        if table is not None and inputs:
            raise InputError(f"Give a table or keywords, not both: {', '.join(inputs)}.")
        for name in inputs:
            columns.find(name, self.inputs)
        frame = columns.as_frame(inputs if table is None else table)
        x = self._checked_inputs(frame, flag("extrapolate", extrapolate))
        with np.errstate(over="ignore", invalid="ignore"):
            values = {name: one.network(x) for name, one in self.learned.items()}
        for name, column in values.items():
            if (lost := ~np.isfinite(column)).any():
                raise InputError(
                    f"{name} overflows in {columns.count(frame, lost)}. Keep nearer to the ranges."
                )
        return pd.DataFrame(values, index=frame.index)

    def _checked_inputs(self, frame: pd.DataFrame, extrapolate: bool) -> Floats:
        try:
            x = columns.numbers(frame, self.inputs)
        except KeyError as error:
            raise type(error)(f"The model takes {', '.join(self.inputs)}. {error}") from None
        if gaps := columns.gaps(frame, self.inputs, x):
            raise InputError(f"{gaps} Give every input a value.")
        for (name, (low, high)), column in zip(self.ranges.items(), x.T, strict=True):
            outside = (column < low - _ROUNDING * abs(low)) | (
                column > high + _ROUNDING * abs(high)
            )
            if outside.any() and not extrapolate:
                where = f" in {columns.count(frame, outside)}" if len(frame) > 1 else ""
                raise InputError(
                    f"{name} is outside what the model learned{where}: {column[outside][0]:.12g} "
                    f"is not from {low:.12g} to {high:.12g}. The score does not hold there; to "
                    "predict all the same, pass extrapolate=True (--extrapolate)."
                )
        return x

    def save(self, path: FilePath) -> Path:
        """Write a safetensors file."""
        from tumble.lab.learning.model_file import save

        return save(self, path)

    @staticmethod
    def load(path: FilePath) -> "Surrogate":
        """Read a file that `save` wrote. It runs no code, and refuses a damaged or newer file."""
        from tumble.lab.learning.model_file import load

        return load(path)

    def plot_predictions(self, output: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Predicted against true, on held-out rows. By default, of the first output."""
        from tumble.lab.learning import figures

        return figures.predictions(self, self._output(output), ax)

    def plot_history(self, output: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The error by epoch, on the training rows and on the stopping rows."""
        from tumble.lab.learning import figures

        return figures.history(self, self._output(output), ax)

    def plot_slice(
        self,
        along: str,
        output: str | None = None,
        ax: "Axes | None" = None,
        *,
        at: Mapping[str, float] | None = None,
    ) -> "Axes":
        """An output along one input. The others stay `at` these values, or at their medians."""
        from tumble.lab.learning import figures

        held = {columns.find(str(name), self.inputs): value for name, value in (at or {}).items()}
        along = columns.find(str(along), self.inputs)
        return figures.slice_along(self, self._output(output), along, held, ax)

    def plot(self, output: str | None = None) -> "Figure":
        """One sheet with the predictions, the history, and a slice along each input."""
        from matplotlib import pyplot

        from tumble.lab.learning import figures

        outputs = self.outputs if output is None else [self._output(output)]
        return figures.sheet(self, outputs, pyplot.figure())

    def save_plot(self, path: FilePath, output: str | None = None) -> Path:
        """Write the picture of `plot` to a file, without pyplot."""
        from tumble.lab.learning import figures

        outputs = self.outputs if output is None else [self._output(output)]
        return figures.save_sheet(self, outputs, path)

    def _output(self, name: str | None) -> str:
        return self.outputs[0] if name is None else columns.find(str(name), self.outputs)

    def __repr__(self) -> str:
        spans = (f"{name} ({low:g} to {high:g})" for name, (low, high) in self.ranges.items())
        return f"A model of {', '.join(self.outputs)} from {', '.join(spans)}.\n{self.score}"
