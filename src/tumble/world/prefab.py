"""Bodies and their joints, kept as a pattern to make more of them from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tumble._checks import Point, show
from tumble._engine.state import ANCHOR, DYNAMIC, NONE, SPRING
from tumble.errors import InputError
from tumble.world.bodies import Bodies
from tumble.world.body import Body
from tumble.world.joint_table import JointEntry
from tumble.world.roster import NEW_BODIES, Entry, Roster
from tumble.world.storage import Indices
from tumble.world.wrapping import check_bodies_fit

_KEPT_OF_A_BODY = [
    *("kind", "position", "velocity", "angle", "angular_velocity", "force", "torque"),
    *("mass", "inertia", "inverse_mass", "inverse_inertia", "size", "reach"),
    *("linear_drag", "quadratic_drag", "reynolds", "buoyancy", "curve_points"),
]
_LOADS = ("load", "force", "torque", "mean_force", "mean_torque")


class Prefab:
    """Some bodies as they are now, with their joints to each other and to the fixed world.

    `world.add_prefab` makes copies in any world, several times faster than the calls that built
    the first. Nothing that later happens to the originals changes the prefab.
    """

    def __init__(self, bodies: Body | Bodies | Iterable[Body]) -> None:
        roster, slots = _checked(bodies)
        tables = roster.storage.tables
        self._entries = [roster.entries[slot].copy() for slot in slots]
        self._bodies = np.full(len(slots), NEW_BODIES["dynamic"]).view(tables["bodies"].dtype)
        self._bodies[_KEPT_OF_A_BODY] = tables["bodies"][slots][_KEPT_OF_A_BODY]
        curves = {first: curve for curve, first in roster.curves.items() if curve}
        self._curves = {
            int(index): curves[tables["bodies"]["first_curve_point"][slots[index]]]
            for index in np.flatnonzero(self._bodies["curve_points"])
        }
        self._take_shapes(roster, slots)
        self._take_joints(roster, slots)

    def __repr__(self) -> str:
        return f"<Prefab of {len(self._entries)} bodies and {len(self._joints)} joints>"

    def _take_shapes(self, roster: Roster, slots: list[int]) -> None:
        """Every index becomes one into the prefab's own rows."""
        tables, owned = roster.storage.tables, [roster.shapes_of(slot) for slot in slots]
        ends = np.cumsum([len(shapes) for shapes in owned])
        self._shapes = shapes = tables["shapes"][np.concatenate(owned)]
        runs = zip(shapes["first_vertex"], shapes["vertex_count"], strict=True)
        self._vertices = np.concatenate([tables["vertices"][at : at + n] for at, n in runs])
        self._bodies["first_shape"] = np.append(0, ends[:-1])
        shapes["body"] = np.repeat(np.arange(len(slots)), np.diff(ends, prepend=0))
        shapes["first_vertex"] = np.cumsum(shapes["vertex_count"]) - shapes["vertex_count"]
        shapes["next"], shapes["leaf"], shapes["moved"] = np.arange(len(shapes)) + 1, NONE, False
        shapes["next"][ends - 1] = NONE
        self._filters = {
            index: names
            for index, shape in enumerate(shapes)
            if (names := roster.filters.names_in(shape))
        }

    def _take_joints(self, roster: Roster, slots: list[int]) -> None:
        places = {slot: index for index, slot in enumerate(slots)} | {ANCHOR: NONE}
        near = {joint for entry in self._entries for joint in roster.joints.at(entry.serial)}
        self._joints = [
            joint.copy()
            for joint in sorted(near, key=lambda joint: joint.serial)
            if joint.kind != "grab" and all(slot in places for slot in joint.slots)
        ]
        taken = [row for joint in self._joints for row in joint.parts.values()]
        self._rows = rows = roster.joints.rows[np.array(taken, np.intp)]
        for load in _LOADS:
            rows[load] = 0
        rows["sibling"], first = np.arange(len(rows)) + 1, 0
        for number, joint in enumerate(self._joints):
            own = rows[first : first + len(joint.parts)]
            own["a"], own["b"] = joint.slots = places[joint.slots[0]], places[joint.slots[1]]
            own["serial"], own["owner"], own["sibling"][-1] = number, first, NONE
            first += len(joint.parts)

    def _stamp(self, roster: Roster, offset: Point) -> Indices:
        storage, bodies, shapes = roster.storage, self._bodies, self._shapes
        roster.check_room(len(bodies))
        if wrap := storage.wrap_x:
            for entry, kind in zip(self._entries, bodies["kind"], strict=True):
                check_bodies_fit(wrap if kind == DYNAMIC else None, entry.figures)
        filters = self._filters_in(roster) if self._filters else {}
        first_vertex = storage.take_vertices(len(self._vertices))
        slots, places = storage.take("bodies", len(bodies)), storage.take("shapes", len(shapes))
        serials = roster.created + 1 + np.arange(len(bodies))

        storage.tables["vertices"][first_vertex:][: len(self._vertices)] = self._vertices
        links = {"body": slots[shapes["body"]], "next": _renumbered(shapes["next"], places, NONE)}
        links["first_vertex"] = first_vertex + shapes["first_vertex"]
        storage.write("shapes", places, links, over=_raw(shapes))
        for index, fields in filters.items():
            storage.write("shapes", places[index], fields)
        links = {
            "position": bodies["position"] + offset,
            "first_shape": places[bodies["first_shape"]],
        }
        storage.write(
            "bodies", slots, links | {"serial": serials, "generation": serials}, _raw(bodies)
        )
        for index, curve in self._curves.items():
            storage.columns["first_curve_point"][slots[index]] = roster.place_curve(curve)
        storage.mark_edited(slots)

        for slot, entry in zip(slots.tolist(), self._entries, strict=True):
            roster.created += 1
            roster.entries[slot] = Entry(
                *(roster.created, roster.lineage.branch, entry.figures, entry.ordinal, None),
                *(entry.color, entry.drag, entry.depth, entry.data),
            )
        if self._joints:
            self._stamp_joints(roster, slots, serials, offset)
        return slots

    def _filters_in(self, roster: Roster) -> dict[int, dict[str, int]]:
        """Each copy gets groups of its own, so that two dolls collide though one's limbs do not."""
        roster.filters.forget_unused_groups(roster.storage.used("shapes"))
        filters = {}
        for index, names in self._filters.items():
            group = None if names["group"] is None else f"{names['group']!r}#{roster.created + 1}"
            filters[index] = roster.filters.fields(names["layer"], names["ignores"], group)
        return filters

    def _stamp_joints(
        self, roster: Roster, slots: Indices, serials: Indices, offset: Point
    ) -> None:
        table, storage, rows = roster.joints, roster.storage, self._rows
        table.reap()
        numbers = table.take_rows(len(rows))
        places, fixed = np.array(numbers), rows["a"] == NONE
        links = {
            "a": _renumbered(rows["a"], slots, ANCHOR),
            "b": slots[rows["b"]],
            "serial": table.created + 1 + rows["serial"],
            "owner": places[rows["owner"]],
            "sibling": _renumbered(rows["sibling"], places, NONE),
            "anchor_a": rows["anchor_a"] + fixed[:, None] * offset,
        }
        storage.write("constraints", places, links, over=_raw(rows))
        storage.state["springs"] += np.count_nonzero(rows["role"] == SPRING)
        storage.columns["refilter"][slots] = storage.state["joints_changed"] = True

        bodies, owners, unused = [*slots.tolist(), ANCHOR], [*serials.tolist(), 0], iter(numbers)
        for joint in self._joints:
            (a, b), shared = joint.slots, joint.shared
            table.created += 1
            entry = JointEntry(
                *(table.created, roster.lineage.branch, joint.kind, None, (bodies[a], bodies[b])),
                *((owners[a], owners[b]), shared, dict(zip(joint.parts, unused, strict=False))),
            )
            table.enter(entry)
            if a == NONE:
                entry.shared = shared | {"anchor_a": np.add(shared["anchor_a"], offset)}
                table.relink(entry)


def _raw(rows: Any) -> Any:
    return rows.view(f"V{rows.itemsize}")


def _renumbered(indices: Indices, places: Indices, in_place_of_none: int) -> Indices:
    return np.where(indices == NONE, in_place_of_none, places[indices])


def _checked(given: object) -> tuple[Roster, list[int]]:
    bodies: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not bodies or not all(isinstance(body, Body) for body in bodies):
        raise InputError(f"bodies is {show(given)}. Give a body, a group or a list of bodies.")
    roster, slots = bodies[0]._roster, [body._live_slot() for body in bodies]
    if any(body._roster is not roster for body in bodies) or len(set(slots)) < len(slots):
        raise InputError(f"bodies is {show(bodies)}. Give bodies of one world, and each once.")
    return roster, slots
