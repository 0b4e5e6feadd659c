"""Training the network of one output: short trials to choose a setup, and then one long run."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from tumble._checks import Floats
from tumble.lab.learning.derivatives import double_precision_on_cpu
from tumble.lab.learning.descent import BOLDER, SMOOTH
from tumble.lab.learning.network import Layout, Network
from tumble.lab.learning.run import Run, Setup
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.split import Rows


class _Stage(NamedTuple):
    rows: int
    share: float
    """Of the epochs."""
    patience: int


# An epoch costs by its rows, so the long way down is made on few, and the last steps on many.
_STAGES = (_Stage(4096, 0.85, 30), _Stage(16_384, 0.13, 6), _Stage(131_072, 0.02, 2))
_MOST_ROWS = 262_144
_TRIAL_ROWS, _TRIAL_EPOCHS = 2048, 20
_CLEARLY_BETTER = 0.7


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
        setup = _choose_setup(training, stopping, plan)
        run = Run(plan.layout, setup, training.first(_MOST_ROWS), stopping, plan.seed)
        for stage, epochs in _stages(len(training.x), plan.epochs):
            for _ in run.train(stage.rows, epochs, stage.patience):
                report(len(run.history) / plan.epochs)
    return run.kept, np.array(run.history).reshape(-1, 2)


def _stages(rows: int, epochs: int) -> list[tuple[_Stage, int]]:
    """The stages that there are rows for, each with its epochs."""
    later = [
        (stage, int(stage.share * epochs))
        for before, stage in pairwise(_STAGES)
        if rows > before.rows
    ]
    return [(_STAGES[0], epochs - sum(count for _, count in later)), *later]


def _choose_setup(training: Rows, stopping: Rows, plan: Plan) -> Setup:
    x, y = (np.concatenate(both) for both in zip(training, stopping, strict=True))
    scalings = product(_distinct(plan, x), _distinct(plan, y[:, None]))
    few = training.first(_TRIAL_ROWS), stopping.first(_TRIAL_ROWS)

    def best(setups: Sequence[Setup]) -> tuple[Setup, float]:
        errors = [_trial(*few, plan, setup) for setup in setups]
        return setups[int(np.argmin(errors))], min(errors)

    smooth, smooth_error = best([Setup(inputs, output, SMOOTH) for inputs, output in scalings])
    bold, bold_error = best([smooth._replace(start=start) for start in BOLDER])
    return bold if bold_error < _CLEARLY_BETTER * smooth_error else smooth


def _distinct(plan: Plan, values: Floats) -> list[Scaling]:
    scalings = (make(values) for make in plan.scalings)
    return list({scaling.knee.tobytes(): scaling for scaling in scalings}.values())


def _trial(training: Rows, stopping: Rows, plan: Plan, setup: Setup) -> float:
    """The mean size of the errors after a few epochs. In squares, one outlier would decide."""
    run = Run(plan.layout, setup, training, stopping, plan.seed)
    for _ in run.train(_TRIAL_ROWS, min(_TRIAL_EPOCHS, plan.epochs), patience=_TRIAL_EPOCHS):
        pass
    with np.errstate(over="ignore"):
        return float(np.abs(run.kept(stopping.x) - stopping.y).mean())
