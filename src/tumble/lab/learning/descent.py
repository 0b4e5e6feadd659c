"""Levenberg–Marquardt steps, with a weight decay that the data set."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky
from scipy.linalg.lapack import dtrtri

from tumble._checks import Floats
from tumble.lab.learning.derivatives import Errors
from tumble.lab.learning.network import Layout

_FIRST_DAMPING = 10.0
_LEAST_DAMPING, _MOST_DAMPING = 1e-12, 1e12
# The evidence rule takes the network for linear in its weights, and alone lets it follow noise.
_EXTRA_DECAY = 3


class Start(NamedTuple):
    sharpness: float
    """Of the first layer's units."""
    free_epochs: int
    """Before the decay sets in."""


SMOOTH = Start(sharpness=1, free_epochs=0)
BOLDER = (Start(sharpness=1, free_epochs=10), Start(sharpness=5, free_epochs=15))
"""For bends between few rows, and for fine detail. A smooth start may take either for noise."""


class Descent:
    """Lowers Σ error² + Σ decay·weight²."""

    def __init__(self, layout: Layout, seed: int, start: Start) -> None:
        self.weights = layout.first_weights(np.random.default_rng(seed), start.sharpness)
        self._free_epochs = start.free_epochs
        self._families = layout.families()
        self._decay = np.zeros(layout.size)
        self._damping = _FIRST_DAMPING

    def step(self, errors: Errors) -> bool:
        """One epoch. Returns False, and stays, if no step goes downhill."""
        curvature, gradient = errors.normal_equations(self.weights)
        gradient += self._decay * self.weights
        cost = self._cost(errors(self.weights), self.weights)
        damping, growth = self._damping, 2
        while damping < _MOST_DAMPING:
            try:
                factor = cholesky(curvature + np.diag(self._decay + damping), check_finite=False)
            except LinAlgError:  # so little damping is lost in the rounding
                pass
            else:
                weights = self._along_the_valley(errors, factor, gradient)
                left = errors(weights)
                if self._cost(left, weights) < cost:
                    self.weights = weights
                    self._free_epochs -= 1
                    if self._free_epochs < 0:
                        self._reconsider_decay(left, factor, damping)
                    self._damping = max(damping / 3, _LEAST_DAMPING)
                    return True
            damping, growth = damping * growth, growth * 2
        return False

    def _cost(self, errors: Floats, weights: Floats) -> float:
        return float(errors @ errors + self._decay @ weights**2)

    def _along_the_valley(self, errors: Errors, factor: Floats, gradient: Floats) -> Floats:
        """The valleys of the cost are curved, and a step that curves too goes much further.

        This is geodesic acceleration.
        """
        velocity = -cho_solve((factor, False), gradient, check_finite=False)
        bend = errors.bend(self.weights, velocity)
        acceleration = -cho_solve((factor, False), bend, check_finite=False)
        return self.weights + velocity + acceleration / 2

    def _reconsider_decay(self, errors: Floats, factor: Floats, damping: float) -> None:
        """MacKay's evidence rule: decay is the variance of the noise over that of the weights.

        It vanishes on exact data, and on noisy data keeps the network as simple as they allow.
        """
        inverse, _ = dtrtri(factor)
        # From 0 for a weight that the decay holds in place, to 1 for one that the data determine.
        determined = np.maximum(1 - (self._decay + damping) * (inverse**2).sum(axis=1), 0)
        noise = errors @ errors / max(len(errors) - determined.sum(), 1)
        # The small terms keep a silenced family's ratio finite, so that it can come back.
        count = np.bincount(self._families, determined) + 0.1
        size = np.bincount(self._families, self.weights**2) + 0.001
        self._decay = (_EXTRA_DECAY * noise * count / size)[self._families]
