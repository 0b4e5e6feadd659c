"""Which joints a world has, and the engine's constraints behind each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tumble._engine.types.data import NONE, SPRING
from tumble.errors import InputError
from tumble.recording.subjects import Tie
from tumble.world.joints.kinds import SHARED, Parts, Settings, parts_of
from tumble.world.storage import Storage, blank
from tumble.world.world_id import Retired, WorldId

_NEW_ROW = blank("constraints", alive=True, sibling=NONE)


@dataclass(slots=True, weakref_slot=True, eq=False)
class JointEntry:
    serial: int
    branch: int  # that made it
    kind: str
    name: str | None
    slots: tuple[int, int]
    body_serials: tuple[int, int]
    """0 is the fixed world."""
    shared: dict[str, Any]
    """The fields that all of its constraints have in common."""
    parts: dict[str, int] = field(default_factory=dict)
    """The row of each constraint. The first is the owner."""
    ended_at: float | None = None
    broken: bool = False

    def copy(self) -> "JointEntry":
        return JointEntry(
            *(self.serial, self.branch, self.kind, self.name, self.slots, self.body_serials),
            *(self.shared, self.parts.copy(), self.ended_at, self.broken),
        )

    @property
    def label(self) -> str:
        return self.name or f"{self.kind}#{self.serial}"

    @property
    def owner(self) -> int:
        return next(iter(self.parts.values()))

    def tie(self, subjects: Mapping[int, int], start: float, end: float) -> Tie | None:
        """As pictures see it, if they do. `subjects` has each body's index, by serial number."""
        a, b = map(subjects.get, self.body_serials)
        if self.kind == "grab" or b is None:
            return None
        anchors = np.array([self.shared["anchor_a"], self.shared["anchor_b"]])
        return Tie(self.kind, a, b, anchors, start, end)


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
        self._by_body: dict[int, dict[int, None]] = {}
        self.retired: Retired[JointEntry] = Retired()

    def refill(self, entries: list[JointEntry]) -> None:
        self.entries, self.named, self._by_body = {}, {}, {}
        for entry in entries:
            self.enter(entry)

    @property
    def rows(self) -> Any:
        return self.storage.tables["constraints"]

    def add(
        self, kind: str, name: str | None, slots: tuple[int, int], settings: Settings
    ) -> JointEntry:
        self.reap()
        if name in self.named:
            raise InputError(f"There is already a joint named {name!r}. Choose another name.")
        self.created += 1
        serials = self.storage.columns["serial"]
        bodies = serials.item(slots[0]), serials.item(slots[1])
        shared = {key: settings[key] for key in SHARED if key in settings}
        entry = JointEntry(self.created, self.world_id.branch, kind, name, slots, bodies, shared)
        self.add_parts(entry, parts_of(kind, settings))
        self.enter(entry)
        return entry

    def enter(self, entry: JointEntry) -> None:
        self.entries[entry.serial] = entry
        if entry.name:
            self.named[entry.name] = entry.serial
        for body in entry.body_serials:
            self._by_body.setdefault(body, {})[entry.serial] = None

    def take_rows(self, count: int) -> list[int]:
        kept = max(len(self.free_rows) - count, 0)
        fresh = count - (len(self.free_rows) - kept)
        first = self.storage.grow("constraints", fresh)
        rows, self.free_rows[kept:] = [*self.free_rows[kept:], *range(first, first + fresh)], []
        return rows

    def add_parts(self, entry: JointEntry, parts: Parts) -> None:
        storage, rows = self.storage, self.take_rows(len(parts))
        last = next(reversed(entry.parts.values()), NONE)
        entry.parts.update(zip(parts, rows, strict=True))
        (a, b), columns = entry.slots, storage.fields["constraints"]
        common = {"a": a, "b": b, "serial": entry.serial, "owner": entry.owner, **entry.shared}
        storage.write("constraints", rows[0], common, over=_NEW_ROW)
        start = storage.row_bytes("constraints", rows[0])
        for row, fields in zip(rows, parts.values(), strict=True):
            storage.write("constraints", row, fields, over=start)
            if last != NONE:
                columns["sibling"][last] = row
            if fields["role"] == SPRING:
                storage.sim["springs"] += 1
            last = row
        self.relink(entry)

    def is_whole(self, entry: JointEntry) -> bool:
        alive = self.storage.fields["constraints"]["alive"]
        return self.entries.get(entry.serial) is entry and bool(alive[entry.owner])

    def at(self, body_serial: int) -> list[JointEntry]:
        serials, entries = self._by_body.get(body_serial, ()), self.entries
        return [entries[serial] for serial in serials if self.is_whole(entries[serial])]

    def wake(self, entry: JointEntry) -> None:
        for slot in entry.slots:
            self.storage.mark_edited(slot)

    def remove(self, entry: JointEntry) -> None:
        self.reap()
        entry.ended_at = float(self.storage.sim["time"])
        self._forget(entry)
        self.relink(entry)
        unjoined, (a, b) = self.storage.columns["unjoined"], entry.slots
        unjoined[a] = unjoined[b] = True

    def remove_at(self, body_serial: int) -> None:
        if body_serial in self._by_body:
            self.reap()
            for serial in list(self._by_body.get(body_serial, ())):
                self.remove(self.entries[serial])

    def reap(self) -> None:
        """Free the rows of broken joints. Only changes do this, so that looking changes nothing."""
        if self.storage.sim["broken"]:
            self.storage.sim["broken"] = 0
            for entry in [entry for entry in self.entries.values() if not self.is_whole(entry)]:
                entry.broken, entry.ended_at = True, float(self.rows["broken_at"][entry.owner])
                self.departed[entry.serial] = entry
                self._forget(entry)

    def _forget(self, entry: JointEntry) -> None:
        columns = self.storage.fields["constraints"]
        for index in entry.parts.values():
            columns["alive"][index] = False
            if columns["role"].item(index) == SPRING:
                self.storage.sim["springs"] -= 1
            self.free_rows.append(index)
        self.retired.add(self.entries.pop(entry.serial))
        self.named.pop(entry.name or "", None)
        for body in entry.body_serials:
            del self._by_body[body][entry.serial]
            if not self._by_body[body]:
                del self._by_body[body]

    def relink(self, entry: JointEntry) -> None:
        """Empty its bodies' lists, since rows may be used again before the engine rebuilds them."""
        storage, columns = self.storage, self.storage.columns
        for slot in entry.slots:
            columns["first_joint"][slot], columns["joint_count"][slot] = NONE, 0
            columns["refilter"][slot] = True
            storage.mark_edited(slot)
        storage.sim["joints_changed"] = True
