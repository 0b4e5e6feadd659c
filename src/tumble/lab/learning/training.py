"""Training the network of one output: choosing its scaling, its rows, and when to stop."""

from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from tumble._checks import Floats
from tumble.lab.learning.derivatives import Errors, double_precision_on_cpu
from tumble.lab.learning.descent import Descent
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.split import Rows

_GOOD_ENOUGH = 1e-5  # of the output's standard deviation
_PROGRESS = 0.99  # the error must fall to this share of itself within a stage's patience


class _Stage(NamedTuple):
    rows: int
    share: float
    """Of the epochs."""
    patience: int


# An epoch costs by its rows, so the long way down is made on few, and the last steps on many.
_STAGES = (_Stage(4096, 0.85, 30), _Stage(16_384, 0.13, 6), _Stage(131_072, 0.02, 2))
_TRIAL_ROWS, _TRIAL_EPOCHS = 2048, 20


class Plan(NamedTuple):
    layout: Layout
    scalings: tuple[Callable[[Floats], Scaling], ...]
    epochs: int
    seed: int


def train(
    training: Rows, stopping: Rows, plan: Plan, report: Callable[[float], None]
) -> tuple[Network, Floats]:
    """The network, and its errors by epoch. `report` hears the share that is done."""
    # Threads would change the rounding, and with it the model.
    with double_precision_on_cpu(), threadpool_limits(1, user_api="blas"):
        run = _Run(training, stopping, plan, *_choose_scalings(training, stopping, plan))
        for stage, epochs in _stages(len(training.x), plan.epochs):
            for _ in run.epochs(stage.rows, epochs, stage.patience):
                report(len(run.history) / plan.epochs)
        return run.best, np.array(run.history).reshape(-1, 2)


def _stages(rows: int, epochs: int) -> list[tuple[_Stage, int]]:
    later = [
        (stage, int(stage.share * epochs))
        for before, stage in pairwise(_STAGES)
        if rows > before.rows
    ]
    return [(_STAGES[0], epochs - sum(count for _, count in later)), *later]


def _choose_scalings(training: Rows, stopping: Rows, plan: Plan) -> tuple[Scaling, Scaling]:
    """Of the inputs and of the output: the pair that does best in a short trial."""
    x, y = (np.concatenate(both) for both in zip(training, stopping, strict=True))
    pairs = list(product(_distinct(plan, x), _distinct(plan, y[:, None])))

    def trial(scalings: tuple[Scaling, Scaling]) -> float:
        run = _Run(training, stopping.first(_TRIAL_ROWS), plan, *scalings)
        for _ in run.epochs(_TRIAL_ROWS, min(_TRIAL_EPOCHS, plan.epochs), _TRIAL_EPOCHS):
            pass
        # In squares, one row of a heavy tail would decide.
        return float(np.abs(run.best(stopping.x) - stopping.y).mean())

    return min(pairs, key=trial) if len(pairs) > 1 else pairs[0]


def _distinct(plan: Plan, values: Floats) -> list[Scaling]:
    scalings = (make(values) for make in plan.scalings)
    return list({scaling.knee.tobytes(): scaling for scaling in scalings}.values())


class _Run:
    """One descent, and the best network that it has passed, as the stopping rows judge."""

    def __init__(
        self, training: Rows, stopping: Rows, plan: Plan, inputs: Scaling, output: Scaling
    ) -> None:
        self._training, self._stopping = training, stopping
        self._descent = Descent(plan.layout, plan.seed)
        self.best = Network(plan.layout, self._descent.weights, inputs, output)
        self._least = np.inf
        self._done = False
        self.history: list[tuple[float, float]] = []

    def epochs(self, rows: int, most: int, patience: int) -> Iterator[None]:
        """Train on the first `rows` rows while that makes progress, and yield after each epoch."""
        training = self._training.first(rows)
        errors, check = self._errors(training), self._errors(self._stopping)
        mark, waited = self._least, 0
        for _ in range(most):
            if self._done or waited == patience or not self._descent.step(errors):
                return
            weights = self._descent.weights
            missed = check(weights)
            rmse = self._rmse(missed, self._stopping)
            self.history.append((self._rmse(errors(weights), training), rmse))
            if (error := _rms(missed)) < self._least:
                self._least = error
                self.best = Network(self.best.layout, weights, self.best.inputs, self.best.output)
                self._done = max(error, rmse / (self._stopping.y.std() or 1)) < _GOOD_ENOUGH
            mark, waited = (error, 0) if error < _PROGRESS * mark else (mark, waited + 1)
            yield

    def _errors(self, rows: Rows) -> Errors:
        network = self.best
        return Errors(network.layout, network.inputs.apply(rows.x), network.output.apply(rows.y))

    def _rmse(self, scaled_errors: Floats, rows: Rows) -> float:
        """In the output's own unit."""
        output = self.best.output
        with np.errstate(over="ignore"):  # an early network may be wild between its rows
            return _rms(output.undo(output.apply(rows.y) + scaled_errors) - rows.y)


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
