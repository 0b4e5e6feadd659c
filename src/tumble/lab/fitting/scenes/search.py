"""Finding the values of a simulation, of which nothing is known but a guess.

A simulation is smooth only down to its tolerance, and its parameters come in any units. So each
finite difference is sized by how far it moves the path, and is checked against a second one.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tumble._checks import Floats
from tumble.lab.fitting.estimation.camera import EXACT, Camera
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.solution import Interval, Solution
from tumble.lab.fitting.estimation.solve import Model, Parameter, Problem, filmed, path_of, solve
from tumble.lab.fitting.estimation.windows import Values, grow_window
from tumble.lab.fitting.scenes.simulation import Simulation

_REACH = 0.005  # how far a finite difference moves the path, as a share of the extent
_LONGEST_STEP = 0.1  # of a parameter's size
_EARLY_PRIOR = 0.005  # of the extent: the misfit that a short window charges for a doubling
_LATE_PRIOR = 0.1  # of the noise: just enough to keep what has no effect near its guess
_ROUGHER = 10  # times the tolerance, until the last refinement
_LEAPS = 1 / 4, 1 / 2, 2, 4  # factors by which to leave a guess that leads nowhere


class Search:
    def __init__(self, simulation: Simulation, guess: Values) -> None:
        self._simulation, self._guess = simulation, guess
        self._rough = simulation.coarser(_ROUGHER)
        self.bounds = {
            name: simulation.bounds.get(name) or self._natural_bounds(name) for name in guess
        }
        self._bounds = np.array(list(self.bounds.values()))
        self._steps = 1e-3 * self._sizes(guess)

    def run(self, data: Observations, camera: Camera) -> Solution:
        """If the scene does not fit, other windows and starts are tried before that is believed."""
        rough, attempts = self._rough, []

        def refine(window: Observations, values: Values) -> Values:
            """The prior holds what a short window cannot see yet."""
            prior = max(window.jitter, _EARLY_PRIOR * window.extent)
            free = self._parameters(window, rough, values, prior)
            return solve(window, rough, values, free, camera, 1e-2).values

        def starts() -> Iterator[Values]:
            yield grow_window(data, rough, self._guess, refine)
            yield grow_window(data, rough, self._guess, refine, astray=0.02, growth=1.15)
            yield grow_window(data, rough, self._best_leap(data), refine)

        for values in starts():
            free = self._parameters(data, rough, values, _LATE_PRIOR * data.jitter)
            attempts.append((solve(data, rough, values, free, camera, 1e-4), free))
            if not data.is_missed_by(attempts[-1][0].rms):
                break
        best, free = min(attempts, key=lambda attempt: attempt[0].rms)
        if data.is_missed_by(best.rms):
            return best
        # A camera that the data do not speak against is taken at its word.
        level = solve(data, rough, best.values, free, EXACT, 1e-4) if camera.limits else best
        start, seen_by = (best, camera) if best.clearly_beats(level) else (level, EXACT)
        found = solve(data, self._simulation, start.values, free, seen_by, 1e-4)
        return self._assessed(data, found.values, camera)

    def _best_leap(self, data: Observations) -> Values:
        """A block that sticks, or a ball that misses, gives no slope to follow."""
        leaps = [
            {**self._guess, name: factor * value}
            for name, value in self._guess.items()
            for factor in _LEAPS
        ]
        each = {name: np.array([leap[name] for leap in leaps]) for name in self._guess}
        misses = data.pick(filmed(self._rough, data.time, each, data.centre)) - data.values
        distances = np.linalg.norm(misses, axis=1)
        return self._guess if np.isnan(distances).all() else leaps[np.nanargmin(distances)]

    def _assessed(self, data: Observations, values: Values, camera: Camera) -> Solution:
        """In chaos one direction swamps every parameter's slope, so the rest are probed apart."""
        sizes = self._sizes(values)
        free = {name: Parameter(size) for name, size in zip(self._guess, sizes, strict=True)}
        problem, nudges = (
            Problem(data, self._simulation, values, free, camera),
            np.diag(self._steps),
        )
        room = np.abs(self._bounds - np.array([[values[name]] for name in free])).min(axis=1)
        inner = np.flatnonzero(room > 2 * self._steps)
        _, singular, right = np.linalg.svd(
            problem.at_start(nudges / sizes).jacobian[:, inner], full_matrices=False
        )
        wanted = _REACH * data.extent * math.sqrt(len(data.values)) / 3
        lengths = wanted / np.maximum(singular, wanted / _LONGEST_STEP)
        nudges[np.ix_(inner, inner)] = lengths[:, None] * right * sizes[inner]
        nudges = self._adapted(data, self._simulation, values, nudges) / sizes
        coarse, fine = problem.at_start(nudges), problem.at_start(nudges / 2)
        rough = data.pick(path_of(self._rough, data.time, values, data.centre))
        # Errors grow with the tolerance, so this is some three times the error that is left.
        path_error = 3 * (rough - data.values + coarse.residuals) / _ROUGHER
        return replace(
            coarse, jacobian_error=coarse.jacobian - fine.jacobian, path_error=path_error
        )

    def _parameters(
        self, data: Observations, model: Model, values: Values, prior: float
    ) -> dict[str, Parameter]:
        self._steps = np.diag(self._adapted(data, model, values, np.diag(self._steps)))
        sizes = self._sizes(values)
        scales = np.minimum(self._steps / _REACH, sizes)
        each = map(Parameter, scales, self._steps / scales, map(tuple, self._bounds), prior / sizes)
        return dict(zip(self._guess, each, strict=True))

    def _adapted(self, data: Observations, model: Model, values: Values, nudges: Floats) -> Floats:
        """Each row of changes, lengthened or shortened until it moves the path by `_REACH`."""
        here, sizes = np.array([values[name] for name in self._guess]), self._sizes(values)
        nudges, rows = nudges.copy(), np.arange(len(nudges))
        for _ in range(4):
            ahead = here + nudges[rows]
            is_within = ((ahead >= self._bounds[:, 0]) & (ahead <= self._bounds[:, 1])).all(axis=1)
            points = np.vstack([here, np.where(is_within[:, None], ahead, here - nudges[rows])])
            each = dict(zip(self._guess, points.T, strict=True))
            paths = data.pick(filmed(model, data.time, each, data.centre))
            moved = np.abs(paths[1:] - paths[0]).max(axis=1) / (_REACH * data.extent)
            factors = 1 / np.clip(np.nan_to_num(moved, nan=10), 1 / 30, 30)
            factors = np.minimum(factors, _LONGEST_STEP / np.abs(nudges[rows] / sizes).max(axis=1))
            nudges[rows] *= factors[:, None]
            if not len(rows := rows[(factors < 0.2) | (factors > 5)]):
                break
        return nudges

    def _sizes(self, values: Values) -> Floats:
        """A guess shows the size of a magnitude. One of a place or an angle may be near zero."""
        guess, now = np.array([(first, values[name]) for name, first in self._guess.items()]).T
        (low, high), size = self._bounds.T, np.maximum(np.abs(guess), np.abs(now))
        return np.minimum(np.where((low >= 0) & (guess > 0), size, np.maximum(size, 1)), high - low)

    def _natural_bounds(self, name: str) -> Interval:
        """Most limits are a sign, as of a mass, or a whole, as of a restitution."""
        guess = self._guess[name]

        def builds(value: float) -> bool:
            return self._simulation.can_build({**self._guess, name: value})

        low = 0 if guess >= 0 and not builds(-guess or -1e-6) else -math.inf
        return low, 1 if 0 <= guess <= 1 and builds(1) and not builds(1 + 1e-6) else math.inf
