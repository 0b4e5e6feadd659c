"""Changes to a body that reach beyond one field: its kind, its mass, and its centre of mass."""

from dataclasses import replace

import numpy as np

from tumble._checks import Point
from tumble._engine.handles import bodies as kernels
from tumble._engine.types.data import DYNAMIC
from tumble.air.drag import Drag
from tumble.world.bodies.definition import DENSITY
from tumble.world.bodies.geometry import outlined, turned_point
from tumble.world.bodies.mass_data import MassData, weighed
from tumble.world.bodies.masses import air_of, laws_for_each
from tumble.world.impulses import Agenda
from tumble.world.registry import Entry, Registry
from tumble.world.storage import vertices_of


def mass_data_of(registry: Registry, slot: int) -> MassData:
    """As it is, or as it would be if the body were dynamic."""
    cells, entry = registry.storage.cells, registry.entries[slot]
    if cells.kind[slot] == DYNAMIC:
        fixed = cells.inverse_inertia[slot] == 0
        return MassData(cells.mass[slot], cells.inertia[slot], cells.size[slot], fixed)
    # A wall has none, and neither has scenery from a file of format 2.
    return entry.mass_data or weighed(
        entry.geometry.outlines(entry.ordinal), DENSITY * registry.depth
    )


def fix_rotation(registry: Registry, slot: int, fixed: bool) -> None:
    cells = registry.storage.cells
    if cells.kind[slot] != DYNAMIC:
        old = mass_data_of(registry, slot)
        new = MassData(old.mass, old.inertia, old.size, fixed, old.centre)
        registry.entries[slot].mass_data = new
        return
    if fixed:
        cells.inverse_inertia[slot] = cells.angular_velocity[slot] = 0.0
    else:
        cells.inverse_inertia[slot] = 1 / cells.inertia[slot]
    kernels.forget_past.call(registry.storage.address, slot)
    registry.joints.review(registry.entries[slot].serial)


def set_mass_data(registry: Registry, slot: int, data: MassData) -> None:
    if registry.storage.cells.kind[slot] == DYNAMIC:
        make_dynamic(registry, slot, data)
    else:
        registry.entries[slot].mass_data = data


def make_dynamic(registry: Registry, slot: int, data: MassData) -> None:
    """Its position moves to the centre of mass, and its shapes stay put."""
    if data.centre != (0.0, 0.0):
        move_origin(registry, slot, data.centre)
    address, entry = registry.storage.address, registry.entries[slot]
    kernels.make_dynamic.call(
        address, slot, data.mass, data.inertia, data.size, data.fixed_rotation
    )
    if entry.drag:
        renew_drag(registry, slot, entry)


def set_drag(registry: Registry, slot: int, law: Drag | None) -> None:
    cells, entry = registry.storage.cells, registry.entries[slot]
    radius = entry.geometry.radius_of(entry.ordinal) if entry.geometry.form == "circle" else None
    try:
        air = air_of(law, radius)
    except TypeError:  # it holds an array, or is no law
        air = air_of.__wrapped__(law, radius)
        (law,) = laws_for_each(law, 1)
    if air.curve or cells.curve_points[slot]:
        cells.first_curve_point[slot] = registry.place_curve(air.curve)
        cells.curve_points[slot] = len(air.curve)
    entry.drag, entry.air = law, air.numbers
    kernels.set_drag.call(registry.storage.address, slot, entry.depth or 0.0, *entry.air)


def renew_drag(registry: Registry, slot: int, entry: Entry) -> None:
    """After a change of its mass or of its share of gravity."""
    if entry.air:
        kernels.set_drag.call(registry.storage.address, slot, entry.depth or 0.0, *entry.air)
    else:
        set_drag(registry, slot, entry.drag)


def start_afresh(registry: Registry, slot: int) -> None:
    """After a change that leaves nothing true of what the engine remembers about a body."""
    kernels.forget_past.call(registry.storage.address, slot)
    registry.joints.review(registry.entries[slot].serial)
    registry.changes += 1


def move_origin(registry: Registry, slot: int, to: Point) -> None:
    """`to` is in the body's frame. Its shapes and its joints stay where they are in the world."""
    storage, entry = registry.storage, registry.entries[slot]
    body, (x, y) = storage.tables["bodies"][slot], to
    across, up = turned_point(x, y, body["angle"])
    body["position"] += across, up
    body["velocity"] += -body["angular_velocity"] * up, body["angular_velocity"] * across
    rows = vertices_of(storage.tables["shapes"], registry.shapes_of(slot))
    points = storage.fields["vertices"]["point"]
    points[rows] -= to
    body["reach"] = np.hypot(*points[rows].T).max()
    outlines = entry.geometry.outlines(entry.ordinal)
    moved = tuple(replace(one, points=one.points - to) for one in outlines)
    entry.geometry, entry.ordinal = outlined(entry.geometry.form, moved), 0
    entry.parts = tuple(
        replace(part, mass_data=seen_from(part.mass_data, to)) for part in entry.parts
    )
    entry.mass_data = entry.mass_data and seen_from(entry.mass_data, to)
    for joint in registry.joints.at(entry.serial):
        registry.joints.move_anchors(joint, slot, (-x, -y))
    registry.impulses = Agenda(
        one._replace(at=(one.at[0] - x, one.at[1] - y)) if one.slot == slot and one.at else one
        for one in registry.impulses
    )


def seen_from(data: MassData, origin: Point) -> MassData:
    return replace(data, centre=(data.centre[0] - origin[0], data.centre[1] - origin[1]))
