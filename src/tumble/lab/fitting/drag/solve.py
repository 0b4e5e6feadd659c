"""Least-squares fits of each drag law to the samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from tumble._checks import Floats
from tumble.lab.fitting.drag.bounces import Arcs
from tumble.lab.fitting.drag.motion import LAWS, Law, Motion
from tumble.lab.fitting.estimation.noise import Noise
from tumble.lab.fitting.estimation.samples import Samples

Interval = tuple[float, float]

_STEP = 1e-5  # of a finite difference, in a parameter's own scale
_RESOLUTION = 1e-8  # of the model's path, as a share of the track's extent
_MOST_EVALUATIONS = 60
_FARTHEST = 1e30  # metres: the optimiser takes high powers, which must not overflow
_STRONGEST_DRAG = 3000  # in its own scale: beyond it, no sample sees the speed change


@dataclass(frozen=True, eq=False)
class Solution:
    """The closest motion of one law, and how sure its parameters are."""

    samples: Samples
    motion: Motion
    scales: Mapping[str, float]
    """The natural size of each parameter that was free."""
    residuals: Floats
    """Measured minus model, (axes, n)."""
    jacobian: Floats
    """(axes, n, parameters), for parameters in units of their scales."""

    def __getitem__(self, name: str) -> float:
        return self.motion.values[name]

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(np.sum(self.residuals**2, axis=0))))

    @cached_property
    def noise(self) -> Noise:
        return Noise(self.jacobian, self.residuals, _RESOLUTION * self.samples.extent)

    def interval(self, name: str) -> Interval:
        half = self.half_width({name: 1.0})
        return self[name] - half, self[name] + half

    def is_unknown(self, name: str) -> bool:
        """Whether a parameter was free, and the data leave it anywhere that it could be."""
        if name not in self.scales:
            return False
        is_bounded = name in ("floor", "restitution")
        reach = self.scales[name] / 2 if is_bounded else max(self.scales[name], abs(self[name]))
        return self.half_width({name: 1.0}) > reach

    def half_width(self, gradient: Mapping[str, float]) -> float:
        """Of the interval on a function of the parameters, from its derivatives."""
        scaled = np.array([gradient.get(name, 0) * scale for name, scale in self.scales.items()])
        return self.noise.half_width((scaled @ self._influence).reshape(self.residuals.shape))

    @cached_property
    def _influence(self) -> Floats:
        """How far each sample moves each parameter."""
        left, singular, right = np.linalg.svd(
            self.jacobian.reshape(-1, len(self.scales)), full_matrices=False
        )
        # pinv would call a parameter that the data cannot see exact, instead of unknown.
        return right.T / np.maximum(singular, 1e-14 * singular[0]) @ left.T


def solve_laws(samples: Samples, arcs: Arcs, gravity: float | None) -> dict[Law, Solution]:
    """Fit every law. A `gravity` of None is fitted too."""
    return {law: _solve(samples, arcs, law, gravity) for law in LAWS}


def _solve(samples: Samples, arcs: Arcs, law: Law, gravity: float | None) -> Solution:
    motion = _first_guess(samples, arcs, law, gravity)
    scales = _scales(samples, motion, fit_gravity=gravity is None)
    # A late bounce that is out of step is a false minimum, so the bounces come in a few at a time.
    taken = 1
    while taken < len(arcs.bounces):
        closer = _refine(samples[: arcs.bounces[taken]], motion, scales).motion
        if np.all(np.abs(closer.positions(samples.time)) < _FARTHEST):
            motion = closer
        taken *= 2
    return _refine(samples, motion, scales)


def _first_guess(samples: Samples, arcs: Arcs, law: Law, gravity: float | None) -> Motion:
    first_arc = samples[: arcs.bounces[0] + 1] if arcs.bounces else samples
    values = {"x": 0.0, "vx": 0.0, "gravity": arcs.gravity if gravity is None else gravity}
    unbent = first_arc.height + values["gravity"] * first_arc.time**2 / 2
    values["vy"], values["y"] = np.polyfit(first_arc.time, unbent, 1)
    if len(samples.values) == 2:
        values["vx"], values["x"] = np.polyfit(first_arc.time, first_arc.values[0], 1)
    if law != "vacuum":
        values["rate"] = 0.0
    if arcs.bounces:
        values["y"] = max(values["y"], arcs.floor + 0.01 * samples.extent)
        values |= {"floor": arcs.floor, "restitution": arcs.restitution}
    return Motion(law, values)


def _scales(samples: Samples, motion: Motion, fit_gravity: bool) -> dict[str, float]:
    length, time = samples.extent, samples.duration
    scales = {"y": length, "vy": length / time}
    if len(samples.values) == 2:
        scales |= {"x": length, "vx": length / time}
    if motion.law != "vacuum":
        scales["rate"] = 1 / (time if motion.law == "linear" else length)
    if "floor" in motion.values:
        scales |= {"floor": length, "restitution": 1.0}
    if fit_gravity:
        scales["gravity"] = length / time**2
    return scales


def _refine(samples: Samples, start: Motion, scales: Mapping[str, float]) -> Solution:
    names, units = list(scales), np.array(list(scales.values()))
    origin = np.array([start.values[name] for name in names])
    nudges = _STEP * np.vstack([np.zeros(len(names)), np.eye(len(names)), -np.eye(len(names))])
    latest: dict[bytes, Floats] = {}

    def paths(shift: Floats) -> Floats:
        """The path at `shift` and at every nudge from it, which costs little more."""
        if shift.tobytes() not in latest:
            each = dict(zip(names, (origin + (shift + nudges) * units).T, strict=True))
            latest.clear()
            latest[shift.tobytes()] = _positions(samples, start, each, scales)
        return latest[shift.tobytes()]

    def misfit(shift: Floats) -> Floats:
        return (paths(shift)[0] - samples.values).ravel() / samples.extent

    def slopes(shift: Floats) -> Floats:
        ahead, behind = np.split(paths(shift)[1:] - paths(shift)[0], 2)
        # At the edge of what can fly, the difference is one-sided.
        ahead = np.where(np.isnan(ahead), -behind, ahead)
        behind = np.where(np.isnan(behind), -ahead, behind)
        return np.nan_to_num(ahead - behind).reshape(len(names), -1).T / (
            2 * _STEP * samples.extent
        )

    found = least_squares(
        misfit, np.zeros(len(names)), slopes, gtol=1e-14, ftol=1e-7, max_nfev=_MOST_EVALUATIONS
    )
    values = dict(zip(names, (origin + found.x * units).tolist(), strict=True))
    return Solution(
        samples,
        start.replaced(**values),
        scales,
        residuals=-found.fun.reshape(samples.values.shape) * samples.extent,
        jacobian=slopes(found.x).reshape(*samples.values.shape, -1) * samples.extent,
    )


def _positions(
    samples: Samples, motion: Motion, each: dict[str, Floats], scales: Mapping[str, float]
) -> Floats:
    """NaN for what is out of bounds, which makes the optimiser take a shorter step."""
    if "rate" in each and abs(each["rate"][0]) > _STRONGEST_DRAG * scales["rate"]:
        return np.full((len(each["y"]), *samples.values.shape), np.nan)
    positions = motion.positions(samples.time, **each)[:, -len(samples.values) :]
    return np.where(np.abs(positions) < _FARTHEST, positions, np.nan)
