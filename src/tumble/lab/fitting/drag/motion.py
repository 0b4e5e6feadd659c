"""A model's path as a function of the numbers that are fitted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.flight.paths import sample_paths

Law = Literal["vacuum", "linear", "quadratic"]
LAWS: tuple[Law, ...] = ("vacuum", "linear", "quadratic")


@dataclass(frozen=True)
class Motion:
    """A drag law, with values for x, y, vx, vy and gravity.

    With drag there is also `rate`, the coefficient over the mass, and with bounces `floor` and
    `restitution`.
    """

    law: Law
    values: Mapping[str, float]

    def positions(self, time: Floats, **variations: Floats) -> Floats:
        """Shape (variations, 2, n). NaN where there is no such flight."""
        count = max(map(len, variations.values()), default=1)
        each = {name: np.full(count, value) for name, value in self.values.items()} | variations
        possible = np.ones(count, bool)
        if self.law == "quadratic":
            possible &= ~_may_run_away(each, time.max(initial=0))
        if "floor" in each:
            possible &= (each["y"] >= each["floor"]) & (each["gravity"] > 0)
            possible &= each["restitution"] > 0
        positions = np.full((count, 2, len(time)), np.nan)
        if possible.any():
            positions[possible] = self._fly(time, {name: each[name][possible] for name in each})
        return positions

    def _fly(self, time: Floats, each: Mapping[str, Floats]) -> Floats:
        states = sample_paths(
            time,
            np.column_stack([each["x"], each["y"]]),
            np.column_stack([each["vx"], each["vy"]]),
            gravity=each["gravity"],
            linear=each["rate"] if self.law == "linear" else 0.0,
            quadratic=each["rate"] if self.law == "quadratic" else 0.0,
            floor=each.get("floor"),
            restitution=each.get("restitution"),
        )
        return states[..., :2].transpose(0, 2, 1)


def _may_run_away(each: Mapping[str, Floats], duration: float) -> NDArray[np.bool_]:
    """Where negative quadratic drag could make the speed infinite, which is slow to find out."""
    push, gravity = np.maximum(-each["rate"], 0), np.abs(each["gravity"]) + 1e-12
    speed = np.hypot(each["vx"], each["vy"])
    # A bouncing path is followed to its next landing, however late that is.
    if "floor" in each:
        at_floor = speed**2 + 2 * gravity * (each["y"] - each["floor"])
        return push * at_floor * np.maximum(each["restitution"], 1) > 0.3 * gravity
    # At worst the speed obeys s' = push·s² + g, whose solution is a tangent.
    angle = np.arctan2(speed * np.sqrt(push), np.sqrt(gravity)) + duration * np.sqrt(push * gravity)
    return angle >= np.pi / 2
