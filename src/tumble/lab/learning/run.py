"""One descent on batches of rows, watched on the stopping rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.learning.derivatives import Errors
from tumble.lab.learning.descent import Descent, Start
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.split import Rows

_GOOD_ENOUGH = 1e-5  # of the output's standard deviation
_PROGRESS = 0.99  # the share of itself that the error must fall to, for patience to start anew
_EPOCHS_A_BATCH = 8
_MEMORY = 0.7  # so that a row which has just been learned is not dropped at once


class Batches:
    """Favours the rows that are fitted badly, which a plain sample would mostly miss."""

    def __init__(self, rows: int, seed: int) -> None:
        self._luck = np.random.default_rng(seed).random(rows)
        self._need = np.ones(rows)

    def draw(self, errors: Floats, size: int) -> tuple[NDArray[np.intp], Floats]:
        """The rows, and a factor on the error of each that undoes the favour."""
        missed = np.abs(errors)
        self._need = _MEMORY * self._need + (1 - _MEMORY) * (0.5 + missed / (missed.mean() or 1))
        if size >= len(errors):
            return np.arange(len(errors)), np.ones(len(errors))
        # Priority sampling: a row is drawn if its luck, over its need, is below the cut.
        order = np.argsort(self._luck / self._need, kind="stable")
        drawn, cut = order[:size], self._luck[order[size]] / self._need[order[size]]
        stands_for = 1 / np.minimum(cut * self._need[drawn], 1)
        return drawn, np.sqrt(stands_for / stands_for.mean())


class Setup(NamedTuple):
    inputs: Scaling
    output: Scaling
    start: Start


class _Sample(NamedTuple):
    rows: Rows
    factor: Floats | float
    errors: Errors


class Run:
    """`kept` is the latest network that the stopping rows cannot tell from the best so far."""

    def __init__(
        self, layout: Layout, setup: Setup, training: Rows, stopping: Rows, seed: int
    ) -> None:
        self._descent = Descent(layout, seed, setup.start)
        self.kept = Network(layout, self._descent.weights, setup.inputs, setup.output)
        self.history: list[tuple[float, float]] = []
        self._batches = Batches(len(training.x), seed)
        self._training, self._stopping = self._sample(training), self._sample(stopping)
        self._least, self._done = np.inf, False

    def train(self, rows: int, epochs: int, patience: int) -> Iterator[None]:
        """Descend on so many rows for as long as that makes progress. Yields after each epoch."""
        mark, waited = self._least, 0
        for epoch in range(epochs):
            if self._done or waited == patience:
                return
            if epoch % _EPOCHS_A_BATCH == 0:
                batch = self._next_batch(rows)
            if not self._descent.step(batch.errors):
                return
            error = self._judge(batch)
            mark, waited = (error, 0) if error < _PROGRESS * mark else (mark, waited + 1)
            yield

    def _next_batch(self, size: int) -> _Sample:
        (x, y), _, errors = self._training
        drawn, factor = self._batches.draw(errors(self._descent.weights), size)
        return self._sample(Rows(x[drawn], y[drawn]), factor)

    def _judge(self, batch: _Sample) -> float:
        """Take note of the latest weights, and return their scaled error on the stopping rows."""
        (_, trained), (error, rmse) = self._measure(batch), self._measure(self._stopping)
        self.history.append((trained, rmse))
        true = self._stopping.rows.y
        # On a handful of rows, the very lowest error is mostly luck.
        if error < self._least * (1 + 1 / np.sqrt(len(true))):
            self.kept = replace(self.kept, weights=self._descent.weights)
        self._least = min(self._least, error)
        self._done = error < _GOOD_ENOUGH and rmse <= _GOOD_ENOUGH * true.std()
        return error

    def _sample(self, rows: Rows, factor: Floats | float = 1) -> _Sample:
        scaled = self.kept.inputs.apply(rows.x), self.kept.output.apply(rows.y)
        return _Sample(rows, factor, Errors(self.kept.layout, *scaled, factor))

    def _measure(self, sample: _Sample) -> tuple[float, float]:
        """The RMSE of the scaled output, and in the output's own unit."""
        (_, true), factor, errors = sample
        missed, output = errors(self._descent.weights), self.kept.output
        with np.errstate(over="ignore"):  # an early network may be wild between its rows
            predicted = output.undo(output.apply(true) + missed / factor)
            return _rms(missed), _rms((predicted - true) * factor)


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
