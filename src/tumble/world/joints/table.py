"""Which joints a world has, and the engine's constraints behind each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import Point
from tumble._engine.handles import adding
from tumble._engine.handles import joints as kernels
from tumble._engine.handles.adding import FULL
from tumble._engine.types.data import NONE, SPRING
from tumble.errors import InputError
from tumble.recording.subjects import Pulley, Tie
from tumble.world.joints.kinds import SHARED, Parts, Settings, parts_of, settings_of
from tumble.world.storage import Storage
from tumble.world.world_id import Retired, WorldId

GEARED = {"hinge": "angle", "wheel": "angle", "slider": "slide"}
"""The kinds of joint that a gear can couple, and by which coordinate."""

LOADS = (
    "load",
    "force",
    "torque",
    "mean_force",
    "mean_torque",
    "tension",
    "mends_until",
    "preloaded",
)
_NONE: Mapping[int, str] = {}
_shared = itemgetter(*SHARED)


class Node(NamedTuple):
    """An end of a string, or a wheel on its way."""

    end: int  # its body's place in the joint's list
    anchor: Point
    radius: float


def route_of(settings: Settings) -> tuple[Node, ...]:
    spans = [term for term in settings.get("terms", ()) if term["kind"] == "span"]
    nodes = [Node(span["ends"][0], span["anchor_a"], span["radius_a"]) for span in spans[:1]]
    return (*nodes, *(Node(span["ends"][1], span["anchor_b"], span["radius_b"]) for span in spans))


@dataclass(slots=True, weakref_slot=True, eq=False)
class JointEntry:
    serial: int
    branch: int  # that made it
    kind: str
    name: str | None
    slots: tuple[int, ...]
    """Of `a`, of `b`, and then of any others that a string or a gear needs."""
    body_serials: tuple[int, ...]
    """0 is the fixed world."""
    shared: dict[str, Any]
    """The fields that all of its constraints have in common."""
    parts: dict[str, int] = field(default_factory=dict)
    """The row of each constraint. The first is the owner."""
    made_at: float = 0.0
    ended_at: float | None = None
    broken: bool = False
    route: tuple[Node, ...] = ()
    owner: int = NONE
    """The first of `parts`, once the joint is entered in a table."""

    def copy(self) -> "JointEntry":
        return JointEntry(
            *(self.serial, self.branch, self.kind, self.name, self.slots, self.body_serials),
            *(self.shared, self.parts.copy(), self.made_at, self.ended_at, self.broken, self.route),
            self.owner,
        )

    @property
    def label(self) -> str:
        return self.name or f"{self.kind}#{self.serial}"

    def tie(self, subjects: Mapping[int, int], start: float, end: float) -> Tie | None:
        """As pictures see it, if they do. `subjects` has each body's index, by serial number."""
        a, b, *_ = bodies = [subjects.get(serial) for serial in self.body_serials]
        if self.route:
            first, *wheels, last = self.route
            over = tuple(Pulley(bodies[x.end], np.array(x.anchor), x.radius) for x in wheels)
            ends, drums = np.array([first.anchor, last.anchor]), (first.radius, last.radius)
            return Tie(self.kind, a, b, ends, start, end, over, drums)
        if self.kind == "grab" or b is None:
            return None
        anchors = np.array([self.shared["anchor_a"], self.shared["anchor_b"]])
        return Tie("torsion" if "torsion" in self.parts else self.kind, a, b, anchors, start, end)


class JointTable:
    def __init__(self, storage: Storage, world_id: WorldId) -> None:
        self.storage, self.world_id = storage, world_id
        self.entries: dict[int, JointEntry] = {}
        """By serial number, in order of creation. Some may have broken since `reap`."""
        self.departed: dict[int, JointEntry] = {}
        """Those that the latest step's events may still name."""
        self.named: dict[str, int] = {}
        self.created = 0
        self.free_rows: list[int] = []
        self._by_body: dict[int, dict[int, str]] = {}
        self._newcomers: list[JointEntry] = []
        """They are listed by body only when somebody asks."""
        self.retired: Retired[JointEntry] = Retired()

    def refill(self, entries: list[JointEntry]) -> None:
        self.entries, self.named, self._by_body, self._newcomers = {}, {}, {}, []
        for entry in entries:
            self.enter(entry)

    @property
    def rows(self) -> Any:
        return self.storage.tables["constraints"]

    def add(
        self,
        kind: str,
        name: str | None,
        slots: tuple[int, ...],
        shared: Settings,
        settings: Settings,
    ) -> JointEntry:
        """`shared` has those of the settings that all its constraints hold."""
        sim = self.storage.sim_cells
        if sim.broken[0]:
            self.reap()
        if name:
            self._check_name(name)
        entry = self._new_entry(kind, name, slots, shared, sim.time[0])
        if "terms" in settings:
            entry.route = route_of(settings)
        self.add_parts(entry, parts_of(kind, settings))
        self.enter(entry)
        return entry

    def rename(self, entry: JointEntry, name: str | None) -> None:
        self.reap()
        if name != entry.name:
            self._check_name(name)
        self.named.pop(entry.name or "", None)
        entry.name = name
        if name:
            self.named[name] = entry.serial

    def _check_name(self, name: str | None) -> None:
        if name in self.named:
            raise InputError(f"There is already a joint named {name!r}. Choose another name.")

    def _new_entry(
        self, kind: str, name: str | None, slots: tuple[int, ...], shared: Settings, now: float
    ) -> JointEntry:
        self.created += 1
        serial, branch = self.storage.cells.serial, self.world_id.branch
        bodies: tuple[int, ...] = serial[slots[0]], serial[slots[1]]
        if len(slots) > 2:
            bodies = tuple(map(serial.__getitem__, slots))
        return JointEntry(self.created, branch, kind, name, slots, bodies, shared, {}, now)

    def list_new_welds(self) -> None:
        """Those that the engine has made between sticky bodies."""
        sim, end = self.storage.sim, self.storage.count("constraints")
        for first in range(end - sim["welded"], end, 2):
            parts, row = {"point": first, "square": first + 1}, self.rows[first]
            slots = int(row["a"]), int(row["b"])
            shared = settings_of({"point": row}, slots)
            entry = self._new_entry("weld", None, slots, shared, float(row["made_at"]))
            entry.parts, entry.owner = parts, first
            self.rows["serial"][first : first + 2] = entry.serial
            self.enter(entry)
        sim["welded"] = 0

    def enter(self, entry: JointEntry) -> None:
        self.entries[entry.serial] = entry
        self._newcomers.append(entry)
        if entry.name:
            self.named[entry.name] = entry.serial

    def kinds_at(self, body_serial: int) -> Mapping[int, str]:
        """Of a body's joints, by their serial numbers."""
        if self._newcomers:
            for entry in self._newcomers:
                for body in entry.body_serials:
                    self._by_body.setdefault(body, {})[entry.serial] = entry.kind
            self._newcomers = []
        return self._by_body.get(body_serial, _NONE)

    def take_rows(self, count: int) -> list[int]:
        kept = max(len(self.free_rows) - count, 0)
        fresh = count - (len(self.free_rows) - kept)
        first = self.storage.grow("constraints", fresh)
        rows, self.free_rows[kept:] = [*self.free_rows[kept:], *range(first, first + fresh)], []
        return rows

    def add_parts(self, entry: JointEntry, parts: Parts) -> None:
        storage, own, free = self.storage, entry.parts, self.free_rows
        add, address = adding.add_constraint.call, storage.address
        row, is_usual = next(reversed(own.values())) if own else NONE, True
        for name, (law, others) in parts.items():
            previous, row = row, add(address, free.pop() if free else NONE, row, *law)
            if row == FULL:
                row = add(address, storage.grow("constraints", 1), previous, *law)
            own[name], is_usual = row, is_usual and not others
            if previous == NONE:
                entry.owner = row
        (ax, ay), (bx, by), (x, y), angle, collide, force, torque = _shared(entry.shared)
        owner, serial, a, b = entry.owner, entry.serial, entry.slots[0], entry.slots[1]
        share, storage.probed = adding.share.call, 0
        share(address, owner, serial, a, b, ax, ay, bx, by, x, y, angle, collide, force, torque)
        if not is_usual:
            self._write_others(entry, parts)

    def _write_others(self, entry: JointEntry, parts: Parts) -> None:
        columns = self.storage.fields["constraints"]
        for name, (_, others) in parts.items():
            for column, value in others.items() if others else ():
                if column == "ends":
                    for end, place in zip("ab", value, strict=True):
                        columns[end][entry.parts[name]] = entry.slots[place]
                else:
                    columns[column][entry.parts[name]] = value
        if "link 0" in parts:  # only now does it have all its bodies
            self.storage.sim["has_linkages"] = True
            kernels.review.call(self.storage.address, entry.owner)
            self.relink(entry)

    def drop_parts(self, entry: JointEntry, names: Iterable[str]) -> None:
        """None of them may be a spring. Until the next step, the joint reads their last load."""
        cells = self.storage.constraint_cells
        for row in [entry.parts.pop(name) for name in names if name in entry.parts]:
            cells.alive[row] = False
            for load in cells.force_x, cells.force_y, cells.torque:
                load[entry.owner] += load[row]
            self.free_rows.append(row)
        for row, following in pairwise([*entry.parts.values(), NONE]):
            cells.sibling[row] = following
        self.relink(entry)

    def set_collide(self, entry: JointEntry, collide: bool) -> None:
        entry.shared, self.storage.probed = entry.shared | {"collide": collide}, 0
        first = entry.parts.get("apart", entry.owner)
        kernels.set_collide.call(self.storage.address, first, collide)

    def review(self, body_serial: int) -> None:
        """After a body has changed its kind or its parts, or whether it is enabled or can turn."""
        for serial in self.kinds_at(body_serial):
            kernels.review.call(self.storage.address, self.entries[serial].owner)

    def move_anchors(self, entry: JointEntry, slot: int, by: Point) -> None:
        """Those on one body, in its frame."""
        rows = np.array(list(entry.parts.values()))
        for end, own in zip("ab", entry.slots, strict=False):
            name = f"anchor_{end}"
            self.rows[name][rows[self.rows[end][rows] == slot]] += by
            if own == slot:
                entry.shared = entry.shared | {name: np.add(entry.shared[name], by)}
        entry.route = tuple(
            node._replace(anchor=tuple(np.add(node.anchor, by)))
            if entry.slots[node.end] == slot
            else node
            for node in entry.route
        )

    def is_whole(self, entry: JointEntry) -> bool:
        alive = self.storage.constraint_cells.alive
        return self.entries.get(entry.serial) is entry and alive[entry.owner]

    def at(self, body_serial: int) -> list[JointEntry]:
        serials, entries = self.kinds_at(body_serial), self.entries
        return [entries[serial] for serial in serials if self.is_whole(entries[serial])]

    def wake(self, entry: JointEntry) -> None:
        for slot in entry.slots:
            self.storage.mark_edited(slot)

    def displace(self, entry: JointEntry) -> None:
        """After a change that may have opened a gap in it."""
        self.storage.cells.displaced[entry.slots[1]] = True
        for slot in entry.slots:
            self.storage.mark_edited(slot)

    def remove(self, entry: JointEntry) -> None:
        self.reap()
        entry.ended_at = float(self.storage.sim["time"])
        self._forget(entry)
        self.relink(entry)
        for slot in entry.slots:
            self.storage.columns["unjoined"][slot] = True
        if entry.kind in GEARED and "gear" in self.kinds_at(entry.body_serials[1]).values():
            self._remove_gears_on(entry)

    def _remove_gears_on(self, entry: JointEntry) -> None:
        for gear in self.at(entry.body_serials[1]):
            terms = [self.rows[row] for name, row in gear.parts.items() if name.startswith("term")]
            if gear.kind == "gear" and entry.slots in [(term["a"], term["b"]) for term in terms]:
                self.remove(gear)

    def remove_at(self, body_serial: int) -> None:
        if self.kinds_at(body_serial):
            self.reap()
            for serial in list(self.kinds_at(body_serial)):
                if serial in self.entries:  # a gear goes with its hinge
                    self.remove(self.entries[serial])

    def reap(self) -> None:
        """Free the rows of broken joints. Only changes do this, so that looking changes nothing."""
        if self.storage.sim_cells.broken[0]:
            self.storage.sim_cells.broken[0] = 0
            for entry in [entry for entry in self.entries.values() if not self.is_whole(entry)]:
                entry.broken, entry.ended_at = True, float(self.rows["broken_at"][entry.owner])
                self.departed[entry.serial] = entry
                self._forget(entry)
                if entry.ended_at == self.storage.sim["time"]:  # its bodies still list it
                    self.relink(entry)

    def _forget(self, entry: JointEntry) -> None:
        columns = self.storage.fields["constraints"]
        for index in entry.parts.values():
            columns["alive"][index] = False
            if columns["role"].item(index) == SPRING:
                self.storage.sim["springs"] -= 1
            self.free_rows.append(index)
        self.retired.add(self.entries.pop(entry.serial))
        self.named.pop(entry.name or "", None)
        for body in set(entry.body_serials):
            if len(self.kinds_at(body)) == 1:
                del self._by_body[body]
            else:
                del self._by_body[body][entry.serial]

    def relink(self, entry: JointEntry) -> None:
        """Empty its bodies' lists, since rows may be used again before the engine rebuilds them."""
        storage, cells = self.storage, self.storage.cells
        for slot in entry.slots:
            cells.first_joint[slot], cells.joint_count[slot], cells.refilter[slot] = NONE, 0, True
            storage.mark_edited(slot)
        storage.sim_cells.joints_changed[0] = True
