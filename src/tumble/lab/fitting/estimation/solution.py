"""The closest parameters of a model, and how sure they are."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.estimation.noise import Noise
from tumble.lab.fitting.estimation.observations import Observations

Interval = tuple[float, float]
Quantity = Callable[[Mapping[str, float]], float]
"""A function of the parameters."""

_CLEAR_ODDS = 20
_HALF_WIDTH_IN_ERRORS = 1.96
_NUDGE = 1e-6  # of a parameter's scale
_INVOLVED = 0.03  # the least share of a parameter in a direction that is more than rounding


class Inverse(NamedTuple):
    """Of the Jacobian's columns `free`."""

    free: list[int]
    influence: Floats
    """How far each observation moves each parameter."""
    blind: Floats
    """Rows are the directions in which the model does not change, for columns of length 1."""
    lengths: Floats

    def is_blind_to(self, gradient: Floats) -> bool:
        direction = gradient[self.free] / self.lengths
        return bool(np.linalg.norm(self.blind @ direction) > _INVOLVED * np.linalg.norm(direction))


@dataclass(frozen=True, eq=False)
class Solution:
    data: Observations
    values: Mapping[str, float]
    scales: Mapping[str, float]
    """The natural size of each parameter that was free. The camera's come last."""
    camera: Camera
    residuals: Floats
    """Measured minus model."""
    jacobian: Floats
    """(observations, parameters), for parameters in units of their scales."""
    jacobian_error: Floats | None = None
    """About how wrong it is, for a model that is not smooth to rounding."""

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    @property
    def rms(self) -> float:
        return self.data.rms(self.residuals)

    @cached_property
    def noise(self) -> Noise:
        return Noise(self.jacobian, self.residuals, self.data.lengths, self.data.resolution)

    def interval(self, quantity: str | Quantity) -> Interval:
        """At 95 %, for any camera within its limits. It always holds the fitted value.

        Each of the camera's errors is either measured from the data, or taken at its worst:
        whichever gives the narrower interval.
        """
        value, gradient = self._linearised(quantity)
        options = [self._offset_and_half_width(gradient, one) for one in self._inverses]
        offset, half = min(options, key=lambda option: option[1])
        return min(value, value + offset - half), max(value, value + offset + half)

    def clearly_beats(self, other: "Solution") -> bool:
        """Whether the likelihoods differ by clear odds, given how noisy their difference is."""
        gain = np.sum(other.residuals**2) - np.sum(self.residuals**2)
        if gain <= 0:
            return False
        difference = other.residuals - self.residuals
        direction = difference / np.linalg.norm(difference)
        error = self.noise.half_width(direction) / _HALF_WIDTH_IN_ERRORS
        return bool(gain > 2 * np.log(_CLEAR_ODDS) * error**2)

    @property
    def inverse(self) -> Inverse:
        """With the camera held still."""
        return self._inverses[0]

    @cached_property
    def _inverses(self) -> list[Inverse]:
        """For each set of the camera's parameters that could be measured, from the empty one."""
        own = len(self.scales) - len(self.camera.limits)
        return [
            self._invert([*range(own), *measured])
            for count in range(len(self.camera.limits) + 1)
            for measured in combinations(range(own, len(self.scales)), count)
        ]

    def _invert(self, free: list[int]) -> Inverse:
        lengths = np.linalg.norm(self.jacobian[:, free], axis=0)
        lengths = np.maximum(lengths, 1e-14 * self.data.extent)
        left, singular, right = np.linalg.svd(self.jacobian[:, free] / lengths, full_matrices=False)
        seen = singular > 1e-14
        if self.jacobian_error is not None:
            blur = np.linalg.norm(self.jacobian_error[:, free] / lengths @ right.T, axis=0)
            seen &= singular > np.maximum(3 * blur, 1e-6)
        influence = right[seen].T / singular[seen] @ left[:, seen].T / lengths[:, None]
        return Inverse(free, influence, right[~seen], lengths)

    def _linearised(self, quantity: str | Quantity) -> tuple[float, Floats]:
        if isinstance(quantity, str):
            gradient = [scale * (name == quantity) for name, scale in self.scales.items()]
            return self[quantity], np.array(gradient)
        ahead, behind = (
            np.array(
                [
                    quantity({**self.values, name: self[name] + nudge * scale})
                    for name, scale in self.scales.items()
                ]
            )
            for nudge in (_NUDGE, -_NUDGE)
        )
        return quantity(self.values), (ahead - behind) / (2 * _NUDGE)

    def _offset_and_half_width(self, gradient: Floats, inverse: Inverse) -> tuple[float, float]:
        if inverse.is_blind_to(gradient):
            return 0.0, math.inf
        influence = gradient[inverse.free] @ inverse.influence
        # A limit or a prior may have held the fit short of the least squares.
        offset, half = influence @ self.residuals, self.noise.half_width(influence)
        for column, (name, scale) in enumerate(self.scales.items()):
            if column not in inverse.free:
                slope = (gradient[column] - influence @ self.jacobian[:, column]) / scale
                offset -= slope * self[name]
                half += abs(slope) * self.camera.limits[name]
        return float(offset), float(half)


def hull(*intervals: Interval) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)
