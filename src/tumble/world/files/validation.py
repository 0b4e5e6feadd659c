"""Check a loaded world before a kernel sees it. Kernels trust every index and every list."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._archive.container import require
from tumble._archive.values import columns
from tumble._engine.types.data import (
    ANCHOR,
    DYNAMIC,
    LIFTED,
    LINK,
    LINKED,
    NONE,
    SLIDES,
    SPAN,
    STATIC,
    TERM,
)
from tumble._engine.types.events import SQUEEZE
from tumble._engine.types.model import FACES
from tumble._engine.types.particles import TILES, WALL
from tumble._engine.types.solver import SUBSTEP_GROUPS
from tumble.air.drag import Drag
from tumble.world.joints.handles import JOINT_CLASSES
from tumble.world.registry import Registry
from tumble.world.sand.grains import LEAST_CAPACITY
from tumble.world.storage import KEPT_TABLES, Storage

Array = NDArray[Any]

# Each column's least value, and the table that it indexes or the number that it stays below.
RANGES: dict[str, tuple[int, str | int]] = {
    "bodies/kind": (0, STATIC + 1),
    "bodies/substep_group": (0, SUBSTEP_GROUPS),
    "bodies/first_shape": (NONE, "shapes"),
    "shapes/body": (0, "bodies"),
    "shapes/next": (NONE, "shapes"),
    "contacts/a": (0, "bodies"),
    "contacts/b": (0, "bodies"),
    "contacts/shape_a": (0, "shapes"),
    "contacts/shape_b": (0, "shapes"),
    "contacts/manifold/count": (0, 3),
    "constraints/kind": (0, LINKED + 1),
    "constraints/role": (0, LINK + 1),
    "constraints/wrap": (0, LIFTED + 1),
    "shapes/track": (0, FACES + 1),
    "constraints/a": (0, "bodies"),
    "constraints/b": (0, "bodies"),
    "constraints/owner": (0, "constraints"),
    "constraints/sibling": (NONE, "constraints"),
    "nodes/shape": (NONE, "shapes"),
    "nodes/parent": (NONE, "nodes"),
    "events/kind": (0, SQUEEZE + 1),
    "events/a": (0, "bodies"),
    "events/b": (0, "bodies"),
    "moved": (0, "shapes"),
}


def validate(registry: Registry) -> None:
    _check_storage(registry.storage)
    _check_registry(registry)
    _check_grains(registry)


def _check_storage(storage: Storage) -> None:
    found = dict(column for name in KEPT_TABLES for column in columns(name, storage.used(name)))
    for name, (least, limit) in RANGES.items():
        end = storage.count(limit) if isinstance(limit, str) else limit
        require(((found[name] >= least) & (found[name] < end)).all(), f"{name} is out of range")
    _check_bodies(storage)
    _check_shapes(storage)
    _check_tree(storage)
    _check_contacts(storage)
    _check_constraints(storage)
    _runs("curve", found["grains/first_curve_point"], found["grains/curve_points"], 0, storage)


def _check_registry(registry: Registry) -> None:
    """Python writes these numbers into the records, or looks rows up by them."""
    storage, table = registry.storage, registry.joints
    bodies, rows = storage.used("bodies"), storage.used("constraints")
    _same("the list of bodies", [ANCHOR, *registry.entries], bodies["alive"])
    for slot, entry in registry.entries.items():
        body = bodies[slot]
        sound = body["generation"] == body["serial"] == entry.serial <= registry.created
        sound &= isinstance(entry.drag, Drag | None) and isinstance(entry.name, str | None)
        require(sound and entry.geometry.outlines(entry.ordinal), f"{entry.label!r} is garbled")
    owned = list(table.free_rows)
    require(not rows["alive"][owned].any(), "a joint's row is also free")
    for joint in table.entries.values():
        owned += joint.parts.values()
        parts = rows[list(joint.parts.values())]
        sound = joint.kind in JOINT_CLASSES and {*parts["a"], *parts["b"]} == {*joint.slots}
        sound &= _is_sound_linkage(parts, storage) and _is_sound_bead(parts, storage)
        terms = len(joint.route) - 1 if joint.kind == "string" else 2 * (joint.kind == "gear")
        sound &= np.count_nonzero(parts["role"] == TERM) == terms
        sound &= (
            parts["sibling"].tolist() == [*joint.parts.values(), NONE][1:] or not parts["alive"][0]
        )
        sound &= joint.shared.keys() <= set(rows.dtype.names or ())
        require(sound, f"{joint.label!r} is garbled")
    _same("the list of joints", owned, np.ones(len(rows), bool))
    for curve, first in registry.curves.items():
        require(0 <= first <= storage.count("curve") - len(curve), "a drag table is out of range")


def _is_sound_linkage(parts: Array, storage: Storage) -> bool:
    """Links to a dynamic body, and then terms, the last of which is on no wheel."""
    links, terms = np.flatnonzero(parts["role"] == LINK), np.flatnonzero(parts["role"] == TERM)
    if not len(links) + len(terms):
        return bool((parts["kind"] < SPAN).all())
    ordered = np.array_equal([*links, *terms], np.arange(len(links) + len(terms)))
    return bool(
        ordered
        and len(links)
        and len(terms)
        and storage.sim["has_linkages"]
        and (storage.columns["kind"][parts["b"][0]] == DYNAMIC or parts["idle"].all())
        and parts["wrap"][terms[-1]] == SLIDES
    )


def _is_sound_bead(parts: Array, storage: Storage) -> bool:
    wires = storage.columns["first_shape"][parts["a"][parts["rides"]]]
    return bool(((wires != NONE) & (storage.tables["shapes"]["track"][wires] > 0)).all())


def _check_bodies(storage: Storage) -> None:
    bodies, awake = storage.used("bodies"), storage.used("awake")
    require(len(bodies) and bodies["kind"][ANCHOR] == STATIC, "the fixed world is missing")
    in_use = bodies["alive"] | bodies["edited"]
    _same("free_bodies", storage.used("free_bodies"), ~in_use)
    _same("edited", storage.used("edited"), bodies["edited"])
    _same("awake", awake, bodies["awake"] & in_use)
    require((bodies["slot"][awake] == np.arange(len(awake))).all(), "bodies/slot is garbled")
    require((bodies["queue_place"][ANCHOR + 1 :] == NONE).all(), "an impact is left over")
    require((bodies["first_shape"][1:] != NONE)[bodies["alive"][1:]].all(), "a body has no shape")
    _runs("curve", bodies["first_curve_point"], bodies["curve_points"], 0, storage)


def _check_shapes(storage: Storage) -> None:
    shapes, bodies = storage.used("shapes"), storage.used("bodies")
    alive = shapes["alive"]
    _same("free_shapes", storage.used("free_shapes"), ~alive)
    _runs("vertices", shapes["first_vertex"][alive], shapes["vertex_count"][alive], 1, storage)
    counts = shapes["vertex_count"][alive & (shapes["track"] > 0)]
    sound = (counts >= 4).all() and (counts % 3 == 1).all()
    require(sound and storage.sim["has_tracks"] >= (len(counts) > 0), "a track is garbled")
    _chains("shapes", bodies["first_shape"], shapes["next"], shapes["body"], alive)
    require((bodies["alive"] | bodies["edited"])[shapes["body"][alive]].all(), "a shape is astray")
    _same("moved", storage.used("moved"), storage.tables["proxies"]["moved"][: len(alive)] & alive)


def _check_tree(storage: Storage) -> None:
    nodes, shapes = storage.used("nodes"), storage.used("shapes")
    proxies = storage.tables["proxies"][: len(shapes)]
    require(shapes["alive"][proxies["in_tree"]].all(), "a removed shape is in the tree")
    index, leaves = np.arange(len(nodes)), nodes["shape"] != NONE
    ordered = (nodes["parent"] < index) & (index < nodes["skip"]) & (nodes["skip"] <= len(nodes))
    _same("nodes/shape", nodes["shape"][leaves], proxies["in_tree"])
    matched = proxies["leaf"][nodes["shape"][leaves]] == index[leaves]
    require(ordered.all() and matched.all(), "the tree of boxes is garbled")


def _check_contacts(storage: Storage) -> None:
    contacts, bodies, shapes = (storage.used(name) for name in ("contacts", "bodies", "shapes"))
    alive, edges = contacts["alive"], storage.tables["edges"][: 2 * len(contacts)]
    _same("free_contacts", storage.used("free_contacts"), ~alive)
    _same("active", storage.used("active"), contacts["listed"])
    for side in ("shape_a", "shape_b"):
        require(shapes["alive"][contacts[side][alive]].all(), "a contact has lost its shape")
    owners, linked = _both_sides(contacts, "a", "b"), alive.repeat(2)
    _chains("contacts", bodies["first_edge"], edges["next"], owners, linked)
    _tally("bodies/pair_count", bodies["pair_count"], owners[linked])
    previous, followed = np.full(len(edges), NONE), np.flatnonzero(linked & (edges["next"] != NONE))
    previous[edges["next"][followed]] = followed
    far = (edges["body"] == _both_sides(contacts, "b", "a")) & (
        edges["shape"] == _both_sides(contacts, "shape_b", "shape_a")
    )
    require(far[linked].all(), "an edge leads astray")
    require((edges["previous"] == previous)[linked].all(), "edges/previous is garbled")


def _check_constraints(storage: Storage) -> None:
    rows, bodies = storage.used("constraints"), storage.used("bodies")
    alive, index = rows["alive"], np.arange(len(rows))
    firsts = np.where(alive & (rows["owner"] == index), index, NONE)
    _chains("joints' parts", firsts, rows["sibling"], rows["owner"], alive)
    owners, linked = _both_sides(rows, "a", "b"), alive.repeat(2)
    require(bodies["alive"][owners[linked]].all(), "a joint has lost its body")
    if storage.sim["joints_changed"]:  # the next step rebuilds the lists of these bodies
        require((np.delete(bodies["first_joint"], owners) == NONE).all(), "a joint is astray")
    else:
        linked &= ~rows["idle"].repeat(2)
        following = _both_sides(rows, "next_at_a", "next_at_b")
        _chains("joints", bodies["first_joint"], following, owners, linked & (owners != ANCHOR))
        _tally("bodies/joint_count", bodies["joint_count"], owners[linked])


def _both_sides(rows: Array, a: str, b: str) -> Array:
    """In the order of edges: 2 × row + side."""
    return np.stack([rows[a], rows[b]], axis=1).ravel()


def _same(name: str, listed: Any, flagged: Array) -> None:
    """A list must name each flagged row once, or appending to it could overflow."""
    require(np.array_equal(np.sort(listed), np.flatnonzero(flagged)), f"{name} is garbled")


def _tally(name: str, counts: Array, owners: Array) -> None:
    require(np.array_equal(counts, np.bincount(owners, minlength=len(counts))), f"{name} is wrong")


def _runs(table: str, first: Array, count: Array, least: int, storage: Storage) -> None:
    inside = (first >= 0) & (count >= least) & (first.astype(int) + count <= storage.count(table))
    require(inside.all(), f"a run of {table} is out of range")


def _chains(name: str, firsts: Array, following: Array, owners: Array, members: Array) -> None:
    """Each member must be in its owner's linked list, once, and every list must end."""
    targets = np.concatenate([firsts, following[members]])
    holders = np.concatenate([np.arange(len(firsts)), owners[members]])
    real = targets != NONE
    _same(f"a list of {name}", targets[real], members)
    ahead = np.append(np.where(members, following, NONE), NONE)  # NONE indexes the last
    for _ in range(len(ahead).bit_length()):
        ahead = ahead[ahead]
    sound = (owners[targets[real]] == holders[real]).all() and (ahead == NONE).all()
    require(sound, f"a list of {name} is garbled")


def _check_grains(registry: Registry) -> None:
    storage, catalog = registry.storage, registry.sand
    grains, (left, right) = storage.used("grains"), storage.sim["wrap"]
    require(left == right == 0 or 0 < right - left < np.inf, "wrap_x is garbled")
    require(storage.count("tiles") in (0, TILES), "tiles is garbled")
    if not len(grains):
        return
    roomy = storage.count("tiles") and len(storage.tables["grains"]) >= LEAST_CAPACITY
    require(roomy, "the sand has no room")
    serials = np.concatenate([[0], grains["serial"], [catalog.grains_made + 1]])
    require((np.diff(serials) > 0).all() and serials[-1] <= WALL, "grains/serial is garbled")
    numbers = [sand.number for sand in catalog.sands.values()]
    require(np.isin(grains["sand"], numbers).all(), "a grain has lost its sand")
    for field in ("radius", "mass"):
        require((np.isfinite(grains[field]) & (grains[field] > 0)).all(), f"a {field} is garbled")
