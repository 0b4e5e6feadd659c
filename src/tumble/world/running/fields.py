"""Steps under users' force fields, by the velocity Verlet method.

The engine holds each force steady through a part of a step, and the velocities are then corrected
to the mean of the forces at its two ends. That keeps an orbit's energy, and lets bodies rest.
"""

import math
from collections.abc import Callable

import numpy as np

from tumble._checks import Floats
from tumble.world.forces import total_force
from tumble.world.registry import Registry

_TURN = 0.015  # radians of the fastest orbit in one part
_MOST_PARTS = 1024
_MOST_CORRECTIONS = 3  # for a force that depends on the velocity


def step_in_fields(
    registry: Registry, length: float, advance: Callable[[float, bool], None]
) -> None:
    """`advance(time, first)` runs the engine for a part of the step."""
    storage = registry.storage
    bodies = storage.used("bodies")
    slots = registry.dynamic_slots()
    mass, applied, twist = (bodies[field][slots] for field in ("mass", "step_force", "step_torque"))

    def force_at(position: Floats, velocity: Floats) -> Floats:
        return total_force(registry.fields, position, velocity, mass)

    position, velocity = bodies["position"][slots], bodies["velocity"][slots]
    force = force_at(position, velocity)
    gain = length * (force / mass[:, None] + storage.sim["gravity"])
    travel = length * (velocity + gain / 2)
    change = (force_at(position + travel, velocity + gain) - force) / mass[:, None]
    parts = _parts_needed(length, change, np.hypot(*travel.T) + np.hypot(*gain.T) * length / 2)

    for part in range(parts):
        bodies["step_force"][slots], bodies["step_torque"][slots] = applied + force, twist
        storage.mark_edited(slots[(applied + force).any(axis=1) | (twist != 0)])
        advance(length / parts, part == 0)
        position, coasted = bodies["position"][slots], bodies["velocity"][slots]
        velocity, before = coasted, force
        for _ in range(_MOST_CORRECTIONS):
            last, force = force, force_at(position, velocity)
            if np.array_equal(force, last):
                break
            velocity = coasted + (force - before) * (0.5 * length / parts / mass[:, None])
        bodies["velocity"][slots] = velocity
        storage.mark_edited(slots[(velocity != coasted).any(axis=1)])


def _parts_needed(length: float, change: Floats, travel: Floats) -> int:
    """A power of two, since Verlet's method keeps energy best when its step seldom changes."""
    moving = travel > 0
    frequency = math.sqrt(np.max(np.hypot(*change[moving].T) / travel[moving], initial=0))
    return 2 ** math.ceil(math.log2(min(max(length * frequency / _TURN, 1), _MOST_PARTS)))
