"""A step that stops for each impulse that falls due within it."""

from collections.abc import Iterator

from tumble._checks import Floats
from tumble._engine.types.data import DYNAMIC
from tumble.world.bodies.geometry import turned_point
from tumble.world.impulses import Impulse
from tumble.world.registry import Registry
from tumble.world.storage import Indices

ROUNDING = 1e-6  # of a step: sixty of 1/60 s end at 1 s, whatever the floats say


def stretches(registry: Registry, length: float) -> Iterator[float]:
    """Lengths that add up to `length`. Each must be taken before the next is asked for."""
    storage, slack = registry.storage, ROUNDING * length
    while registry.impulses:
        wait = registry.impulses.first.time - float(storage.sim["time"])
        if wait > length - slack:
            break
        if wait > slack:
            slots, pushes = _pushes(registry)
            yield wait
            storage.write("bodies", slots, pushes)
            storage.mark_edited(slots)
            length -= wait
        _strike(registry, registry.impulses.first)
        registry.impulses.drop_first()
    yield length


def _pushes(registry: Registry) -> tuple[Indices, dict[str, Floats]]:
    """Those that were applied for the whole step, which the engine forgets after a stretch."""
    slots, columns = registry.dynamic_slots(), registry.storage.columns
    slots = slots[columns["step_force"][slots].any(axis=1) | (columns["step_torque"][slots] != 0)]
    return slots, {name: columns[name][slots] for name in ("step_force", "step_torque")}


def _strike(registry: Registry, due: Impulse) -> None:
    cells, slot, (x, y) = registry.storage.cells, due.slot, due.impulse
    if cells.kind[slot] == DYNAMIC and not cells.disabled[slot]:
        across, up = turned_point(*(due.at or (0.0, 0.0)), cells.angle[slot])
        cells.velocity_x[slot] += x / cells.mass[slot]
        cells.velocity_y[slot] += y / cells.mass[slot]
        cells.angular_velocity[slot] += (across * y - up * x) * cells.inverse_inertia[slot]
        registry.storage.mark_edited(slot)
