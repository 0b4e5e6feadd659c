"""Least-squares fits of each drag law to the samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tumble._checks import Floats
from tumble.lab.fitting.drag.bounces import Arcs
from tumble.lab.fitting.drag.motion import LAWS, Law, Motion
from tumble.lab.fitting.estimation.camera import EXACT, Camera
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.samples import Samples
from tumble.lab.fitting.estimation.solution import Interval, Quantity, Solution, hull
from tumble.lab.fitting.estimation.solve import FARTHEST, Parameter, Points, solve

_STRONGEST_DRAG = 3000  # in its own scale: beyond it, no sample sees the speed change


@dataclass(frozen=True, eq=False)
class LawFit:
    """The closest motion of one law. Its values take the track at its word; its intervals don't."""

    samples: Samples
    law: Law
    as_filmed: Solution
    camera: Camera

    def __getitem__(self, name: str) -> float:
        return self.as_filmed[name]

    @cached_property
    def adjusted(self) -> Solution:
        """With the camera's roll and zoom fitted too, within their limits, if that could help."""
        mendable = sum(self.camera.limits.values()) * self.samples.extent
        if not mendable or self.as_filmed.data.is_missed_by(self.as_filmed.rms - mendable):
            return self.as_filmed
        return _refine(self.samples, self.motion, self.scales, self.camera)

    @property
    def motion(self) -> Motion:
        return Motion(self.law, self.as_filmed.values)

    @property
    def scales(self) -> Mapping[str, float]:
        return self.as_filmed.scales

    @property
    def residuals(self) -> Floats:
        """Measured minus model, (axes, n)."""
        return self.as_filmed.residuals.reshape(self.samples.values.shape)

    def interval(self, quantity: str | Quantity) -> Interval:
        value = self[quantity] if isinstance(quantity, str) else quantity(self.as_filmed.values)
        return hull((value, value), self.adjusted.interval(quantity))

    def is_unknown(self, name: str) -> bool:
        """Whether a parameter was free, and the data leave it anywhere that it could be."""
        if name not in self.scales:
            return False
        is_bounded = name in ("floor", "restitution")
        reach = self.scales[name] / 2 if is_bounded else max(self.scales[name], abs(self[name]))
        low, high = self.interval(name)
        return high - low > 2 * reach


def solve_laws(
    samples: Samples, arcs: Arcs, gravity: float | None, camera: Camera
) -> dict[Law, LawFit]:
    """Fit every law. A `gravity` of None is fitted too."""
    return {law: LawFit(samples, law, _solve(samples, arcs, law, gravity), camera) for law in LAWS}


def _solve(samples: Samples, arcs: Arcs, law: Law, gravity: float | None) -> Solution:
    motion = _first_guess(samples, arcs, law, gravity)
    scales = _scales(samples, motion, fit_gravity=gravity is None)
    # A late bounce that is out of step is a false minimum, so the bounces come in a few at a time.
    taken = 1
    while taken < len(arcs.bounces):
        closer = Motion(law, _refine(samples[: arcs.bounces[taken]], motion, scales).values)
        if np.all(np.abs(closer.positions(samples.time)) < FARTHEST):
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


def _refine(
    samples: Samples, start: Motion, scales: Mapping[str, float], camera: Camera = EXACT
) -> Solution:
    data = Observations([samples], complex(start.values["x"], start.values["y"]))
    free = {name: Parameter(scale) for name, scale in scales.items()}
    return solve(data, partial(_paths, start, scales), start.values, free, camera)


def _paths(
    motion: Motion, scales: Mapping[str, float], time: Floats, each: Mapping[str, Floats]
) -> Points:
    if "rate" in each and abs(each["rate"][0, 0]) > _STRONGEST_DRAG * scales["rate"]:
        return np.full((len(each["y"]), 1, len(time)), np.nan, complex)
    positions = motion.positions(time, **{name: column[:, 0] for name, column in each.items()})
    return np.ascontiguousarray(positions.transpose(0, 2, 1)).view(complex).transpose(0, 2, 1)
