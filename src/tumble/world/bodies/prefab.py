"""Bodies and their joints, kept as a pattern to make more of them from."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tumble._checks import Point, show
from tumble._engine.types.data import ANCHOR, DYNAMIC, NONE, SPRING
from tumble._engine.types.model import PairRule
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.group import Bodies
from tumble.world.bodies.pairs import add_rules
from tumble.world.bodies.surfaces import FilterNames
from tumble.world.joints.table import LOADS, JointEntry
from tumble.world.periodic import check_bodies_fit
from tumble.world.registry import NEW_BODIES, Entry, Registry
from tumble.world.storage import Indices, Storage, as_bytes, packed_starts, vertices_of

_KEPT_OF_A_BODY = [
    *("kind", "position", "velocity", "angle", "angular_velocity", "force", "torque"),
    *("mass", "inertia", "inverse_mass", "inverse_inertia", "size", "reach"),
    *("linear_drag", "quadratic_drag", "reynolds", "buoyancy", "lift", "curve_points"),
    *("gravity_scale", "angular_damping", "floor_friction", "disabled"),
]
_NEEDS = ("has_tracks", "has_linkages", "has_special_surfaces", "has_sticky")


class Prefab:
    """Some bodies as they are now, with their joints to each other and to the fixed world.

    `world.add_prefab` makes copies in any world, several times faster than the calls that built
    the first. Nothing that later happens to the originals changes the prefab.
    """

    def __init__(self, bodies: Body | Bodies | Iterable[Body]) -> None:
        registry, slots = _checked(bodies)
        tables = registry.storage.tables
        self._entries = [registry.entries[slot].copy() for slot in slots]
        self._bodies = np.full(len(slots), NEW_BODIES["dynamic"]).view(tables["bodies"].dtype)
        self._bodies[_KEPT_OF_A_BODY] = tables["bodies"][slots][_KEPT_OF_A_BODY]
        curves = {first: curve for curve, first in registry.curves.items() if curve}
        self._curves = {
            int(index): curves[tables["bodies"]["first_curve_point"][slots[index]]]
            for index in np.flatnonzero(self._bodies["curve_points"])
        }
        self._farthest = float(np.abs(self._bodies["position"]).max())
        self._take_shapes(registry, slots)
        self._take_joints(registry, slots)
        self._take_rules(registry)
        self._needs = [flag for flag in _NEEDS if registry.storage.sim[flag]]

    def __repr__(self) -> str:
        return f"<Prefab of {len(self._entries)} bodies and {len(self._joints)} joints>"

    def _take_shapes(self, registry: Registry, slots: list[int]) -> None:
        """Every index becomes one into the prefab's own rows."""
        tables, owned = registry.storage.tables, [registry.shapes_of(slot) for slot in slots]
        ends = np.cumsum([len(shapes) for shapes in owned])
        taken = np.concatenate(owned)
        self._shapes = shapes = tables["shapes"][taken]
        self._vertices = tables["vertices"][vertices_of(tables["shapes"], taken)]
        self._bodies["first_shape"] = np.append(0, ends[:-1])
        shapes["body"] = np.repeat(np.arange(len(slots)), np.diff(ends, prepend=0))
        shapes["first_vertex"] = packed_starts(shapes["vertex_count"])
        shapes["next"] = np.arange(len(shapes)) + 1
        shapes["next"][ends - 1] = NONE
        self._filters: dict[FilterNames, list[int]] = {}
        """The shapes that have each."""
        for index, shape in enumerate(shapes):
            if names := registry.filters.names_in(shape):
                self._filters.setdefault(names, []).append(index)

    def _take_joints(self, registry: Registry, slots: list[int]) -> None:
        places = {slot: index for index, slot in enumerate(slots)} | {ANCHOR: NONE}
        near = {joint for entry in self._entries for joint in registry.joints.at(entry.serial)}
        self._joints = [
            joint.copy()
            for joint in sorted(near, key=lambda joint: joint.serial)
            if joint.kind != "grab" and all(slot in places for slot in joint.slots)
        ]
        taken = [row for joint in self._joints for row in joint.parts.values()]
        self._rows = rows = registry.joints.rows[np.array(taken, np.intp)]
        self._springs = np.count_nonzero(rows["role"] == SPRING)
        for load in LOADS:
            rows[load] = 0
        rows["sibling"], first = np.arange(len(rows)) + 1, 0
        for number, joint in enumerate(self._joints):
            own = rows[first : first + len(joint.parts)]
            joint.slots = tuple(places[slot] for slot in joint.slots)
            own["a"], own["b"] = ([places[slot] for slot in own[end].tolist()] for end in "ab")
            own["serial"], own["owner"], own["sibling"][-1] = number, first, NONE
            first += len(joint.parts)

    def _take_rules(self, registry: Registry) -> None:
        """Each body becomes its place among them, counted from 1, and each layer its name."""
        keys: dict[int, int | str] = {one.serial: n for n, one in enumerate(self._entries, 1)}
        keys |= {-bit: name for name, bit in registry.filters.layers.items()}
        self._rules = [
            (keys[low], keys[high], values)
            for low, high, values in registry.storage.used("pair_rules").copy().tolist()
            if low in keys and high in keys and high > 0
        ]

    def _stamp_rules(self, registry: Registry, made_before: int) -> None:
        def key(end: int | str) -> int:
            return -registry.filters.layers[end] if isinstance(end, str) else made_before + end

        rules = [(*sorted((key(a), key(b))), values) for a, b, values in self._rules]
        add_rules(registry, np.array(rules, PairRule.dtype))

    def _stamp(self, registry: Registry, offset: Point) -> Indices:
        """Add a copy, and return its bodies' slots."""
        self._check_fit(registry, offset)
        if self._rules:
            registry.filters.add_layers({low for low, _, _ in self._rules if isinstance(low, str)})
        filters, made_before = self._filters_in(registry), registry.created
        slots = registry.storage.take("bodies", len(self._bodies))
        shapes = self._stamp_shapes(registry.storage, slots, filters)
        self._stamp_bodies(registry, slots, shapes, offset)
        if self._joints:
            self._stamp_constraints(registry, slots, offset)
        if self._rules:
            self._stamp_rules(registry, made_before)
        for flag in self._needs:
            registry.storage.sim[flag] = True
        return slots

    def _check_fit(self, registry: Registry, offset: Point) -> None:
        registry.check_room(len(self._bodies))
        if self._farthest + max(map(abs, offset)) == math.inf:
            raise InputError(
                f"offset is {show(offset)}, so positions overflow. Give a smaller one."
            )
        if wrap := registry.storage.wrap_x:
            for entry, kind in zip(self._entries, self._bodies["kind"], strict=True):
                check_bodies_fit(wrap if kind == DYNAMIC else None, entry.geometry, entry.ordinal)

    def _filters_in(self, registry: Registry) -> list[dict[str, int]]:
        """Each copy gets groups of its own, so that two dolls collide though one's limbs do not."""
        if not self._filters:
            return []
        filters, copy = registry.filters, registry.created + 1
        filters.add_layers({name for one in self._filters for name in (one.layer, *one.ignores)})
        filters.forget_unused_groups(registry.storage.used("shapes"))
        return [
            filters.fields(layer, ignores, None if group is None else f"{group!r}#{copy}")
            for layer, ignores, group in self._filters
        ]

    def _stamp_shapes(
        self, storage: Storage, bodies: Indices, filters: list[dict[str, int]]
    ) -> Indices:
        shapes, first_vertex = self._shapes, storage.take_vertices(len(self._vertices))
        run = slice(first_vertex, first_vertex + len(self._vertices))
        storage.write("vertices", run, {}, over=as_bytes(self._vertices))
        places = storage.take("shapes", len(shapes))
        links = {
            "body": bodies.take(shapes["body"]),
            "next": _renumbered(shapes["next"], places.tolist(), NONE),
            "first_vertex": first_vertex + shapes["first_vertex"],
        }
        storage.write("shapes", places, links, over=as_bytes(shapes))
        for indices, fields in zip(self._filters.values(), filters, strict=True):
            storage.write("shapes", places[indices], fields)
        return places

    def _stamp_bodies(
        self, registry: Registry, slots: Indices, shapes: Indices, offset: Point
    ) -> None:
        storage, bodies, branch = registry.storage, self._bodies, registry.world_id.branch
        serials = np.arange(registry.created + 1, registry.created + 1 + len(bodies))
        fields = {
            "position": bodies["position"] + offset,
            "first_shape": shapes.take(bodies["first_shape"]),
            "serial": serials,
            "generation": serials,
        }
        storage.write("bodies", slots, fields, over=as_bytes(bodies))
        for index, curve in self._curves.items():
            storage.columns["first_curve_point"][slots[index]] = registry.place_curve(curve)
        storage.mark_edited(slots)
        for slot, one in zip(slots.tolist(), self._entries, strict=True):
            registry.created = serial = registry.created + 1
            traits = (
                one.color,
                one.drag,
                one.depth,
                one.data,
                one.mass_data,
                one.parts,
                one.parts_made,
            )
            registry.entries[slot] = Entry(serial, branch, one.geometry, one.ordinal, None, *traits)

    def _stamp_constraints(self, registry: Registry, slots: Indices, offset: Point) -> None:
        table, storage, rows = registry.joints, registry.storage, self._rows
        table.reap()
        numbers = table.take_rows(len(rows))
        places = np.array(numbers)
        links = {
            "a": _renumbered(rows["a"], slots.tolist(), ANCHOR),
            "b": _renumbered(rows["b"], slots.tolist(), ANCHOR),
            "serial": table.created + 1 + rows["serial"],
            "owner": places.take(rows["owner"]),
            "sibling": _renumbered(rows["sibling"], numbers, NONE),
        }
        storage.write("constraints", places, links, over=as_bytes(rows))
        if self._springs:
            storage.sim["springs"] += self._springs
        storage.columns["refilter"][slots] = storage.sim["joints_changed"] = True
        self._list_joints(registry, slots.tolist(), iter(numbers), offset)

    def _list_joints(
        self, registry: Registry, slots: list[int], rows: Iterator[int], offset: Point
    ) -> None:
        table, branch = registry.joints, registry.world_id.branch
        serials = [*(registry.entries[slot].serial for slot in slots), 0]
        slots.append(ANCHOR)  # NONE indexes the last
        now = registry.storage.sim["time"].item()
        for joint in self._joints:
            parts = dict(zip(joint.parts, rows, strict=False))
            ends = tuple([slots[x] for x in joint.slots]), tuple([serials[x] for x in joint.slots])
            table.created += 1
            entry = JointEntry(table.created, branch, joint.kind, None, *ends, joint.shared, parts)
            table.enter(entry)
            entry.made_at, entry.route, entry.owner = now, joint.route, next(iter(parts.values()))
            if NONE in joint.slots:
                table.move_anchors(entry, ANCHOR, offset)
                table.relink(entry)


def _renumbered(indices: Indices, places: list[int], in_place_of_none: int) -> Indices:
    return np.array([*places, in_place_of_none]).take(indices)  # NONE indexes the last


def _checked(given: object) -> tuple[Registry, list[int]]:
    bodies: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not bodies or not all(isinstance(body, Body) for body in bodies):
        raise InputError(f"bodies is {show(given)}. Give a body, a group or a list of bodies.")
    registry, slots = bodies[0]._registry, [body._live_slot() for body in bodies]
    if any(body._registry is not registry for body in bodies) or len(set(slots)) < len(slots):
        raise InputError(f"bodies is {show(bodies)}. Give bodies of one world, and each once.")
    return registry, slots
