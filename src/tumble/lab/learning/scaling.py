"""Bringing columns to numbers of size one, with one formula for every kind of column."""

from typing import NamedTuple, Self

import numpy as np

from tumble._checks import Floats

_FAR = 1e8  # this far from its knee, asinh is a line or a logarithm to the last bit
_HEAVY_TAIL = 20  # the largest size over the median size


class Scaling(NamedTuple):
    """Each column becomes (asinh(x / knee) − centre) / spread.

    asinh is a line below its knee and a logarithm above it, and takes zero and either sign.
    """

    knee: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def linear(cls, values: Floats) -> Self:
        """Plain z-scores of an (n, columns) array."""
        return cls._standard(values, [_linear_knee(column) for column in values.T])

    @classmethod
    def logarithmic(cls, values: Floats) -> Self:
        """Logarithms of the columns of one sign, and of the far ends of heavy-tailed ones."""
        return cls._standard(values, [_logarithmic_knee(column) for column in values.T])

    @classmethod
    def _standard(cls, values: Floats, knees: list[float]) -> Self:
        bent = np.arcsinh(values / knees)
        spread = np.where(np.ptp(bent, axis=0) > 0, bent.std(axis=0), 1 / _FAR)
        return cls(np.array(knees), bent.mean(axis=0), spread)

    def apply(self, values: Floats) -> Floats:
        return (np.arcsinh(values / self.knee) - self.centre) / self.spread

    def undo(self, scaled: Floats) -> Floats:
        return np.sinh(scaled * self.spread + self.centre) * self.knee


def _linear_knee(column: Floats) -> float:
    return _FAR * float(np.abs(column).max() or 1)


def _logarithmic_knee(column: Floats) -> float:
    sizes = np.abs(column[column != 0])
    if column.min() > 0 or column.max() < 0:
        return float(max(sizes.min(), 1e-100 * sizes.max())) / _FAR  # or x / knee may overflow
    if sizes.size and sizes.max() > _HEAVY_TAIL * np.median(sizes):
        return float(np.median(sizes))
    return _linear_knee(column)
