"""What touches now, and what happened in the last step."""

from dataclasses import dataclass
from struct import Struct
from typing import Any

import numpy as np

from tumble._checks import Floats, show
from tumble._engine.tolerances import SLOP
from tumble._engine.types import data
from tumble._engine.types.data import NONE
from tumble._engine.types.events import BREAK
from tumble.errors import InputError
from tumble.recording.events import EventKind, details_of
from tumble.world.bodies.body import Body
from tumble.world.bodies.part import Part
from tumble.world.joints.handles import joint_handle
from tumble.world.joints.joint import Joint
from tumble.world.readonly import FLOAT, Reading, pack_pair, reading
from tumble.world.registry import Registry
from tumble.world.running.measuring import are_touching, measured_bytes, measured_contacts

_ROW: Any = data.Contact.dtype
_AT = {name: _ROW.fields[name][1] for name in _ROW.names}
_AT |= {name: _AT["manifold"] + at for name, (_, at, *_) in _ROW["manifold"].fields.items()}
_COUNT, _NORMAL = _AT["count"], _AT["normal"]
_one_number, _two_numbers = Struct("d").unpack_from, Struct("2d").unpack_from


class _Pair:
    __slots__ = ()
    a: Any
    b: Any
    part_a: Any
    part_b: Any
    normal: Any

    def __contains__(self, item: object) -> bool:
        return item is not None and item in (self.a, self.b, self.part_a, self.part_b)

    def other(self, body: Body) -> Any:
        """The body that is not `body`, or None if `body` is neither."""
        return self.b if body == self.a else self.a if body == self.b else None

    def part_of(self, body: Body) -> Part | None:
        """Which part of a compound it was. None of any other body."""
        part: Part | None = self.part_b if self._sign(body) > 0 else self.part_a
        return part

    def normal_on(self, body: Body) -> Any:
        """The normal that points into `body`: up from a floor, and down from a ceiling."""
        sign, normal = self._sign(body), self.normal
        return normal if sign > 0 or normal is None else 0.0 - normal

    def _sign(self, body: Body) -> int:
        if body == self.b:
            return 1
        if body != self.a:
            raise InputError(f"body is {show(body)}. Give {self.a!r} or {self.b!r}.")
        return -1


class Contact(_Pair):
    """Two shapes that touch. The normal leads from `a` to `b`."""

    __slots__ = ("_numbers", "_row", "a", "b")

    def __init__(self, a: Body, b: Body, numbers: tuple[int, int], row: bytes) -> None:
        self.a, self.b, self._numbers, self._row = a, b, numbers, row

    @property
    def part_a(self) -> Part | None:
        """If `a` is a compound."""
        part: Part | None = self.a._part(self._numbers[0])
        return part

    @property
    def part_b(self) -> Part | None:
        part: Part | None = self.b._part(self._numbers[1])
        return part

    @property
    def points(self) -> Floats:
        """One or two."""
        row = np.frombuffer(self._row, _ROW)[0]
        manifold, slop = row["manifold"], SLOP * row["size"]
        # Of two points, one that is clearly higher does not touch.
        higher = manifold["gap2"] - manifold["gap1"] if manifold["count"] == 2 else np.inf
        both = np.array([manifold["point1"], manifold["point2"]])
        return reading(both[int(higher < -slop) : 2 - int(higher > slop)])

    @property
    def normal(self) -> Floats:
        return Reading(2, FLOAT, self._row, _NORMAL)

    @property
    def normal_force(self) -> float:
        return self._number("force1") + self._number("force2")

    @property
    def force(self) -> Floats:
        """On `b`, friction included. `a` feels the opposite."""
        (x, y), load = _two_numbers(self._row, _NORMAL), self.normal_force
        friction = self._number("friction_force")
        return Reading(2, FLOAT, pack_pair(load * x - friction * y, load * y + friction * x))

    def force_on(self, body: Body) -> Floats:
        """On `a` or on `b`, friction included."""
        return self._sign(body) * self.force + 0.0

    def __repr__(self) -> str:
        return f"<Contact of {self.a.label!r} and {self.b.label!r}: {self.normal_force:g} N>"

    def _number(self, field: str) -> float:
        value: float = _one_number(self._row, _AT[field])[0]
        return value


@dataclass(frozen=True, eq=False)
class Event(_Pair):
    """Two bodies began or ended touching, or hit; a joint broke; or `a` squeezed something."""

    a: Any
    b: Any
    kind: EventKind
    time: float
    """The world's time when it happened, within the step."""
    sensor: bool = False
    """Whether the touch is that of a sensor."""
    point: Floats | None = None
    normal: Floats | None = None
    speed: float = 0.0
    """At which a hit closed."""
    impulse: float = 0.0
    joint: Joint | None = None
    grains: int = 0
    """How many a kinematic body squeezed, with nowhere for them to go but through it."""

    part_a: Part | None = None
    """If `a` is a compound."""
    part_b: Part | None = None


def current_contacts(registry: Registry) -> list[Contact]:
    rows = measured_contacts(registry)
    return _contacts(registry, np.flatnonzero(are_touching(registry, rows)).tolist())


def contacts_at(registry: Registry, slot: int) -> list[Contact]:
    """Those of one body, in the same order."""
    storage, indices = registry.storage, []
    edge, cells = storage.cells.first_edge[slot], storage.contact_cells
    while edge != NONE:
        if cells.touching[edge >> 1] > cells.sensor[edge >> 1]:
            indices.append(edge >> 1)
        edge = storage.edge_cells.next[edge]
    indices.sort()
    return _contacts(registry, indices) if indices else []


def _contacts(registry: Registry, indices: list[int]) -> list[Contact]:
    storage, entries, rows = registry.storage, registry.entries, measured_bytes(registry)
    cells, disabled, part = storage.contact_cells, storage.cells.disabled, storage.shape_cells.part
    contacts = []
    for index in indices:
        a, b, row = cells.a[index], cells.b[index], rows.item(index)
        if row[_COUNT] and a in entries and b in entries and not (disabled[a] or disabled[b]):
            one, other = Body(registry, a, entries[a]), Body(registry, b, entries[b])
            numbers = part[cells.shape_a[index]], part[cells.shape_b[index]]
            contacts.append(Contact(one, other, numbers, row))
    return contacts


def latest_events(registry: Registry) -> list[Event]:
    def body(slot: int, serial: int) -> Body | None:
        entry = registry.find(slot, serial)
        return None if entry is None else Body(registry, slot, entry)

    events, rows = [], registry.storage.used("events")
    for row in rows[np.argsort(rows["time"], kind="stable")]:  # zones take turns
        pair = body(int(row["a"]), int(row["serial_a"])), body(int(row["b"]), int(row["serial_b"]))
        joint = None
        if row["kind"] == BREAK:
            serial, joints = int(row["joint"]), registry.joints
            joint = joint_handle(registry, joints.entries.get(serial) or joints.departed[serial])
        part_a, part_b = (
            one._part(int(row[name])) if one else None
            for one, name in zip(pair, ("part_a", "part_b"), strict=True)
        )
        events.append(Event(*pair, joint=joint, part_a=part_a, part_b=part_b, **details_of(row)))
    return events
