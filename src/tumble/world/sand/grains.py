"""Changes to the engine's table of grains, each with what the next step must be told of it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble._engine.types.particles import TILES, WALL, Grain
from tumble.errors import InputError
from tumble.world.bodies.masses import drag_fields
from tumble.world.sand.catalog import Material, SandEntry
from tumble.world.storage import Indices, Storage

if TYPE_CHECKING:
    from tumble.world.registry import Registry

MOST_GRAINS = 4_000_000
LEAST_CAPACITY = 1024


def room_left(registry: "Registry") -> int:
    return min(MOST_GRAINS - registry.storage.count("grains"), WALL - 1 - registry.sand.grains_made)


def check_count(registry: "Registry", count: float) -> None:
    if count > room_left(registry):
        raise InputError(
            f"That makes about {count:,.0f} grains, and the world has room for "
            f"{room_left(registry):,} of its {MOST_GRAINS:,}. Use a larger radius, or less sand."
        )


def grain_mass(material: Material, radius: Floats) -> Floats:
    return material.density * np.pi * radius**2 * material.depth


def material_fields(registry: "Registry", sand: SandEntry, radius: Floats) -> dict[str, Any]:
    """Those of the engine's Grain record that follow from the sand and the radius."""
    material, mass = sand.material, grain_mass(sand.material, radius)
    air, curve = drag_fields(material.drag, radius, mass, material.depth)
    del air["lift"]
    return air | {
        "radius": radius,
        "mass": mass,
        "friction": material.friction,
        "rolling": material.rolling,
        "sand": sand.number,
        "first_curve_point": registry.place_curve(curve),
        "curve_points": len(curve),
    }


def new_grains(storage: Storage, count: int) -> NDArray[Any]:
    """Blank rows at the end of the table."""
    if not storage.count("tiles"):
        storage.extend("tiles", TILES)
        storage.reserve("grains", LEAST_CAPACITY)
    first = storage.grow("grains", count)
    rows = storage.used("grains")[first:]
    rows.view(np.uint8)[:] = 0
    return rows


def add_grains(
    registry: "Registry",
    sand: SandEntry,
    position: Floats,
    radius: Floats,
    velocity: Floats,
    color: NDArray[np.int32] | int = 0,
    may_overlap: bool = False,
) -> None:
    if not (count := len(radius)):
        return
    values = material_fields(registry, sand, radius) | {"position": position, "velocity": velocity}
    values["color"], values["tangled"] = color, may_overlap
    values["serial"] = registry.sand.grains_made + 1 + np.arange(count)
    rows = new_grains(registry.storage, count)
    for field, value in values.items():
        rows[field] = value
    registry.sand.grains_made += count
    _book(registry.storage, rows, 1)
    _wake_around(registry.storage, position, radius)


def remove_grains(storage: Storage, indices: Indices) -> None:
    if not indices.size:
        return
    rows = storage.used("grains")
    gone = rows[indices]
    _book(storage, gone, -1)
    _wake_around(storage, gone["position"], gone["radius"])
    # As bytes, since NumPy would copy records a field at a time.
    raw = rows.view(np.uint8).reshape(len(rows), Grain.dtype.itemsize)
    first = indices.min()
    kept = np.delete(raw[first:], indices - first, axis=0)
    raw[first : first + len(kept)] = kept
    storage.set_count("grains", len(rows) - len(gone))


def set_grains(storage: Storage, indices: Indices, field: str, values: Floats) -> None:
    """Only grains whose value differs are woken."""
    rows = storage.used("grains")
    differs = rows[field][indices] != values
    changed = differs.any(axis=1) if differs.ndim == 2 else differs
    indices = indices[changed]
    if not indices.size:
        return
    radius = rows["radius"][indices]
    _wake_around(storage, rows["position"][indices], radius)
    rows[field][indices] = values[changed]
    if field == "position":
        rows["tangled"][indices] = True
        _wake_around(storage, values[changed], radius)


def accelerate_grains(storage: Storage, by_fields: Floats) -> None:
    """x, y and spin. A grain sleeps on until they differ from those that it fell asleep under."""
    rows, sim = storage.used("grains"), storage.sim
    old = np.column_stack([rows["field_acceleration"], rows["field_spin_up"]])
    at_rim = np.column_stack([np.ones((len(rows), 2)), rows["radius"]])
    change, scale = ((np.abs(one) * at_rim).max(axis=1) for one in (by_fields - old, old))
    felt = change > sim["tolerance"] * (scale + np.hypot(*sim["gravity"]))
    new = np.where((felt | ~rows["asleep"])[:, None], by_fields, old)
    rows["field_acceleration"], rows["field_spin_up"] = new[:, :2], new[:, 2]
    if felt.any():
        sim["bed"]["edited"] = True  # it takes its scale from what pulls on the grains
    if (woken := felt & rows["asleep"]).any():
        _wake_around(storage, rows["position"][woken], rows["radius"][woken])


def nudge_grains(storage: Storage, gain: Floats) -> None:
    """Add to the velocity and spin of grains that are awake, without keeping them so."""
    rows = storage.used("grains")
    rows["velocity"] += gain[:, :2]
    rows["angular_velocity"] += gain[:, 2]
    storage.sim["bed"]["edited"] = True


def wake_all_grains(storage: Storage) -> None:
    if storage.count("grains"):
        rows = storage.used("grains")
        rows["field_acceleration"] = rows["field_spin_up"] = 0  # any field that is left sets them
        storage.set_count("disturbed", 0)  # it covers all the others
        _wake_region(storage, np.full(2, -np.inf), np.full(2, np.inf))


def _wake_around(storage: Storage, position: Floats, radius: Floats) -> None:
    _wake_region(storage, position.min(axis=0) - radius.max(), position.max(axis=0) + radius.max())


def _wake_region(storage: Storage, low: Floats, high: Floats) -> None:
    index = storage.extend("disturbed", 1).item()
    storage.tables["disturbed"][index] = low, high
    storage.sim["bed"]["edited"] = True


def _book(storage: Storage, rows: NDArray[Any], sign: int) -> None:
    """Energy that comes or goes with grains is `added`, and so must not be taken for work."""
    sim, rim_speed = storage.sim, rows["radius"] * rows["angular_velocity"]
    kinetic = (rows["velocity"] ** 2).sum(axis=1) / 2 + rim_speed**2 / 4
    potential = (rows["buoyancy"] - 1) * (rows["position"] * sim["gravity"]).sum(axis=1)
    energy = sign * float((rows["mass"] * (kinetic + potential)).sum())
    sim["ledger"]["added"] += energy
    sim["bed"]["booked_energy"] += energy
