"""One drag law fitted to a track, in the quantities that a user asks for."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import Floats, Range, floats
from tumble.air.drag import LinearDrag, QuadraticDrag
from tumble.lab.fitting.drag.solve import LawFit
from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.fitting.wording import finite

QUANTITIES = {  # and the parameter that each comes from
    "coefficient": "rate",
    "terminal_speed": "rate",
    "cd": "rate",
    "restitution": "restitution",
    "gravity": "gravity",
}


class ModelFit:
    """The closest path under one law. Intervals are (low, high) at 95 %.

    A quantity that the law does not have, that was not fitted, or that is `unknown`, is None.
    """

    def __init__(self, solution: LawFit, start: float, mass: float, unit_cd: float | None) -> None:
        """`unit_cd` is the quadratic coefficient that a Cd of 1 would give, if that is known."""
        self._solution, self._start, self._mass = solution, start, mass
        self._unit_cd = unit_cd if solution.law == "quadratic" else None

    @property
    def name(self) -> str:
        return self._solution.law

    @property
    def rms(self) -> float:
        """sqrt(mean(dx² + dy²)), in metres."""
        return self._solution.as_filmed.rms

    @property
    def residuals(self) -> Floats:
        """Measured minus model, (n, 2). x is zero in a fit to height alone."""
        residuals = self._solution.residuals
        return np.pad(residuals, ((2 - len(residuals), 0), (0, 0))).T

    @property
    def correlation(self) -> float:
        """Between neighbouring residuals."""
        return self._solution.as_filmed.noise.correlation

    @cached_property
    def unknown(self) -> tuple[str, ...]:
        """The quantities that the law has, but that the data cannot fix."""
        quantities = [name for name in QUANTITIES if name != "cd" or self._unit_cd]
        return tuple(name for name in quantities if self._solution.is_unknown(QUANTITIES[name]))

    @property
    def position(self) -> Floats:
        """At the first sample that was fitted."""
        return np.array([self._solution["x"], self._solution["y"]])

    @property
    def velocity(self) -> Floats:
        return np.array([self._solution["vx"], self._solution["vy"]])

    @property
    def coefficient(self) -> float | None:
        """b in kg/s or c in kg/m, as fitted: noise can make it negative."""
        return self._value("rate", self._mass)

    @property
    def drag(self) -> LinearDrag | QuadraticDrag | None:
        """The closest law that can exist: one of no drag if `coefficient` is negative."""
        if self.coefficient is None:
            return None
        return (LinearDrag if self.name == "linear" else QuadraticDrag)(max(self.coefficient, 0.0))

    @property
    def drag_interval(self) -> Interval | None:
        """Of `coefficient`."""
        return self._interval("rate", self._mass)

    @property
    def terminal_speed(self) -> float | None:
        """Infinite unless the drag is positive."""
        return (
            None
            if self.coefficient is None
            else self._terminal_speed(self._slowness(self._solution.as_filmed.values))
        )

    @property
    def terminal_speed_interval(self) -> Interval | None:
        if self.coefficient is None:
            return None
        low, high = self._solution.interval(self._slowness)
        return self._terminal_speed(high), self._terminal_speed(low)

    @property
    def cd(self) -> float | None:
        """The drag coefficient of the quadratic law, given the object's mass and size."""
        return self._value("rate", self._mass / self._unit_cd) if self._unit_cd else None

    @property
    def cd_interval(self) -> Interval | None:
        return self._interval("rate", self._mass / self._unit_cd) if self._unit_cd else None

    @property
    def restitution(self) -> float | None:
        return self._value("restitution")

    @property
    def restitution_interval(self) -> Interval | None:
        return self._interval("restitution")

    @property
    def floor(self) -> float | None:
        """The height of the tracked point at a bounce."""
        return None if self.restitution is None else self._value("floor")

    @property
    def gravity(self) -> float | None:
        """As given, or as fitted."""
        return self._value("gravity")

    @property
    def gravity_interval(self) -> Interval | None:
        return self._interval("gravity")

    def position_at(self, time: ArrayLike) -> Floats:
        """(x, y) at any time, or array of times, on the track's own clock."""
        from_start = Range(lambda t: t >= self._start, f"a time from {self._start:g} s on")
        times = floats("time", time, from_start)
        ascending, places = np.unique(times, return_inverse=True)
        path = self._solution.motion.positions(ascending - self._start)[0].T
        return path[places.reshape(times.shape)]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, in which anything infinite is None."""
        facts: dict[str, Any] = {"rms": self.rms, "correlation": self.correlation}
        for name in QUANTITIES:
            value, interval = self.estimate(name)
            facts[name] = finite(value)
            facts[f"{name}_interval"] = interval and [finite(end) for end in interval]
        start = {"position": self.position.tolist(), "velocity": self.velocity.tolist()}
        return facts | start | {"floor": self.floor, "unknown": list(self.unknown)}

    def estimate(self, quantity: str) -> tuple[float | None, Interval | None]:
        """The value and the interval of one of `QUANTITIES`."""
        interval = "drag_interval" if quantity == "coefficient" else f"{quantity}_interval"
        return getattr(self, quantity), getattr(self, interval)

    def __repr__(self) -> str:
        drag = "" if self.coefficient is None else f", coefficient {self.coefficient:.4g}"
        return f"<ModelFit {self.name}: RMS {self.rms:.3g} m{drag}>"

    def _value(self, parameter: str, factor: float = 1.0) -> float | None:
        if parameter not in self._solution.motion.values or self._solution.is_unknown(parameter):
            return None
        return self._solution[parameter] * factor

    def _interval(self, parameter: str, factor: float = 1.0) -> Interval | None:
        if parameter not in self._solution.scales or self._solution.is_unknown(parameter):
            return None
        low, high = self._solution.interval(parameter)
        return low * factor, high * factor

    @staticmethod
    def _slowness(values: Mapping[str, float]) -> float:
        """Unlike the terminal speed, it passes smoothly through no drag."""
        return values["rate"] / abs(values["gravity"] or 1)

    def _terminal_speed(self, slowness: float) -> float:
        return slowness ** (-1 if self.name == "linear" else -0.5) if slowness > 0 else math.inf
