"""The forces at the end of the last step, which are worked out only when somebody reads them."""

from typing import Any

from tumble._engine.handles import loads
from tumble._engine.runtime.parts import load_parts
from tumble._engine.step import measure_forces
from tumble._engine.types.data import NONE
from tumble.world.registry import Registry


def measure(registry: Registry) -> None:
    """Give constraints their `force` and `torque`, and bodies their acceleration, once a tick.

    Nothing else changes, so reading a force never alters what happens next. An island that has
    been edited already is no longer as the step left it, and keeps its last substep's means.
    """
    storage = registry.storage
    with registry.lock:
        if storage.measured_at == (tick := storage.sim_cells.ticks[0]):
            return
        storage.measured, storage.probed, address = NONE, 0, storage.address
        if (size := loads.bytes_to_put_aside.call(address)) >= 0:
            if lacking := loads.parts_lacking.call(address):  # which an edit has called for
                load_parts(lacking)
            if size > storage.spare.nbytes:
                storage.make_spare(size)
            loads.put_aside.call(address, storage.spare_address)
            try:
                while not measure_forces(address):
                    storage.make_room()
            finally:
                loads.take_back.call(address, storage.spare_address)
            storage.measured = storage.count("contacts")
        storage.measured_at = tick


def measured_bytes(registry: Registry) -> Any:
    storage = registry.storage
    if storage.measured_at != storage.sim_cells.ticks[0]:
        measure(registry)
    is_spare = storage.measured == storage.count("contacts")
    return storage.spare if is_spare else storage.raw["contacts"]


def measured_contacts(registry: Registry) -> Any:
    """The contact rows, with their forces."""
    rows = registry.storage.used("contacts")
    return measured_bytes(registry)[: len(rows)].view(rows.dtype)


def are_touching(registry: Registry, rows: Any) -> Any:
    """Which contacts are of solid shapes that touch, and of bodies that are still there."""
    columns, a, b = registry.storage.columns, rows["a"], rows["b"]
    chosen = rows["alive"] & rows["touching"] & ~rows["sensor"] & (rows["manifold"]["count"] > 0)
    present = columns["alive"][a] & columns["alive"][b]
    return chosen & present & ~(columns["disabled"][a] | columns["disabled"][b])


def touching_contacts(registry: Registry) -> Any:
    rows = measured_contacts(registry)
    return rows[are_touching(registry, rows)]
