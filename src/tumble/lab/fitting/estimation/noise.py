"""Intervals that allow for residuals which are correlated from one sample to the next.

The noise is taken as AR(1). A short track pins its correlation down poorly, so an interval is
averaged over every correlation, each weighted by its restricted likelihood (REML).
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax, stdtr, stdtrit

from tumble._checks import Floats

CONFIDENCE = 0.95

_STEPS = np.linspace(-1.5, 3.5, 101)
_CORRELATIONS = np.tanh(_STEPS)
_LOG_PRIOR = np.log1p(-(_CORRELATIONS**2))  # uniform in the correlation


class Noise:
    """What a fit's residuals say about the error of its least-squares parameters."""

    def __init__(
        self, jacobian: Floats, residuals: Floats, lengths: Sequence[int], resolution: float
    ) -> None:
        """The rows are series of these `lengths`. Noise below `resolution` is only rounding."""
        self._edges, self._longest = np.cumsum(lengths)[:-1], max(lengths)
        self._freedom = len(residuals) - jacobian.shape[1]
        # A video's x is often cleaner or rougher than its y.
        sizes = [np.sqrt(np.mean(np.diff(one) ** 2)) for one in np.split(residuals, self._edges)]
        self._size = np.repeat(sizes, lengths) + resolution
        basis = np.linalg.qr(jacobian / self._size[:, None]).Q
        columns = np.column_stack([basis, residuals / self._size])
        gram = np.sum([_whitened_gram(one) for one in np.split(columns, self._edges)], axis=0)
        gram[:, -1, -1] += self._freedom * (resolution / self._size.max()) ** 2
        pivots = np.diagonal(np.linalg.cholesky(gram), axis1=1, axis2=2)
        self._weights = softmax(
            _LOG_PRIOR
            + len(lengths) / 2 * np.log1p(-(_CORRELATIONS**2))
            - np.log(pivots[:, :-1]).sum(axis=1)
            - self._freedom * np.log(pivots[:, -1])
        )
        self._variances = pivots[:, -1] ** 2 / self._freedom / (1 - _CORRELATIONS**2)

    @property
    def correlation(self) -> float:
        """Between neighbouring residuals."""
        return float(self._weights @ _CORRELATIONS)

    def half_width(self, influence: Floats) -> float:
        """Of the interval on sum(influence · noise)."""
        count, series = self._longest, np.split(influence * self._size, self._edges)
        power = np.sum([np.abs(np.fft.rfft(one, 2 * count)) ** 2 for one in series], axis=0)
        by_lag = np.fft.irfft(power)[:count]
        by_lag[1:] *= 2
        likely = self._weights > 1e-6
        weights = self._weights[likely] / self._weights[likely].sum()
        decay = np.vander(_CORRELATIONS[likely], count, increasing=True)
        errors = np.sqrt(self._variances[likely] * (decay @ by_lag))
        largest = float(errors.max())
        if largest == 0:
            return 0.0
        level = (1 + CONFIDENCE) / 2
        relative = errors / largest
        return largest * brentq(
            lambda width: weights @ stdtr(self._freedom, width / relative) - level,
            0,
            2 * float(stdtrit(self._freedom, level)),
            xtol=1e-9,
        )


def _whitened_gram(columns: Floats) -> Floats:
    """Aᵀ·Q·A for each correlation, where Q, the precision of AR(1) noise, is tridiagonal."""
    shifted, inner = columns[1:].T @ columns[:-1], columns[1:-1]
    rho = _CORRELATIONS[:, None, None]
    return columns.T @ columns - rho * (shifted + shifted.T) + rho**2 * (inner.T @ inner)
