"""Which bodies a world has: adding and removing them, and what the engine need not know of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from threading import RLock
from typing import Any

import numpy as np

from tumble._checks import Floats
from tumble._engine.types.data import ANCHOR, DYNAMIC, NONE, STATIC
from tumble._engine.types.model import DIAGONAL
from tumble.air.drag import Curve, Drag
from tumble.errors import InputError
from tumble.recording.subjects import Subject
from tumble.world.bodies.definition import FILTERS, BodyDefinition
from tumble.world.bodies.geometry import Geometry
from tumble.world.bodies.mass_data import MassData, PartEntry, solid_area
from tumble.world.bodies.masses import sphere_factor
from tumble.world.bodies.options import KINDS
from tumble.world.bodies.surfaces import Filters
from tumble.world.fields.field import Fields
from tumble.world.impulses import Agenda
from tumble.world.joints.table import JointTable
from tumble.world.sand.catalog import Catalog
from tumble.world.sand.grains import wake_all_grains
from tumble.world.storage import Indices, Slots, Storage, blank
from tumble.world.world_id import Retired, WorldId

MOST_BODIES = 1_000_000
_AUTOMATIC_LABEL = re.compile(r".+#\d+")
NEW_BODIES = {
    name: blank(
        "bodies",
        kind=kind,
        alive=True,
        booked_energy=np.nan,
        first_edge=NONE,
        first_joint=NONE,
        queue_place=NONE,
        gravity_scale=1.0,
    )
    for kind, name in enumerate(KINDS)
}
NEEDS = {
    "track": ["has_tracks"],
    "static_friction": ["has_special_surfaces"],
    "sticky": ["has_special_surfaces", "has_sticky"],
}
NEW_SHAPE = blank("shapes", alive=True, layer=1)


@dataclass(slots=True, weakref_slot=True, eq=False)
class Entry:
    """One body."""

    serial: int
    branch: int  # that made it
    geometry: Geometry
    ordinal: int  # within `geometry`
    name: str | None
    color: str | None
    drag: Drag | None
    depth: float | None  # the world's, while its mass is the one that its density gave

    data: Any = None
    mass_data: MassData | None = None
    """While it is not dynamic."""
    parts: tuple[PartEntry, ...] = ()
    parts_made: int = 0

    # These only spare work, and no file holds them.
    air: tuple[Any, ...] = ()
    """The numbers of `drag`, once they have been needed again."""
    was_dynamic_with: MassData | None = None

    def copy(self) -> "Entry":
        return Entry(*_entry_fields(self))

    @property
    def radius(self) -> Floats | None:
        """Of a circle, as the drag laws take it."""
        is_circle = self.geometry.form == "circle"
        return np.array([self.geometry.radius_of(self.ordinal)]) if is_circle else None

    def part_labels(self, known: tuple[str, ...] = ()) -> tuple[str, ...]:
        """By their numbers. Those that have gone keep what is `known` of them."""
        if not self.parts:
            return known
        labels = [*known, *[""] * (self.parts[-1].number - len(known))]
        for part in self.parts:
            labels[part.number - 1] = part.name or f"{part.form}#{part.number}"
        return tuple(labels)

    def area(self) -> float:
        """Of the shapes that give it its mass."""
        geometry = self.geometry
        if geometry.hull_sizes:
            area = geometry.area
            return area.item(self.ordinal) if type(area) is np.ndarray else area
        if geometry.solid_area is None:
            geometry.solid_area = solid_area(geometry.parts, self.parts)
        return geometry.solid_area

    @property
    def dragged_share(self) -> float:
        return float(sphere_factor(self.drag, self.radius, self.depth).item())

    @property
    def label(self) -> str:
        return self.name or f"{self.geometry.form}#{self.serial}"


SHORTCUTS = {"air": (), "was_dynamic_with": None}
_entry_fields = attrgetter(*(field.name for field in fields(Entry)))


class Registry:
    """All that a world holds. Handles reach their world through it."""

    def __init__(self, storage: Storage | None = None) -> None:
        self.storage = storage or Storage()
        self.world_id = WorldId()
        self.lock = RLock()
        """Held through a step, and by each call that runs a kernel or may move a table."""
        self.restores = 0
        self.changes = 0
        """To how bodies look."""
        self.depth = 1.0
        self.threads: int | None = None
        self.entries: dict[int, Entry] = {}
        """By slot, in order of creation."""
        self.named: dict[str, int] = {}
        self.departing: dict[int, Entry] = {}
        """By serial number: removed since the last step. The next one's events may name them."""
        self.departed: dict[int, Entry] = {}
        self.retired: Retired[Entry] = Retired()
        self.filters = Filters()
        self.joints = JointTable(self.storage, self.world_id)
        self.fields = Fields()
        self.sand = Catalog()
        self.impulses = Agenda()
        """Those still to come, the earliest first."""
        self.created = 0
        self.curves: dict[Curve, int] = {}
        if storage is None:
            self._add_anchor()

    @property
    def version(self) -> tuple[int, int, int]:
        """Changes when a body is added, removed or looks different, or a snapshot is restored."""
        return self.created, len(self.entries), self.restores + self.changes

    def __reduce__(self) -> tuple[Any, ...]:
        """The storage comes first, since a body's data may lead to a world that needs it."""
        return Registry, (self.storage,), {k: v for k, v in vars(self).items() if k != "lock"}

    def _add_anchor(self) -> None:
        self.storage.extend("bodies", 1)
        anchor = self.storage.tables["bodies"][ANCHOR]
        anchor["kind"], anchor["alive"] = STATIC, True
        anchor["rotation"], anchor["size"] = (1, 0), np.inf
        anchor["first_shape"] = anchor["first_edge"] = anchor["first_joint"] = NONE

    def check_room(self, count: int) -> None:
        if len(self.entries) + count > MOST_BODIES:
            raise InputError(
                f"That would make {len(self.entries) + count:,} bodies, and a world holds "
                f"{MOST_BODIES:,}. Use fewer, or for small discs add_sand."
            )

    def add(self, definition: BodyDefinition, adopted: Indices | None = None) -> Slots:
        """`adopted` are existing shapes for one new body to take over."""
        count, storage, fields = definition.count, self.storage, definition.fields
        if definition.names:
            self.check_names(definition.names)
        if definition.filters:
            definition.surface |= self.filter_fields(definition.filters)
        if count == 0:
            return np.zeros(0, np.intp)
        if definition.curve:
            fields["first_curve_point"] = self.place_curve(definition.curve)
            fields["curve_points"] = len(definition.curve)
        slots, first = storage.take("bodies", count), self.created + 1
        serials = first if count is None else first + np.arange(count)
        fields["generation"] = fields["serial"] = serials
        fields["reach"] = definition.geometry.reach()
        if adopted is None:
            fields["first_shape"] = self._add_shapes(definition, slots)
        else:
            storage.write("shapes", adopted, {"body": slots, "next": [*adopted[1:], NONE]})
            fields["first_shape"], fields["refilter"] = adopted[0], True
        storage.write("bodies", slots, fields, over=NEW_BODIES[definition.kind])
        storage.mark_edited(slots)

        self._list(definition, [slots] if count is None else slots.tolist())
        return slots

    def filter_fields(self, options: Mapping[str, Any]) -> dict[str, int]:
        """For the shapes of a new body."""
        if "group" in options:
            self.filters.forget_unused_groups(self.storage.used("shapes"))
        return self.filters.fields(**{name: options[name] for name in FILTERS if name in options})

    def remove(self, slots: Slots) -> None:
        """Handles go stale at once. The next step frees the slots and wakes the neighbours."""
        self.storage.columns["alive"][slots] = False
        self.storage.columns["generation"][slots] = 0
        self.storage.mark_edited(slots)
        for slot in [slots] if isinstance(slots, int) else slots.tolist():
            entry = self.entries.pop(slot)
            if entry.name:
                del self.named[entry.name]
            self.departing[entry.serial] = entry
            self.retired.add(entry)
            self.joints.remove_at(entry.serial)
        if self.impulses:
            self.impulses.keep_only(self.entries)

    def rename(self, slot: int, name: str | None) -> None:
        entry = self.entries[slot]
        if name and name != entry.name:
            self.check_name(name)
        self.named.pop(entry.name or "", None)
        entry.name, self.changes = name, self.changes + 1
        if name:
            self.named[name] = slot

    def find(self, slot: int, serial: int) -> Entry | None:
        """A body that is here, or has only just gone."""
        entry = self.entries.get(slot)
        if entry and entry.serial == serial:
            return entry
        return self.departing.get(serial) or self.departed.get(serial)

    def retire_departed(self) -> None:
        """After these lists were filled from a snapshot. Events can give handles on them."""
        self.retired.update((self.departing | self.departed).values())
        self.joints.retired.update(self.joints.departed.values())

    def begin_step(self) -> None:
        """Forget what only the last step's events could name."""
        if self.departing or self.departed or self.joints.departed:
            self.departed, self.departing, self.joints.departed = self.departing, {}, {}

    def forget_step(self) -> None:
        """After a step of no time. Forces that were applied for it have had nothing to act on."""
        with self.lock:
            storage = self.storage
            storage.set_count("events", 0)
            storage.sim["events_lost"] = 0
            storage.probed = 0
            storage.write("bodies", storage.used("edited"), {"step_force": 0, "step_torque": 0})

    def serve(self) -> None:
        """Do what the engine has paused for."""
        self.joints.list_new_welds()
        self.storage.make_room()

    def dynamic_slots(self) -> Indices:
        bodies = self.storage.used("bodies")
        return np.flatnonzero(bodies["alive"] & ~bodies["disabled"] & (bodies["kind"] == DYNAMIC))

    def disturb_all(self, only_with_drag: bool = False) -> None:
        """Something that dynamic bodies and grains feel has changed."""
        wake_all_grains(self.storage)
        slots, columns = self.dynamic_slots(), self.storage.columns
        if only_with_drag:
            slots = slots[columns["linear_drag"][slots] + columns["quadratic_drag"][slots] > 0]
        self.storage.mark_edited(slots)

    def shapes_of(self, slot: int) -> Indices:
        shapes, following = [], self.storage.tables["shapes"]["next"]
        shape = self.storage.columns["first_shape"][slot]
        while shape != NONE:
            shapes.append(shape)
            shape = following[shape]
        return np.array(shapes, np.intp)

    def place_curve(self, curve: Curve) -> int:
        """Where a table of Cd starts in the engine. Bodies with the same one share it."""
        if curve not in self.curves:
            self.curves[curve] = self.storage.count("curve")
            rows = self.storage.extend("curve", len(curve))
            self.storage.tables["curve"][rows] = list(curve)
        return self.curves[curve]

    def subject(self, slot: int) -> Subject:
        entry, columns = self.entries[slot], self.storage.columns
        return Subject(
            entry.label,
            named=entry.name is not None,
            kind=KINDS[columns["kind"][slot]],
            outlines=entry.geometry.outlines(entry.ordinal),
            mass=float(columns["mass"][slot]),
            color=entry.color,
            sensor=self.is_sensor(slot),
            inertia=float(columns["inertia"][slot]),
            parts=entry.part_labels(),
        )

    def is_sensor(self, slot: int) -> bool:
        sensor = self.storage.fields["shapes"]["sensor"]
        return bool(
            sensor[self.storage.columns["first_shape"][slot]] and sensor[self.shapes_of(slot)].all()
        )

    def is_free(self, name: str) -> bool:
        return name not in self.named and all(x.name != name for x in self.sand.sands.values())

    def check_names(self, names: Iterable[str]) -> None:
        seen: set[str] = set()
        for name in names:
            self.check_name(name, name in seen)
            seen.add(name)

    def check_name(self, name: str, is_taken: bool = False) -> None:
        """Bodies and sands share their names, since a recording finds both by them."""
        for sand in self.sand.sands.values():
            if sand.name == name:
                raise InputError(f"There is already a sand named {name!r}. Choose another name.")
        if is_taken or name in self.named:
            raise InputError(f"There is already a body named {name!r}. Choose another name.")
        if "#" in name and _AUTOMATIC_LABEL.fullmatch(name):
            raise InputError(f"The name {name!r} ends as automatic labels do. Drop the #.")

    def _list(self, definition: BodyDefinition, slots: list[int]) -> None:
        first, self.created = self.created + 1, self.created + len(slots)
        for ordinal, slot in enumerate(slots):
            name = definition.names[ordinal] if definition.names else None
            color = definition.colors[ordinal] if definition.colors else None
            self.entries[slot] = Entry(
                first + ordinal,
                self.world_id.branch,
                definition.geometry,
                ordinal,
                name,
                color,
                definition.drags[ordinal],
                definition.depth,
                definition.data,
                definition.mass_data[ordinal] if definition.mass_data else None,
            )
            if name:
                self.named[name] = slot

    def _add_shapes(self, definition: BodyDefinition, bodies: Slots) -> Slots:
        """Returns each body's first shape."""
        storage, geometry, fields = self.storage, definition.geometry, definition.surface
        (count, each, _), internal_edges = geometry.points.shape, geometry.internal_edges()
        first = storage.take_vertices(count * each)
        run, vertices = slice(first, first + count * each), storage.fields["vertices"]
        vertices["point"][run] = geometry.points.reshape(-1, 2)
        normals = geometry.normals() if count == 1 else np.tile(geometry.normals(), (count, 1))
        vertices["normal"][run], vertices["internal_edges"][run] = (
            normals,
            internal_edges if count == 1 else 0,
        )
        if geometry.form == "ground" and storage.sim["y_down"]:
            vertices["normal"][run] = (0, -1)
        vertices["seams"][run] = 0
        starts = first if definition.count is None else first + each * np.arange(count)

        fields["body"], fields["radius"] = bodies, geometry.radius
        fields["endless"], shapes, end = geometry.form == "ground", NONE, each
        for number, size in reversed(list(enumerate(geometry.hull_sizes))):
            end -= size
            if geometry.sections:
                fields["track"], _, fields["sharpest"] = geometry.sections[number]
            fields["first_vertex"], fields["vertex_count"] = starts + end, size
            fields["has_internal_edges"], fields["next"] = (
                any(flags & ~DIAGONAL for flags in internal_edges[end : end + size]),
                shapes,
            )
            shapes = storage.take("shapes", definition.count)
            storage.write("shapes", shapes, fields, over=NEW_SHAPE)
        self.note_surfaces(fields)
        return shapes

    def note_surfaces(self, shapes: Mapping[str, Any]) -> None:
        """Have the engine load what some fields of shapes need."""
        for field in NEEDS.keys() & shapes.keys():
            if np.count_nonzero(shapes[field]):
                for flag in NEEDS[field]:
                    self.storage.sim[flag] = True
