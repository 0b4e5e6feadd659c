"""Intervals that allow for residuals which are correlated from one sample to the next.

The noise is taken as AR(1). A short track pins its correlation down poorly, so an interval is
averaged over every correlation, each weighted by its restricted likelihood (REML).
"""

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

    def __init__(self, jacobian: Floats, residuals: Floats, resolution: float) -> None:
        """Take (axes, n, parameters) and (axes, n). Noise below `resolution` is only rounding."""
        axes, count, parameters = jacobian.shape
        self._freedom = axes * count - parameters
        # A video's x is often cleaner or rougher than its y.
        self._size = np.sqrt(np.mean(np.diff(residuals) ** 2, axis=1, keepdims=True)) + resolution
        scaled = (jacobian / self._size[..., None]).reshape(-1, parameters)
        basis = np.linalg.qr(scaled).Q.reshape(jacobian.shape)
        gram = _whitened_gram(np.dstack([basis, residuals / self._size]))
        gram[:, -1, -1] += self._freedom * (resolution / self._size.max()) ** 2
        pivots = np.diagonal(np.linalg.cholesky(gram), axis1=1, axis2=2)
        self._weights = softmax(
            _LOG_PRIOR
            + axes / 2 * np.log1p(-(_CORRELATIONS**2))
            - np.log(pivots[:, :-1]).sum(axis=1)
            - self._freedom * np.log(pivots[:, -1])
        )
        self._variances = pivots[:, -1] ** 2 / self._freedom / (1 - _CORRELATIONS**2)

    @property
    def correlation(self) -> float:
        """Between neighbouring residuals."""
        return float(self._weights @ _CORRELATIONS)

    def half_width(self, influence: Floats) -> float:
        """Of the interval on sum(influence · noise), where `influence` is (axes, n)."""
        count = influence.shape[1]
        power = np.abs(np.fft.rfft(influence * self._size, 2 * count)) ** 2
        by_lag = np.fft.irfft(power.sum(axis=0))[:count]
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

    def product(left: Floats, right: Floats) -> Floats:
        return np.tensordot(left, right, axes=([0, 1], [0, 1]))

    shifted, inner = product(columns[:, 1:], columns[:, :-1]), columns[:, 1:-1]
    rho = _CORRELATIONS[:, None, None]
    return product(columns, columns) - rho * (shifted + shifted.T) + rho**2 * product(inner, inner)
