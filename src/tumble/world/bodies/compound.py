"""Fuse bodies into one, and add parts to that or break them off."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tumble._checks import Floats, known_options
from tumble._engine.types.data import DYNAMIC, NONE, STATIC
from tumble.errors import InputError
from tumble.recording.subjects import Outline
from tumble.world.bodies import changes
from tumble.world.bodies.definition import define_bodies
from tumble.world.bodies.geometry import Geometry, outlined, turned
from tumble.world.bodies.mass_data import MassData, PartEntry, combined
from tumble.world.bodies.options import KINDS, CompoundOptions
from tumble.world.registry import Registry
from tumble.world.storage import Indices, vertices_of


def fuse(registry: Registry, parts: Indices, options: Mapping[str, Any]) -> int:
    """Give the parts' shapes, with their materials, to a new body. Returns its slot."""
    known_options("A compound, whose parts keep their own,", options, CompoundOptions)
    _check(registry, parts)
    for slot in parts.tolist():
        _check_is_free(registry, slot)
    bodies = registry.storage.tables["bodies"][parts]
    dynamic, solid = bodies["kind"][0] == DYNAMIC, _solid(registry, parts)
    centre, velocity, spin, inertia = _as_one(bodies, solid)
    given: dict[str, Any] = {"kind": KINDS[bodies["kind"][0]]}
    size = gyration = 1.0
    if dynamic:
        given["mass"], size = (solid * bodies["mass"]).sum(), float(bodies["size"][solid].min())
        gyration = inertia / given["mass"]
        for name in _BY_MASS:  # from the first, so that equal values stay exact
            first = bodies[name][solid][0]
            given[name] = first + np.average(
                bodies[name][solid] - first, weights=bodies["mass"][solid]
            )
    if "speed" not in options:
        given["velocity"] = velocity
    given["angular_velocity"] = 0.0 if options.get("fixed_rotation") else spin
    geometry = _stand_in("compound", centre, size, gyration)
    definition = define_bodies(geometry, given | dict(options), None, registry.depth)
    registry.check_names(definition.names or ())

    entries: tuple[PartEntry, ...] = ()
    outlines: tuple[Outline, ...] = ()
    for slot, body in zip(parts.tolist(), bodies, strict=True):
        more, drawn = _move_shapes(
            registry, slot, body["angle"], body["position"] - centre, len(entries)
        )
        entries, outlines = entries + more, outlines + drawn
    shapes = np.concatenate([registry.shapes_of(part) for part in parts.tolist()])
    slot = registry.add(definition, adopted=shapes)
    _use_up(registry, parts)
    registry.entries[slot].parts_made = len(entries)
    _take(registry, slot, entries, outlines)
    if not dynamic:
        data = _total(entries, bool(options.get("fixed_rotation")))
        if options.get("mass") is not None and data.mass:
            data = _scaled(data, registry.entries[slot].mass_data.mass / data.mass)  # type: ignore[union-attr]
        registry.entries[slot].mass_data = data
    return int(slot)


def attach(registry: Registry, slot: int, part: int) -> None:
    """Momentum and angular momentum are kept, as when two bodies stick together."""
    storage, entry, both = registry.storage, registry.entries[slot], np.array([slot, part])
    if entry.geometry.form != "compound":
        raise InputError(
            f"{entry.label!r} is a {entry.geometry.form}, and has no parts. "
            "Make a compound with world.add_compound([body, other])."
        )
    _check(registry, both)
    _check_is_free(registry, part)
    _check_may_change(registry, slot)
    bodies, fixed = (
        storage.tables["bodies"][both],
        changes.mass_data_of(registry, slot).fixed_rotation,
    )
    own, other = bodies
    _, velocity, spin, _ = _as_one(bodies, _solid(registry, both))
    offset = turned(other["position"] - own["position"], -own["angle"])
    entries, outlines = _parts_of(registry, slot), entry.geometry.outlines(entry.ordinal)
    if not entry.parts:  # from a file of format 2
        storage.write("shapes", registry.shapes_of(slot), {"part": 1})
    made = max(entry.parts_made, 1)
    more, drawn = _move_shapes(registry, part, other["angle"] - own["angle"], offset, made)
    _link(registry, slot, np.concatenate([registry.shapes_of(slot), registry.shapes_of(part)]))
    _use_up(registry, both[1:])
    if np.isfinite(booked := bodies["booked_energy"].sum()):  # none of it comes or goes
        storage.columns["booked_energy"][both] = booked, 0
    entry.parts_made = made + len(more)
    _take(registry, slot, entries + more, outlines + drawn)
    _follow_parts(registry, slot, fixed)
    if own["kind"] == DYNAMIC:
        storage.write(
            "bodies", slot, {"velocity": velocity, "angular_velocity": spin * (not fixed)}
        )
    changes.start_afresh(registry, slot)
    storage.mark_edited(slot)


def detach(registry: Registry, slot: int, number: int) -> int:
    """Returns the slot of the body that the part becomes. Every point keeps its velocity."""
    storage, entry = registry.storage, registry.entries[slot]
    if len(entry.parts) == 1:
        raise InputError(f"{entry.label!r} has only one part left. Remove the body itself.")
    _check_may_change(registry, slot)
    registry.check_room(1)
    entries, outlines = _parts_of(registry, slot), entry.geometry.outlines(entry.ordinal)
    index = [one.number for one in entries].index(number)
    part, first = entries[index], sum(one.outlines for one in entries[:index])
    body, shapes = storage.tables["bodies"][slot].copy(), registry.shapes_of(slot)
    leaves = storage.fields["shapes"]["part"][shapes] == number
    fixed = changes.mass_data_of(registry, slot).fixed_rotation

    given = {name: body[name] for name in _INHERITED}
    given |= {"kind": KINDS[body["kind"]], "enabled": not body["disabled"], "color": part.color}
    definition = define_bodies(_stand_in("compound", body["position"], 1.0, 1.0), given, None, 1.0)
    new = int(registry.add(definition, adopted=shapes[leaves]))
    registry.entries[new].geometry = outlined(part.form, outlines[first : first + part.outlines])
    registry.entries[new].depth = None
    storage.columns["booked_energy"][new] = 0 * body["booked_energy"]  # it brings in nothing new
    changes.move_origin(registry, new, part.mass_data.centre)
    changes.set_mass_data(registry, new, replace(part.mass_data, centre=(0.0, 0.0)))
    if part.name and registry.is_free(part.name):
        registry.rename(new, part.name)

    _link(registry, slot, shapes[~leaves])
    kept = outlines[:first] + outlines[first + part.outlines :]
    _take(registry, slot, entries[:index] + entries[index + 1 :], kept)
    _follow_parts(registry, slot, fixed)
    changes.start_afresh(registry, slot)
    storage.mark_edited(slot)
    return new


_BY_MASS = "gravity_scale", "angular_damping", "floor_friction"
_INHERITED = "velocity", "angle", "angular_velocity", *_BY_MASS


def _follow_parts(registry: Registry, slot: int, fixed_rotation: bool) -> None:
    """Its position goes where `fuse` would put it. A kinematic one turns about that, and stays."""
    entry = registry.entries[slot]
    changes.set_mass_data(registry, slot, _total(entry.parts, fixed_rotation))
    if registry.storage.cells.kind[slot] == STATIC:
        solid = [part for part in entry.parts if part.solid] or entry.parts
        x, y = np.mean([part.mass_data.centre for part in solid], axis=0).tolist()
        changes.move_origin(registry, slot, (x, y))


def _stand_in(form: Any, centre: Floats, size: float, gyration: float) -> Geometry:
    """For a body that adopts its shapes: all that gives it its place, its size and its inertia."""
    return Geometry(form, centre, np.zeros((1, 1, 2)), (), 0.0, size**2, 4 * size, float(gyration))


def _solid(registry: Registry, slots: Indices) -> Any:
    """Which of some bodies add their mass."""
    solid = np.array([not registry.is_sensor(slot) for slot in slots.tolist()])
    return solid | (not solid.any())


def _as_one(bodies: Any, solid: Any) -> tuple[Floats, Floats, float, float]:
    """The centre, velocity, spin and inertia of some bodies once they are stuck together."""
    dynamic = bodies["kind"][0] == DYNAMIC
    masses = solid * (bodies["mass"] if dynamic else 1.0)
    centre = np.average(bodies["position"], axis=0, weights=masses)
    velocity = np.average(bodies["velocity"], axis=0, weights=masses)
    if not dynamic:
        return centre, velocity, bodies["angular_velocity"][0], np.inf
    offsets, own = bodies["position"] - centre, solid * bodies["inertia"]
    arms, inertia = offsets[:, ::-1] * (-1, 1), own.sum() + masses @ (offsets**2).sum(axis=1)
    turning = own @ bodies["angular_velocity"] + masses @ (arms * bodies["velocity"]).sum(axis=1)
    return centre, velocity, turning / inertia, inertia


def _parts_of(registry: Registry, slot: int) -> tuple[PartEntry, ...]:
    """A plain body is its own one part. Theirs add up to the mass that the body has now."""
    entry, data = registry.entries[slot], changes.mass_data_of(registry, slot)
    if not entry.parts:
        count = len(entry.geometry.outlines(entry.ordinal))
        traits = entry.name, entry.geometry.form, entry.color, count
        return (PartEntry(1, *traits, data, not registry.is_sensor(slot)),)
    scale = data.mass / (_total(entry.parts, False).mass or 1.0)
    return tuple(replace(x, mass_data=_scaled(x.mass_data, scale)) for x in entry.parts)


def _scaled(data: MassData, scale: float) -> MassData:
    return replace(data, mass=scale * data.mass, inertia=scale * data.inertia)


def _total(parts: tuple[PartEntry, ...], fixed_rotation: bool) -> MassData:
    solid = [part for part in parts if part.solid] or parts
    return combined([part.mass_data for part in solid], fixed_rotation)


def _move_shapes(
    registry: Registry, slot: int, angle: float, offset: Floats, parts_before: int
) -> tuple[tuple[PartEntry, ...], tuple[Outline, ...]]:
    """Into a frame where the body has this angle and position. Returns its parts and outlines."""
    entry, shapes = registry.entries[slot], registry.shapes_of(slot)
    table, vertices = registry.storage.tables["shapes"], registry.storage.tables["vertices"]
    rows, parts = vertices_of(table, shapes), _parts_of(registry, slot)
    vertices["point"][rows] = turned(vertices["point"][rows], angle) + offset
    vertices["normal"][rows] = turned(vertices["normal"][rows], angle)
    table["one_way"][shapes] = turned(table["one_way"][shapes], angle)
    places = np.searchsorted([part.number for part in parts], table["part"][shapes])
    table["part"][shapes] = parts_before + 1 + places * bool(entry.parts)
    moved = []
    for number, part in enumerate(parts, parts_before + 1):
        x, y = (turned(np.array(part.mass_data.centre), angle) + offset).tolist()
        moved.append(replace(part, number=number, mass_data=replace(part.mass_data, centre=(x, y))))
    outlines = entry.geometry.outlines(entry.ordinal)
    return tuple(moved), tuple(
        replace(x, points=turned(x.points, angle) + offset) for x in outlines
    )


def _link(registry: Registry, slot: int, shapes: Indices) -> None:
    registry.storage.write("shapes", shapes, {"body": slot, "next": [*shapes[1:], NONE]})
    registry.storage.columns["first_shape"][slot] = shapes[0]


def _use_up(registry: Registry, slots: Indices) -> None:
    registry.storage.columns["first_shape"][slots] = NONE
    registry.remove(slots)


def _take(
    registry: Registry, slot: int, parts: tuple[PartEntry, ...], outlines: tuple[Outline, ...]
) -> None:
    """Say what a compound is made of, whose shapes are in place."""
    entry, tables = registry.entries[slot], registry.storage.tables
    entry.parts, entry.geometry, entry.ordinal = parts, outlined("compound", outlines), 0
    points = tables["vertices"]["point"][vertices_of(tables["shapes"], registry.shapes_of(slot))]
    tables["bodies"]["reach"][slot] = np.hypot(*points.T).max()


def _check(registry: Registry, parts: Indices) -> None:
    if len(set(parts.tolist())) != len(parts) or not len(parts):
        raise InputError("parts is empty or names a body twice. Give each part once.")
    if len(kinds := {KINDS[kind] for kind in registry.storage.columns["kind"][parts]}) > 1:
        raise InputError(f"The parts are {' and '.join(sorted(kinds))}. Give them the same kind.")


def _check_is_free(registry: Registry, slot: int) -> None:
    entry, rules = registry.entries[slot], registry.storage.used("pair_rules")
    if entry.geometry.form == "ground":
        raise InputError("The ground is endless, so it cannot be a part. Use a chain or a box.")
    if entry.serial in rules["low"] or entry.serial in rules["high"]:
        raise InputError(
            f"{entry.label!r} is in a set_pair. Fuse the parts first, and then set it."
        )
    if registry.joints.at(entry.serial):
        raise InputError(f"{entry.label!r} has a joint. Fuse the parts first, and then join them.")


def _check_may_change(registry: Registry, slot: int) -> None:
    entry = registry.entries[slot]
    if any(joint.kind == "bead" for joint in registry.joints.at(entry.serial)):
        raise InputError(
            f"{entry.label!r} is a bead, and its centre would leave the wire. Remove the joint."
        )
