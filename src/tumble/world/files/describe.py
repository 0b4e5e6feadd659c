"""Describe a world in users' terms, as format 3 holds it. `docs/files.md` lists every name."""

import json
from typing import Any

import numpy as np

from tumble._archive.container import Arrays, Document
from tumble._checks import show
from tumble._engine.types.data import ANCHOR, DYNAMIC, TERM
from tumble.errors import InputError
from tumble.world.bodies.options import KINDS
from tumble.world.files.codec import CODEC, encode_catalog
from tumble.world.files.columns import COLUMNS, SCALARS, field_of
from tumble.world.joints.kinds import settings_of
from tumble.world.joints.table import JointEntry, JointTable
from tumble.world.registry import SHORTCUTS, Entry, Registry
from tumble.world.running.measuring import measured_contacts
from tumble.world.storage import vertices_of


def describe(registry: Registry, depth: float) -> Document:
    storage, joints = registry.storage, registry.joints
    slots = _slots_in_use(registry)
    measured_contacts(registry)  # so that joints have the forces that a user would read
    every_joint = [*joints.departed.values(), *joints.entries.values()]
    content = {name: field_of(storage.record, path)[0].tolist() for name, path in SCALARS.items()}
    content |= {
        "id": registry.world_id.root,
        "depth": depth,
        "threads": registry.threads,
        "layers": list(registry.filters.layers),
        "groups": list(registry.filters.groups.items()),
        "bodies_made": registry.created,
        "joints_made": joints.created,
        "sand_settled": storage.used("grains")["asleep"].all() and not storage.sim["bed"]["edited"],
    }
    content = {name: CODEC.encode(value) for name, value in content.items()}
    content |= _describe_bodies(registry, slots) | {"sand": encode_catalog(registry.sand)}
    content["joints"] = [_describe_joint(joints, entry) for entry in every_joint]
    content["impulses"] = [due._asdict() for due in registry.impulses]
    return Document(3, content, _arrays(registry, list(slots.values())))


def _slots_in_use(registry: Registry) -> dict[Entry, int]:
    """A body that was removed since the last step has yet to wake what rested on it."""
    bodies = registry.storage.used("bodies")
    leaving = {int(bodies["serial"][slot]): int(slot) for slot in np.flatnonzero(bodies["edited"])}
    slots = {entry: slot for slot, entry in registry.entries.items()}
    return slots | {one: leaving[n] for n, one in registry.departing.items() if n in leaving}


def _arrays(registry: Registry, slots: list[int]) -> Arrays:
    storage = registry.storage
    shapes = np.concatenate([registry.shapes_of(slot) for slot in (ANCHOR, *slots)])
    rows = {name: storage.used(name) for name in COLUMNS} | {
        "contacts": measured_contacts(registry)
    }
    rows["vertices"] = rows["vertices"][vertices_of(rows["shapes"], shapes)]
    bodies = rows["bodies"] = rows["bodies"][slots]
    rows["shapes"], contacts = rows["shapes"][shapes], rows["contacts"]
    numbers = np.full(storage.count("shapes"), -1)
    numbers[shapes] = np.arange(len(shapes))
    ends = numbers[np.stack([contacts["shape_a"], contacts["shape_b"]], axis=1)]
    kept = contacts["alive"] & (contacts["touching"] | contacts["solved"] | contacts["passing"])
    kept &= (ends >= 0).all(axis=1)
    # Some are left from before a change that the next step has yet to take in.
    owners = storage.used("shapes")["body"][[contacts["shape_a"], contacts["shape_b"]]]
    kept &= (owners == [contacts["a"], contacts["b"]]).all(axis=0)
    kept &= (storage.columns["kind"][owners] == DYNAMIC).any(axis=0)
    kept &= ~storage.columns["disabled"][owners].any(axis=0)
    rows["contacts"] = contacts[kept]
    return {
        f"{table}/{name}": field_of(rows[table], path)
        for table, names in COLUMNS.items()
        for name, path in names.items()
    } | {
        "bodies/asleep": ~(bodies["awake"] | bodies["edited"]),
        "bodies/fixed_rotation": bodies["inverse_inertia"] == 0,
        "shapes/body": rows["shapes"]["body"],
        "contacts/shapes": ends[kept],
    }


def _describe_bodies(registry: Registry, slots: dict[Entry, int]) -> dict[str, Any]:
    """A whole group shares its drag law and its data, so each of those is stored once."""
    laws: dict[int, tuple[int, Any]] = {}
    data: dict[int, tuple[int, Any]] = {}
    bodies, gone = [], (registry.departed | registry.departing).values()
    for entry in [*slots, *(entry for entry in gone if entry not in slots)]:
        slot = slots.get(entry)
        present = slot is not None and registry.entries.get(slot) is entry
        if id(entry.drag) not in laws:
            laws[id(entry.drag)] = len(laws), CODEC.encode(entry.drag)
        if id(entry.data) not in data:
            data[id(entry.data)] = len(data), _plain_data(entry, present)
        body = CODEC.encode_fields(
            entry, leave_out=("geometry", "ordinal", "drag", "data", *SHORTCUTS)
        )
        body |= {"slot": slot, "removed": not present, "form": entry.geometry.form}
        body["kind"] = None if slot is None else KINDS[registry.storage.columns["kind"][slot]]
        body["outlines"] = CODEC.encode(entry.geometry.outlines(entry.ordinal))
        bodies.append(body | {"drag": laws[id(entry.drag)][0], "data": data[id(entry.data)][0]})
    pools = {"drag_laws": laws, "data": data}
    return {"bodies": bodies} | {key: [x for _, x in pool.values()] for key, pool in pools.items()}


def _plain_data(entry: Entry, present: bool) -> Any:
    """JSON would quietly turn a tuple into a list, and a number that is a key into text."""
    try:
        if json.loads(json.dumps(entry.data, allow_nan=False)) == entry.data:
            return entry.data
    except (TypeError, ValueError, RecursionError):
        pass
    if not present:  # a body that has gone should not stand in the way
        return None
    raise InputError(
        f"The data of {entry.label!r} is {show(entry.data)}, which JSON cannot hold as it is. "
        "Use only text, finite numbers, booleans, None, lists and dicts with text keys, "
        "or use pickle."
    )


def _describe_joint(table: JointTable, entry: JointEntry) -> dict[str, Any]:
    joint = {name: getattr(entry, name) for name in ("serial", "branch", "kind", "name")}
    joint |= {"bodies": entry.body_serials, "broken": not table.is_whole(entry)}
    if table.is_whole(entry):
        rows = table.rows[list(entry.parts.values())]
        joint |= settings_of(dict(zip(entry.parts, rows, strict=True)), entry.slots)
        if "terms" in joint:
            joint["tension"] = rows["tension"][rows["role"] == TERM].tolist()
        elif "distance" in entry.parts:
            joint["tension"] = rows["tension"].sum()
        joint |= {"force": rows["force"].sum(axis=0).tolist(), "torque": rows["torque"].sum()}
        if rows["preloaded"].any():
            joint["preloads"] = (rows["preload"] * rows["preloaded"][:, None]).tolist()
    return {name: CODEC.encode(value) for name, value in joint.items()}
