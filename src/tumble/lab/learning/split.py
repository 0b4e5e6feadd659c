"""Which rows train the network, which stop the training, and which score the result."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.errors import InputError

FEWEST_ROWS = 20
_SCORING_SHARE, _STOPPING_SHARE = 0.2, 0.15
_MOST_STOPPING_ROWS = 8192


class Rows(NamedTuple):
    x: Floats
    y: Floats

    def first(self, count: int) -> "Rows":
        return Rows(self.x[:count], self.y[:count])

    def of_output(self, index: int) -> "Rows":
        return Rows(self.x, self.y[:, index])


class Split(NamedTuple):
    training: Rows
    """In random order. Rows that share their inputs are averaged into one, as in `stopping`."""
    stopping: Rows
    held_out: NDArray[np.bool_]
    """Which of the given rows are kept for the score."""
    distinct_held_out: int

    def of_output(self, index: int) -> tuple[Rows, Rows]:
        return self.training.of_output(index), self.stopping.of_output(index)


def split(rows: Rows, seed: int) -> Split:
    """Rows with the same inputs stay together, or a copy would give its twin's answer away."""
    frame = pd.DataFrame(rows.x + 0.0)  # which turns -0 into 0
    group = frame.groupby(list(frame), sort=False).ngroup().to_numpy()
    _, first, repeats = np.unique(group, return_index=True, return_counts=True)
    if len(first) < FEWEST_ROWS:
        raise InputError(
            f"The table's {len(group):,} rows have only {len(first)} different sets of inputs. "
            f"Learning and scoring need at least {FEWEST_ROWS}: try more values."
        )
    means = np.column_stack([np.bincount(group, output) / repeats for output in rows.y.T])
    for_score = round(_SCORING_SHARE * len(first))
    for_stop = min(round(_STOPPING_SHARE * len(first)), _MOST_STOPPING_ROWS)
    order = np.random.default_rng(seed).permutation(len(first))
    scoring, stopping, training = np.split(order, [for_score, for_score + for_stop])
    return Split(
        training=Rows(rows.x[first[training]], means[training]),
        stopping=Rows(rows.x[first[stopping]], means[stopping]),
        held_out=np.isin(group, scoring),
        distinct_held_out=for_score,
    )
