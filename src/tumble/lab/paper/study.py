"""Train the paper's network, and tumble's default model on the same rows."""

import inspect
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tumble._checks import Floats
from tumble.lab.learning.learn import learn
from tumble.lab.paper import published, recipe
from tumble.lab.paper.grid import (
    SERIES,
    TRUE_RANGE,
    farthest_possible,
    recompute,
    reproduces,
    split,
)

Stage = Callable[[str], AbstractContextManager[Callable[[float, float], None]]]
"""Given what is being done, it yields `report(done, total)`."""

_DEFAULT_EPOCHS: int = inspect.signature(learn).parameters["epochs"].default


@dataclass(frozen=True)
class Trial:
    """One model, on the test rows."""

    model: str
    labels: str
    """The column that it learned."""
    true: Floats
    predicted: Floats
    tabulated: Floats
    """Its predictions for the rows of the paper's table of results."""
    seconds: float

    @property
    def errors(self) -> Floats:
        return np.abs(self.predicted - self.true)

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))


@dataclass(frozen=True)
class Study:
    grid: pd.DataFrame
    network: recipe.Network
    by_recipe: Trial
    on_series: Trial
    on_true_range: Trial

    @property
    def trials(self) -> tuple[Trial, ...]:
        return self.by_recipe, self.on_series, self.on_true_range

    def facts(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        tabulated = published.LABELS + published.PREDICTIONS
        excess = self.grid[SERIES] / self.grid[TRUE_RANGE]
        return {
            "rows": len(self.grid),
            "test_rows": len(self.by_recipe.true),
            "epochs": len(self.network.test_rmse),
            "labels_printed": len(tabulated),
            "labels_reproduced": sum(map(reproduces, tabulated)),
            "labels_impossible": int((self.grid[SERIES] > farthest_possible(self.grid)).sum()),
            "series_over_true_range": excess.agg(["min", "median", "max"]).to_dict(),
            "paper_rmse": published.RMSE,
            "models": [
                {
                    "model": trial.model,
                    "labels": trial.labels,
                    "rmse": trial.rmse,
                    "worst": float(trial.errors.max()),
                    "seconds": trial.seconds,
                }
                for trial in self.trials
            ],
        }


def run_study(grid: pd.DataFrame, epochs: int, seed: int, stage: Stage) -> Study:
    """No model trains for more than `epochs`, and none sees the test rows."""
    training, test = split(grid, seed)
    tabulated = recompute(published.PREDICTIONS)

    def trial(model: str, labels: str, predict: Callable[..., Any], began: float) -> Trial:
        seconds = time.perf_counter() - began
        on_test, on_table = (np.asarray(predict(rows)).ravel() for rows in (test, tabulated))
        return Trial(model, labels, test[labels].to_numpy(), on_test, on_table, seconds)

    def by_learn(labels: str) -> Trial:
        most, began = min(epochs, _DEFAULT_EPOCHS), time.perf_counter()
        with stage(f"Learning the {labels.replace('_', ' ')}") as report:
            model = learn(
                training, published.INPUTS, [labels], seed=seed, epochs=most, progress=report
            )
        name = "tb.learn" if most == _DEFAULT_EPOCHS else f"tb.learn, epochs={most}"
        # One of the paper's own examples lies off its grid.
        return trial(name, labels, partial(model.predict, extrapolate=True), began)

    began = time.perf_counter()
    with stage("Training the paper's network") as report:
        network = recipe.train(training, test, epochs, seed, report)
    by_recipe = trial("the paper's recipe", SERIES, network.predict, began)
    return Study(grid, network, by_recipe, by_learn(SERIES), by_learn(TRUE_RANGE))
