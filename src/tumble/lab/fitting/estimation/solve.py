"""Least squares, for any model of where the tracked objects are."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from tumble._checks import Floats
from tumble.lab.fitting.estimation.camera import EXACT, ROLL, ZOOM, Camera, lens
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.solution import Interval, Solution

Points = NDArray[np.complex128]
"""As x + iy."""
Model = Callable[[Floats, Mapping[str, Floats]], Points]
"""From times, and a column of variations of each parameter, to (variations, tracks, times).

It gives NaN for values that cannot be, which makes the optimiser take a shorter step.
"""

_MOST_EVALUATIONS = 60
FARTHEST = 1e30  # metres: the optimiser takes high powers, which must not overflow


class Parameter(NamedTuple):
    scale: float
    """A change that alters the path about as much as the path is large."""
    step: float = 1e-5
    """Of a finite difference, in that scale."""
    bounds: Interval = (-math.inf, math.inf)
    stiffness: float = 0.0
    """A prior: the misfit in metres that is charged for each unit away from the start."""


def solve(
    data: Observations,
    model: Model,
    start: Mapping[str, float],
    free: Mapping[str, Parameter],
    camera: Camera = EXACT,
    precision: float = 1e-7,
) -> Solution:
    """Refine the `free` ones of the values `start`, and the camera, until the squares settle."""
    problem = Problem(data, model, start, free, camera)
    found = least_squares(
        problem.misfit,
        problem.origin,
        problem.slopes,
        problem.bounds,
        gtol=1e-14,
        ftol=precision,
        xtol=precision / 10,
        max_nfev=_MOST_EVALUATIONS,
    )
    return problem.solution(found.x, found.fun, np.asarray(found.jac))


class Problem:
    """In the optimiser's units: lengths over the extent, and parameters over their scales."""

    def __init__(
        self,
        data: Observations,
        model: Model,
        start: Mapping[str, float],
        free: Mapping[str, Parameter],
        camera: Camera,
    ) -> None:
        self._data, self._model, self._camera, self._own = data, model, camera, len(free)
        self._start = {**start} | {
            name: start.get(name, 0.0) if name in camera.limits else 0.0 for name in (ROLL, ZOOM)
        }
        # The prior keeps an error of the camera at zero where the data cannot see it.
        self._free = {**free} | {
            name: Parameter(1.0, bounds=(-limit, limit), stiffness=data.jitter / 2 / limit)
            for name, limit in camera.limits.items()
        }
        scales, steps, bounds, stiffness = map(np.array, zip(*self._free.values(), strict=True))
        self._scales, self._steps = scales, steps[: self._own]
        self._first = np.clip([self._start[name] for name in self._free], *bounds.T)
        self._rest = np.where(np.arange(len(scales)) < self._own, self._first, 0)
        self._stiffness = stiffness / data.extent
        # SciPy's first step is about as long as the start is far from zero.
        self.origin = np.full(len(scales), len(scales) ** -0.5)
        self.bounds = tuple(self.origin + (bounds.T - self._first) / scales)
        self._latest: tuple[bytes, Points] = b"", np.empty(0, complex)

    def at_start(self, nudges: Floats | None = None) -> Solution:
        slopes = self.slopes(self.origin, nudges)
        return self.solution(self.origin, self.misfit(self.origin), slopes)

    def solution(self, point: Floats, misfit: Floats, slopes: Floats) -> Solution:
        size, extent = len(self._data.values), self._data.extent
        return Solution(
            self._data,
            self._start | dict(zip(self._free, self._natural(point).tolist(), strict=True)),
            {name: parameter.scale for name, parameter in self._free.items()},
            self._camera,
            residuals=-misfit[:size] * extent,
            jacobian=slopes[:size] * extent,
        )

    def misfit(self, point: Floats) -> Floats:
        miss = (self._data.pick(self._path(point)) - self._data.values) / self._data.extent
        return np.append(miss, self._stiffness * (self._natural(point) - self._rest))

    def slopes(self, point: Floats, nudges: Floats | None = None) -> Floats:
        """`nudges` has a row for each finite difference. By default each moves one parameter."""
        nudges = np.diag(self._steps) if nudges is None else nudges
        path, shifts = self._path(point), nudges @ np.eye(self._own, len(point))
        changes = self._paths(point + np.vstack([shifts, -shifts])) - path
        ahead, behind = np.split(self._data.pick(changes), 2)
        # At the edge of what is possible, the difference is one-sided.
        ahead = np.where(np.isnan(ahead), -behind, ahead)
        behind = np.where(np.isnan(behind), -ahead, behind)
        rows = [np.linalg.solve(2 * nudges, np.nan_to_num(ahead - behind))]
        for name in list(self._free)[self._own :]:
            rows.append(self._data.pick((1j if name == ROLL else 1) * (path - self._data.centre)))
        priors = np.diag(self._stiffness * self._scales)
        return np.vstack([np.vstack(rows).T / self._data.extent, priors])

    def _natural(self, points: Floats) -> Floats:
        return self._first + (points - self.origin) * self._scales

    def _path(self, point: Floats) -> Points:
        if self._latest[0] != point.tobytes():
            self._latest = point.tobytes(), self._paths(point[None])[0]
        return self._latest[1]

    def _paths(self, points: Floats) -> Points:
        each = {name: np.full(len(points), value) for name, value in self._start.items()}
        each |= zip(self._free, self._natural(points).T, strict=True)
        paths = filmed(self._model, self._data.time, each, self._data.centre)
        return np.where(np.abs(paths) < FARTHEST, paths, complex(math.nan, math.nan))


def filmed(model: Model, time: Floats, each: Mapping[str, Floats], centre: complex) -> Points:
    """The model's paths as the camera sees them."""
    own = {name: column[:, None] for name, column in each.items() if name not in (ROLL, ZOOM)}
    paths = model(time, own)
    with np.errstate(invalid="ignore", over="ignore"):
        return centre + np.reshape(lens(each), (-1, 1, 1)) * (paths - centre)


def path_of(model: Model, time: Floats, values: Mapping[str, float], centre: complex) -> Points:
    """(tracks, times), for one set of values."""
    return filmed(model, time, {name: np.array([one]) for name, one in values.items()}, centre)[0]
