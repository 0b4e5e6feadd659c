"""`learn` at its defaults, beside scikit-learn's network and gradient boosting."""

import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import (  # type: ignore[import-untyped]
    compose,
    ensemble,
    exceptions,
    neural_network,
    pipeline,
    preprocessing,
)

from benchmarks.report import figure, print_table
from tumble.air.drag import QuadraticDrag
from tumble.flight.throw import throw
from tumble.lab.learning.learn import learn
from tumble.lab.learning.score import Accuracy
from tumble.lab.paper.grid import SERIES, TRUE_RANGE, build_grid
from tumble.lab.paper.published import INPUTS

_SEEDS = range(3)
_WINDY = {
    "speed": (5, 40),
    "angle_deg": (5, 85),
    "height": (0, 3),
    "c": (0.001, 0.1),
    "wind": (-10, 10),
}


def windy_throws(count: int = 20_000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    rows = {name: random.uniform(*ends, count) for name, ends in _WINDY.items()}
    drag, wind = QuadraticDrag(rows["c"]), (rows["wind"], 0)
    flight = throw(rows["speed"], rows["angle_deg"], height=rows["height"], drag=drag, wind=wind)
    return pd.DataFrame({**rows, "range": flight.range})


def _peers() -> dict[str, Any]:
    """Each with the usual care: z-scores for the network, and more trees than the default."""
    network = neural_network.MLPRegressor(
        hidden_layer_sizes=(64, 64), tol=1e-7, early_stopping=True, random_state=0
    )
    return {
        "scikit-learn MLP": compose.TransformedTargetRegressor(
            pipeline.make_pipeline(preprocessing.StandardScaler(), network),
            transformer=preprocessing.StandardScaler(),
        ),
        "scikit-learn gradient boosting": ensemble.HistGradientBoostingRegressor(
            max_iter=1000, random_state=0
        ),
    }


def _rows(title: str, table: pd.DataFrame, inputs: list[str], output: str) -> Iterator[list[str]]:
    def row(name: str, accuracy: Accuracy, seconds: str) -> list[str]:
        share = 100 * accuracy.rmse / table[output].std()
        return [
            title,
            name,
            f"{accuracy.rmse:.2g}",
            f"{share:.2g} %",
            f"{accuracy.worst:.2g}",
            seconds,
        ]

    models, seconds = [], []
    for seed in _SEEDS:
        start = time.perf_counter()
        models.append(learn(table, inputs, [output], seed=seed))
        seconds.append(time.perf_counter() - start)
    worst = max(models, key=lambda model: model.score.rmse)
    yield row("**tumble**", worst.score[output], figure(max(seconds)))

    seen, unseen = table[~worst.held_out], table[worst.held_out]
    for name, peer in _peers().items():
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
            peer.fit(seen[inputs], seen[output])
        took = time.perf_counter() - start
        accuracy = Accuracy.of(peer.predict(unseen[inputs]), unseen[output].to_numpy())
        yield row(name, accuracy, figure(took))
    yield row("linear", worst.score.linear, "")


def rows() -> Iterator[list[str]]:
    grid = build_grid()
    yield from _rows("the paper's labels", grid, INPUTS, SERIES)
    yield from _rows("their true ranges", grid, INPUTS, TRUE_RANGE)
    yield from _rows("windy throws", windy_throws(), list(_WINDY), "range")


def report() -> None:
    note = (
        "The paper's grid has 140,800 rows and 4 inputs. The 20,000 windy throws have quadratic "
        "drag, 5 inputs, and winds from −10 to 10 m/s. tumble runs at its defaults; its rows give "
        f"the largest RMSE and the longest time of {len(_SEEDS)} seeds. All are scored on the same "
        "held-out fifth. The MLP has two layers of 64 units, z-scores, and up to 200 epochs; "
        "boosting has up to 1,000 trees."
    )
    header = ["table", "model", "RMSE (m)", "of the standard deviation", "worst (m)", "seconds"]
    print_table("Learning", note, header, rows())


if __name__ == "__main__":
    report()
