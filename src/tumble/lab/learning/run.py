"""One descent, watched on the stopping rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.learning.derivatives import Errors
from tumble.lab.learning.descent import Descent, Start
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.split import Rows

_GOOD_ENOUGH = 1e-5  # of the output's standard deviation
_PROGRESS = 0.99  # the share of itself that the error must fall to, for patience to start anew


class Setup(NamedTuple):
    inputs: Scaling
    output: Scaling
    start: Start


class Run:
    """`kept` is the latest network that the stopping rows cannot tell from the best so far."""

    def __init__(self, layout: Layout, setup: Setup, stopping: Rows, seed: int) -> None:
        self._descent = Descent(layout, seed, setup.start)
        self.kept = Network(layout, self._descent.weights, setup.inputs, setup.output)
        self.history: list[tuple[float, float]] = []
        self._stopping, self._stopping_errors = stopping, self._errors(stopping)
        self._least, self._done = np.inf, False

    def train(self, rows: Rows, epochs: int, patience: int) -> Iterator[None]:
        """Descend for as long as that makes progress, and yield after each epoch."""
        errors, mark, waited = self._errors(rows), self._least, 0
        for _ in range(epochs):
            if self._done or waited == patience or not self._descent.step(errors):
                return
            weights = self._descent.weights
            missed = self._stopping_errors(weights)
            error, rmse = _rms(missed), self._rmse(missed, self._stopping)
            self.history.append((self._rmse(errors(weights), rows), rmse))
            # On a handful of rows, the very lowest error is mostly luck.
            if error < self._least * (1 + 1 / np.sqrt(len(missed))):
                self.kept = replace(self.kept, weights=weights)
            self._least = min(self._least, error)
            self._done = error < _GOOD_ENOUGH and rmse <= _GOOD_ENOUGH * self._stopping.y.std()
            mark, waited = (error, 0) if error < _PROGRESS * mark else (mark, waited + 1)
            yield

    def _errors(self, rows: Rows) -> Errors:
        network = self.kept
        return Errors(network.layout, network.inputs.apply(rows.x), network.output.apply(rows.y))

    def _rmse(self, scaled_errors: Floats, rows: Rows) -> float:
        """In the output's own unit."""
        output = self.kept.output
        with np.errstate(over="ignore"):  # an early network may be wild between its rows
            return _rms(output.undo(output.apply(rows.y) + scaled_errors) - rows.y)


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
