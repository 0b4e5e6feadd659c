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
    """Rows are the directions in which the model does not change."""

    def is_blind_to(self, gradient: Floats) -> bool:
        own = gradient[self.free]
        return bool(np.linalg.norm(self.blind @ own) > _INVOLVED * np.linalg.norm(own))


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
    path_error: Floats | None = None
    """About how wrong such a model's path is, or any other error that is not noise."""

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
        left, singular, right = np.linalg.svd(self.jacobian[:, free], full_matrices=False)
        seen = singular > 1e-14 * singular[0]
        if self.jacobian_error is not None:
            # What a stronger direction can make up for does not blur a weaker one.
            error = self.jacobian_error[:, free] @ right.T
            blur = np.linalg.norm(error - left @ np.triu(left.T @ error, 1), axis=0)
            seen &= singular > np.maximum(3 * blur, self.data.resolution)
        return Inverse(free, right[seen].T / singular[seen] @ left[:, seen].T, right[~seen])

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
        if self.path_error is not None:
            half += abs(float(influence @ self.path_error))
        for column, (name, scale) in enumerate(self.scales.items()):
            if column not in inverse.free:
                slope = (gradient[column] - influence @ self.jacobian[:, column]) / scale
                offset -= slope * self[name]
                half += abs(slope) * self.camera.limits[name]
        return float(offset), float(half)


def hull(*intervals: Interval) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)
