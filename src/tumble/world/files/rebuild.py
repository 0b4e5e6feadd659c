"""Fill the engine's records from a world's description, as any release can."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._archive.container import Document, require
from tumble._checks import LENGTH, derived, floats
from tumble._engine.edits import install_bodies
from tumble._engine.handles.joints import anchors
from tumble._engine.handles.loads import parts_lacking
from tumble._engine.particles.bed import TILE_SIZES
from tumble._engine.runtime.parts import SEAMS, load_parts
from tumble._engine.types.data import DISTANCE, DYNAMIC, NONE, POINT, TERM
from tumble._engine.types.model import DIAGONAL
from tumble.world.bodies.changes import set_drag
from tumble.world.bodies.masses import mass_fields
from tumble.world.bodies.pairs import add_rules
from tumble.world.files.codec import CODEC
from tumble.world.files.columns import COLUMNS, SCALARS, field_of
from tumble.world.joints.kinds import parts_of
from tumble.world.registry import NEEDS, NEW_BODIES, NEW_SHAPE, Registry
from tumble.world.sand.grains import material_fields, new_grains, wake_all_grains
from tumble.world.storage import Indices, Storage, packed_starts
from tumble.world.surroundings import load_surroundings


def rebuild(registry: Registry, document: Document) -> None:
    """`registry` lists the bodies, joints and sands already, and its storage is empty."""
    storage, arrays = registry.storage, document.arrays
    _set_scalars(storage, document)
    for table in ("attractors", "events", "pair_rules", "waters"):
        count = len(arrays[f"{table}/{next(iter(COLUMNS[table]))}"])
        _fill(storage, document, table, storage.extend(table, count))
    load_surroundings(storage)
    slots = _add_bodies(registry, document)
    _add_shapes(storage, document, slots)
    registry.note_surfaces({name: storage.used("shapes")[name] for name in NEEDS})
    add_rules(registry, storage.used("pair_rules")[:0])
    _add_joints(registry, document)
    _add_contacts(storage, document)
    _add_grains(registry, document)

    # Installing the bodies was no step, so what it booked is taken back.
    _set_scalars(storage, document)
    _fill(storage, document, "bodies", slots)
    leaving = slots[~np.isin(slots, list(registry.entries))]
    storage.columns["alive"][leaving] = storage.columns["generation"][leaving] = 0
    storage.mark_edited(np.union1d(leaving, slots[~arrays["bodies/asleep"]]))


def _set_scalars(storage: Storage, document: Document) -> None:
    for name, path in SCALARS.items():
        field_of(storage.record, path)[0] = CODEC.decode(document.content[name])
    storage.sim["settled_ledger"] = storage.sim["ledger"]


def _fill(storage: Storage, document: Document, table: str, rows: Indices) -> None:
    for name, path in COLUMNS[table].items():
        saved, column = document.arrays[f"{table}/{name}"], field_of(storage.tables[table], path)
        require(saved.shape == (len(rows), *column.shape[1:]), f"{table}/{name} is {saved.shape}")
        column[rows] = saved


def _add_bodies(registry: Registry, document: Document) -> Indices:
    """Each goes back to its slot, which handles hold, so that `restore` works between files."""
    storage = registry.storage
    saved = [body for body in document.content["bodies"] if body["slot"] is not None]
    slots = np.array([body["slot"] for body in saved], np.intp)
    free = np.setdiff1d(storage.extend("bodies", slots.max(initial=0)), slots)
    storage.write("bodies", free, {"alive": False, "first_shape": NONE}, NEW_BODIES["static"])
    storage.tables["free_bodies"][: free.size] = free
    storage.set_count("free_bodies", free.size)
    for body in saved:
        fields = {"serial": body["serial"], "generation": body["serial"], "first_shape": NONE}
        storage.write("bodies", body["slot"], fields, over=NEW_BODIES[body["kind"]])
    _fill(storage, document, "bodies", slots)

    columns, moves = storage.columns, storage.columns["kind"][slots] == DYNAMIC
    dynamic = slots[moves]
    require((columns["size"][slots] > 0).all(), "a body has no size")
    storage.write(
        "bodies", dynamic, mass_fields(columns["mass"][dynamic], columns["inertia"][dynamic])
    )
    columns["inverse_inertia"][slots[document.arrays["bodies/fixed_rotation"]]] = 0
    columns["buoyancy"][slots] = 1 - floats("gravity_scale", columns["gravity_scale"][slots])
    for slot in dynamic.tolist():
        if (entry := registry.entries.get(slot)) and entry.drag:
            set_drag(registry, slot, entry.drag)
    by_serial = {body["serial"]: body["slot"] for body in saved}
    for event in storage.used("events"):
        event["a"], event["b"] = (by_serial.get(event[f"serial_{end}"], 0) for end in "ab")
    storage.mark_edited(slots)
    return slots


def _add_shapes(storage: Storage, document: Document, slots: Indices) -> None:
    owners, counts = document.arrays["shapes/body"], document.arrays["shapes/corners"]
    sound = (counts > 0).all() and counts.sum() == len(document.arrays["vertices/point"])
    require(sound and np.isin(owners, slots).all(), "the shapes are garbled")
    shapes, starts = storage.extend("shapes", len(owners)), packed_starts(counts)
    opens = np.diff(owners, prepend=NONE) != 0
    links = {"body": owners, "next": np.where(np.roll(opens, -1), NONE, shapes + 1)}
    storage.write("shapes", shapes, links | {"first_vertex": starts}, over=NEW_SHAPE)
    storage.columns["first_shape"][owners[opens]] = shapes[opens]
    _fill(storage, document, "shapes", shapes)
    _fill(storage, document, "vertices", storage.extend("vertices", counts.sum()))

    vertices, following = storage.used("vertices"), np.arange(counts.sum()) + 1
    following[starts + counts - 1] = starts
    x, y = (floats("vertices/point", vertices["point"])[following] - vertices["point"]).T
    x[starts[counts == 1]] = -1  # so that a lone vertex faces up
    x[starts[counts == 1]] *= -1 if storage.sim["y_down"] else 1
    vertices["normal"] = np.stack([y, -x], axis=1) / np.hypot(x, y)[:, None]
    np.logical_or.at(
        storage.fields["shapes"]["has_internal_edges"],
        shapes.repeat(counts),
        vertices["internal_edges"] & ~DIAGONAL > 0,
    )
    np.maximum.at(storage.columns["reach"], owners.repeat(counts), np.hypot(*vertices["point"].T))


def _add_joints(registry: Registry, document: Document) -> None:
    table = registry.joints
    for saved in document.content["joints"]:
        if entry := table.entries.get(saved["serial"]):
            settings = CODEC.decode({"dict": saved})
            table.add_parts(entry, parts_of(entry.kind, settings))
            rows = table.rows[list(entry.parts.values())]
            solved = rows[(rows["role"] != TERM) & ~rows["idle"]]
            _require_pairs(
                registry.storage, np.stack([solved["a"], solved["b"]], axis=1), "a joint"
            )
            _set_preloads(table.rows, list(entry.parts.values()), settings.get("preloads", 0.0))
            row = table.rows[entry.owner]
            for number, tension in enumerate(settings["tension"] if "terms" in settings else ()):
                row = table.rows[entry.parts[f"term {number}"]]
                row["tension"], row["load"] = tension, (tension, 0)
            row["force"], row["torque"] = settings["force"], settings["torque"]
            if row["kind"] == POINT:
                row["load"] = row["force"]
            elif row["kind"] == DISTANCE:  # format 2 has only the force
                a, b = anchors.call(registry.storage.address, entry.owner)
                pull = row["force"] @ (a - b) / (np.hypot(*(a - b)) or 1.0)
                row["tension"] = settings.get("tension", pull)


def _set_preloads(rows: NDArray[Any], parts: list[int], preloads: Any) -> None:
    rows["preload"][parts] = floats("preloads", preloads)
    rows["preloaded"][parts], rows["compliance"][parts] = rows["preload"][parts].any(axis=1), -1


def _add_contacts(storage: Storage, document: Document) -> None:
    shapes = document.arrays["contacts/shapes"]
    require((shapes >= 0).all(), "a contact has lost its shape")
    _require_pairs(storage, storage.used("shapes")["body"][shapes], "a contact")
    storage.reserve("contacts", len(shapes))
    rows = storage.tables["contacts"][: len(shapes)]
    rows["shape_a"], rows["shape_b"] = shapes.T
    load_parts(parts_lacking.call(storage.address))
    SEAMS.load()  # which only installing them shows the need for
    install_bodies(storage.address, len(rows))
    _fill(storage, document, "contacts", np.arange(len(rows)))
    manifold = rows["manifold"]
    second = np.where(manifold["count"] == 2, manifold["gap2"], np.inf)
    manifold["separation"] = np.minimum(manifold["gap1"], second)
    rows["solved"] = ~(rows["sensor"] | rows["passing"])
    rows["loaded"] = rows["solved"] & (rows["force1"] + rows["force2"] > 0)
    for end in "ab":
        slots = rows[end][rows["loaded"]]
        storage.columns["held"][slots] = storage.columns["kind"][slots] == DYNAMIC


def _require_pairs(storage: Storage, slots: NDArray[np.intp], what: str) -> None:
    moves = (storage.columns["kind"][slots] == DYNAMIC).any(axis=1)
    require((moves & (slots[:, 0] != slots[:, 1])).all(), f"{what} has no body to move")


def _add_grains(registry: Registry, document: Document) -> None:
    storage, count = registry.storage, len(document.arrays["grains/serial"])
    if not count:
        return
    rows = new_grains(storage, count)
    _fill(storage, document, "grains", np.arange(count))
    rows["tangled"] = True  # they may have been saved before they could part
    radius = derived("grains/radius", rows["radius"], LENGTH)
    for sand in registry.sand.sands.values():
        if (own := rows["sand"] == sand.number).any():
            for field, values in material_fields(registry, sand, radius[own]).items():
                rows[field][own] = values
    wake_all_grains(storage)
    bed = storage.sim["bed"]
    bed["counted"], bed["tile"] = count, TILE_SIZES * 2 * radius.mean()
    if document.content["sand_settled"]:
        storage.set_count("disturbed", 0)
