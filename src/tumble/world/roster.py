"""Which bodies a world has: adding and removing them, and what the engine need not know of them."""

import re
from dataclasses import dataclass

import numpy as np

from tumble._engine.state import NONE
from tumble.air.drag import LinearDrag
from tumble.errors import InputError
from tumble.world.figures import Figures
from tumble.world.options import KINDS, Blueprint
from tumble.world.outline import Subject
from tumble.world.storage import Indices, Storage

_AUTOMATIC_LABEL = re.compile(r".+#\d+")


@dataclass(slots=True, eq=False)
class Entry:
    """One body."""

    serial: int
    figures: Figures
    ordinal: int  # within `figures`
    name: str | None
    color: str | None
    drag: LinearDrag | None

    @property
    def label(self) -> str:
        return self.name or f"{self.figures.form}#{self.serial}"


class Roster:
    def __init__(self) -> None:
        self.storage = Storage()
        self.entries: dict[int, Entry] = {}
        """By slot, in order of creation."""
        self.named: dict[str, int] = {}
        self.created = 0

    def add(self, blueprint: Blueprint) -> Indices:
        count, storage = len(blueprint.friction), self.storage
        self._check_names(blueprint)
        slots = storage.take("bodies", count)
        bodies = np.zeros(count, storage.tables["bodies"].dtype)
        for field, values in blueprint.fields.items():
            bodies[field] = values
        points = blueprint.figures.points
        bodies["reach"] = np.hypot(points[..., 0], points[..., 1]).max(axis=1)
        bodies["kind"], bodies["alive"] = KINDS.index(blueprint.kind), True
        bodies["first_edge"] = bodies["agenda_place"] = NONE
        bodies["generation"] = serials = range(self.created + 1, self.created + count + 1)
        bodies["first_shape"] = self._add_shapes(blueprint, slots)
        storage.tables["bodies"][slots] = bodies
        storage.mark_edited(slots)

        self.created += count
        for ordinal, slot in enumerate(slots.tolist()):
            name = blueprint.names[ordinal] if blueprint.names else None
            color = blueprint.colors[ordinal] if blueprint.colors else None
            self.entries[slot] = Entry(
                serials[ordinal], blueprint.figures, ordinal, name, color, blueprint.drag
            )
            if name:
                self.named[name] = slot
        return slots

    def remove(self, slots: Indices) -> None:
        """Handles go stale at once. The next step frees the slots and wakes the neighbours."""
        self.storage.columns["alive"][slots] = False
        self.storage.columns["generation"][slots] = 0
        self.storage.mark_edited(slots)
        for slot in slots.tolist():
            self.named.pop(self.entries.pop(slot).name or "", None)

    def subject(self, slot: int) -> Subject:
        entry, columns = self.entries[slot], self.storage.columns
        return Subject(
            entry.label,
            named=entry.name is not None,
            kind=KINDS[columns["kind"][slot]],
            outlines=(entry.figures.outline(entry.ordinal),),
            mass=float(columns["mass"][slot]),
            color=entry.color,
        )

    def _check_names(self, blueprint: Blueprint) -> None:
        seen = set()
        for name in blueprint.names or ():
            if name in self.named or name in seen:
                raise InputError(f"There is already a body named {name!r}. Choose another name.")
            if _AUTOMATIC_LABEL.fullmatch(name):
                raise InputError(f"The name {name!r} ends as automatic labels do. Drop the #.")
            seen.add(name)

    def _add_shapes(self, blueprint: Blueprint, bodies: Indices) -> Indices:
        """Returns each body's first shape."""
        storage, figures = self.storage, blueprint.figures
        sizes = np.array(figures.hull_sizes)
        vertices = storage.take_vertices(figures.points.size // 2).reshape(figures.points.shape[:2])
        storage.tables["vertices"]["point"][vertices] = figures.points
        storage.tables["vertices"]["normal"][vertices] = figures.normals()

        slots = storage.take("shapes", len(bodies) * len(sizes)).reshape(len(bodies), len(sizes))
        shapes = np.zeros(slots.shape, storage.tables["shapes"].dtype)
        shapes["body"], shapes["radius"] = bodies[:, None], figures.radius[:, None]
        shapes["first_vertex"], shapes["vertex_count"] = vertices[:, sizes.cumsum() - sizes], sizes
        shapes["friction"] = blueprint.friction[:, None]
        shapes["restitution"] = blueprint.restitution[:, None]
        shapes["endless"], shapes["alive"] = figures.form == "ground", True
        shapes["leaf"] = shapes["next"] = NONE
        shapes["next"][:, :-1] = slots[:, 1:]
        storage.tables["shapes"][slots] = shapes
        return slots[:, 0]
