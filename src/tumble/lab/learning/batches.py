"""Choosing the rows to train on, where there are more than an epoch can afford."""

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats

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
