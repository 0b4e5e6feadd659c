"""The forces at the end of the last step, which are worked out only when somebody reads them."""

from typing import Any

import numpy as np

from tumble._engine.step import measure_forces
from tumble.world.registry import Registry
from tumble.world.storage import Storage


def measure(registry: Registry) -> None:
    """Give constraints their `force` and `torque`, and bodies their acceleration, once a tick.

    Nothing else changes, so reading a force never alters what happens next.
    """
    storage = registry.storage
    with registry.lock:
        if storage.measured_at == storage.sim_cells.ticks[0]:
            return
        # Until the engine has taken changes in, there are only means.
        is_edited = storage.count("edited") or storage.sim_cells.joints_changed[0]
        storage.measured = None if is_edited else _solve_instant(storage)
        storage.measured_at = storage.sim_cells.ticks[0]
        storage.probed = 0


def _solve_instant(storage: Storage) -> Any:
    """Returns the contact rows as bytes, or None if the world's own hold all that is known."""
    if not np.count_nonzero(storage.columns["direct"][: storage.count("bodies")]):
        return None
    contacts, count = (
        storage.raw["contacts"][: storage.count("contacts")],
        storage.count("constraints"),
    )
    columns = storage.fields["constraints"]
    load, slip = columns["load"][:count], columns["slip"][:count]
    before = contacts.copy(), load.copy(), slip.copy()
    while not measure_forces(storage.address):
        storage.make_room()
    measured = contacts.copy()
    contacts[:], load[:], slip[:] = before
    return measured


def measured_bytes(registry: Registry) -> Any:
    """After an edit they have the means, as in a copy, whether or not they were read before it."""
    storage = registry.storage
    if storage.measured_at != storage.sim_cells.ticks[0]:
        measure(registry)
    measured = None if storage.count("edited") else storage.measured
    is_whole = measured is not None and len(measured) == storage.count("contacts")
    return measured if is_whole else storage.raw["contacts"]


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
