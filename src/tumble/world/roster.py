"""Which bodies a world has: adding and removing them, and what the engine need not know of them."""

import re
from dataclasses import dataclass

import numpy as np

from tumble._checks import Floats
from tumble._engine.state import NONE
from tumble.air.drag import Curve, Drag
from tumble.errors import InputError
from tumble.world.figures import Figures
from tumble.world.options import KINDS, Blueprint, sphere_factor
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
    drag: Drag | None
    depth: float | None  # the world's, while its mass is the one that its density gave

    @property
    def radius(self) -> Floats | None:
        return self.figures.radius[[self.ordinal]] if self.figures.form == "circle" else None

    @property
    def dragged_share(self) -> float:
        return float(sphere_factor(self.drag, self.radius, self.depth).item())

    @property
    def label(self) -> str:
        return self.name or f"{self.figures.form}#{self.serial}"


class Roster:
    def __init__(self) -> None:
        self.storage = Storage()
        self.entries: dict[int, Entry] = {}
        """By slot, in order of creation."""
        self.named: dict[str, int] = {}
        self.layers = {"default": 1}
        """The bit of each collision layer."""
        self.created = 0
        self._curves: dict[Curve, int] = {}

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
        bodies["first_curve_point"] = self.place_curve(blueprint.curve)
        bodies["curve_points"] = len(blueprint.curve)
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
                serials[ordinal],
                blueprint.figures,
                ordinal,
                name,
                color,
                blueprint.drag,
                blueprint.depth,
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

    def place_curve(self, curve: Curve) -> int:
        """Where a table of Cd starts in the engine. Bodies with the same one share it."""
        if curve not in self._curves:
            self._curves[curve] = self.storage.count("curve")
            rows = self.storage.extend("curve", len(curve))
            self.storage.tables["curve"][rows] = list(curve)
        return self._curves[curve]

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
        storage.tables["vertices"]["seams"][vertices] = seams = figures.seams()

        slots = storage.take("shapes", len(bodies) * len(sizes)).reshape(len(bodies), len(sizes))
        shapes = np.zeros(slots.shape, storage.tables["shapes"].dtype)
        shapes["body"], shapes["radius"] = bodies[:, None], figures.radius[:, None]
        shapes["first_vertex"], shapes["vertex_count"] = vertices[:, sizes.cumsum() - sizes], sizes
        shapes["friction"] = blueprint.friction[:, None]
        shapes["restitution"] = blueprint.restitution[:, None]
        shapes["endless"], shapes["alive"] = figures.form == "ground", True
        shapes["has_seams"] = np.add.reduceat(seams, sizes.cumsum() - sizes) > 0
        shapes["layer"] = 1
        shapes["leaf"] = shapes["next"] = NONE
        shapes["next"][:, :-1] = slots[:, 1:]
        storage.tables["shapes"][slots] = shapes
        return slots[:, 0]
