"""What is about to happen, from a copy of the world that takes a step too short to matter."""

import numpy as np

from tumble._checks import Floats
from tumble.world.impulses import Agenda
from tumble.world.registry import Registry
from tumble.world.running.measuring import measure
from tumble.world.running.stepping import take_steps
from tumble.world.snapshots import copied

_USUAL_STEP = 1 / 60
_INSTANT = 1e-4  # of a step, and of the time in which any body moves or falls its own size
_RESOLVED = 1e-10  # a change in velocity that rounding does not blur


def probed(registry: Registry) -> Registry:
    """A copy whose contacts and joints bear their loads, even if the world has yet to step."""
    usual, brief = _step_lengths(registry)
    twin = _stepped(registry, min(_INSTANT * usual, brief))[0]
    return _stepped(registry, usual)[0] if twin.storage.used("bodies")["batched"].any() else twin


def accelerations(registry: Registry) -> Floats:
    """(slots, 3), with the angular one last."""
    usual, brief = _step_lengths(registry)
    length = min(_INSTANT * usual, brief)
    twin, (_, before, after) = _stepped(registry, length)
    found = (after - before) / length
    # A planet's velocity would not change at all in a millionth of a second.
    blurred = np.abs(after - before).max(axis=1) < _RESOLVED * np.abs(before).max(axis=1)
    is_free = not (twin.storage.count("active") or twin.storage.count("constraints"))
    if is_free and blurred.any() and length < brief < np.inf:
        _, (_, before, after) = _stepped(registry, brief)
        found[blurred] = (after - before)[blurred] / brief
    if (piled := twin.storage.used("bodies")["batched"]).any():  # soft contacts have only means
        _, (before, after, _) = _stepped(registry, usual)
        found[piled] = (after - before)[piled] / usual
    _read_direct(twin, found)
    # So short a step jars a mechanism a little, which one that nobody has changed is spared.
    if not (registry.storage.count("edited") or registry.storage.sim["joints_changed"]):
        _read_direct(registry, found)
    return found


def _read_direct(registry: Registry, found: Floats) -> None:
    """Fill in those of the bodies that the direct solver holds."""
    measure(registry)
    bodies = registry.storage.used("bodies")
    direct = bodies["direct"] & bodies["awake"]
    found[direct] = np.column_stack([bodies["acceleration"], bodies["angular_acceleration"]])[
        direct
    ]


def _step_lengths(registry: Registry) -> tuple[float, float]:
    sim, slots = registry.storage.sim, registry.dynamic_slots()
    size, velocity = (registry.storage.columns[name][slots] for name in ("size", "velocity"))
    rate = np.maximum(np.hypot(*velocity.T) / size, np.sqrt(np.hypot(*sim["gravity"]) / size))
    fastest = float(rate.max(initial=0))
    return float(sim["last_smoothed_dt"]) or _USUAL_STEP, _INSTANT / fastest if fastest else np.inf


def _stepped(registry: Registry, length: float) -> tuple[Registry, list[Floats]]:
    """The copy, and its velocities around two steps. The first takes any impact that is due."""
    twin, count = copied(registry), registry.storage.count("bodies")
    twin.storage.sim["may_sleep"], twin.impulses, rates = False, Agenda(), [_rates(twin)]
    for _ in range(2):
        for name in "step_force", "step_torque":
            twin.storage.columns[name][:count] = registry.storage.columns[name][:count]
        take_steps(twin, length, 1)
        rates.append(_rates(twin))
    return twin, rates


def _rates(registry: Registry) -> Floats:
    bodies = registry.storage.used("bodies")
    return np.column_stack([bodies["velocity"], bodies["angular_velocity"]])
