"""What the handles on all joints share, and the two that add little to it."""

import math
from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from tumble._checks import POSITIVE, Floats, Range, flag, number, point
from tumble._engine.handles import joints as kernels
from tumble._engine.types.data import ANCHOR, NONE
from tumble.errors import RemovedError
from tumble.world.bodies.body import Body
from tumble.world.bodies.options import checked_name
from tumble.world.joints.kinds import part
from tumble.world.joints.ranges import OFFSET
from tumble.world.joints.table import JointEntry
from tumble.world.locking import exclusive
from tumble.world.readonly import FLOAT, Reading, pack_pair
from tumble.world.registry import Registry
from tumble.world.running.measuring import measure


class Setting:
    """A number of one of a joint's constraints."""

    def __init__(self, part: str, field: str, allowed: Range) -> None:
        self._part, self._field, self._allowed = part, field, allowed

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, joint: "Joint | None", owner: type) -> Any:
        return self if joint is None else joint._read(self._part, self._field)

    def __set__(self, joint: "Joint", value: float) -> None:
        joint._write(self._part, self._field, number(self._name, value, self._allowed))


class _Strength:
    """Beyond which the joint breaks, or None if it never does."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._is_torque = name, name == "break_torque"

    def __get__(self, joint: "Joint | None", owner: type) -> Any:
        if joint is None:
            return self
        most = getattr(joint._check(), self._name)[joint._entry.owner]
        return None if most == math.inf else most

    def __set__(self, joint: "Joint", value: float | None) -> None:
        most = math.inf if value is None else number(self._name, value, POSITIVE)
        with joint._registry.lock:
            kernels.set_strength.call(joint._storage.address, joint._owner(), self._is_torque, most)
            joint._entry.shared = shared = joint._entry.shared.copy()
            shared[self._name], joint._storage.probed = most, 0


class Joint:
    """Holds `b` to `a`, which is None for the fixed world. What it reports is of `b`."""

    __slots__ = ("_entry", "_registry", "_storage", "_table")

    break_force = _Strength()
    break_torque = _Strength()

    def __init__(self, registry: Registry, entry: JointEntry) -> None:
        self._registry, self._table, self._entry = registry, registry.joints, entry
        self._storage = registry.storage

    @property
    def name(self) -> str | None:
        return self._entry.name

    @name.setter
    def name(self, value: str | None) -> None:
        with self._registry.lock:
            self._check()
            self._table.rename(self._entry, checked_name(value))

    @property
    def collide(self) -> bool:
        """Whether `a` and `b` collide with each other."""
        self._check()
        return bool(self._entry.shared["collide"])

    @collide.setter
    def collide(self, value: bool) -> None:
        collide = flag("collide", value)
        with self._registry.lock:
            if collide != self.collide:
                self._table.set_collide(self._entry, collide)

    @property
    def kind(self) -> str:
        return self._entry.kind

    @property
    def a(self) -> Body | None:
        return None if self._entry.slots[0] == ANCHOR else self._body(0)

    @property
    def b(self) -> Body:
        return self._body(1)

    @property
    def removed(self) -> bool:
        """Whether it has gone, by breaking or by removal."""
        return not self._table.is_whole(self._entry)

    @property
    def broken(self) -> bool:
        listed = self._table.entries.get(self._entry.serial) is self._entry
        return self.removed and (listed or self._entry.broken)

    @property
    def force(self) -> Floats:
        """On `b` at its anchor, in newtons, at the end of the last step. Zero once broken."""
        return kernels.force.call(self._storage.address, self._measured())

    @property
    def torque(self) -> float:
        """On `b`, from motors, limits and rigidity, apart from that of `force`."""
        return kernels.torque.call(self._storage.address, self._measured())

    @property
    def anchors(self) -> Floats:
        """Where it is fixed on `a` and on `b`, as world points."""
        return kernels.anchors.call(self._storage.address, self._owner())

    @property
    def angle(self) -> float:
        """How far `b` has turned against `a` since the joint was made."""
        cells, entry, angles = self._check(), self._entry, self._storage.cells.angle
        turned: float = angles[entry.slots[1]] - angles[entry.slots[0]]
        return turned - cells.start_angle[entry.owner]

    def _owner(self) -> int:
        """The row that stands for it in the engine, if it still holds."""
        entry, alive = self._entry, self._storage.constraint_cells.alive
        if self._table.entries.get(entry.serial) is not entry or not alive[entry.owner]:
            raise self._gone()
        return entry.owner

    def _measured(self) -> int:
        """Its owner, with the loads worked out. NONE if it has broken."""
        entry, storage = self._entry, self._storage
        is_listed = self._table.entries.get(entry.serial) is entry
        if not (is_listed and storage.constraint_cells.alive[entry.owner]):
            if not self.broken:
                raise self._gone()
            return NONE
        if storage.measured_at != storage.sim_cells.ticks[0]:
            measure(self._registry)
        return entry.owner

    def _forces_on(self, body: Body) -> Iterator[tuple[Floats, Floats]]:
        """Each with the point where it acts."""
        is_b = self.b == body
        yield self.force if is_b else -self.force, self.anchors[int(is_b)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Joint) and self._entry is other._entry

    def __hash__(self) -> int:
        return hash(self._entry)

    def __repr__(self) -> str:
        state = ", broken" if self.broken else ", removed" if self.removed else ""
        return f"<{type(self).__name__} {self._entry.label!r}{state}>"

    def _body(self, end: int) -> Body:
        slot = self._entry.slots[end]
        entry = self._registry.find(slot, self._entry.body_serials[end])
        if entry is None:
            raise RemovedError(
                f"A body of the joint {self._entry.label!r} was removed, and so was the joint."
            )
        return Body(self._registry, slot, entry)

    def _check(self) -> Any:
        """That it still holds. Returns the cells of the constraints."""
        cells, entry = self._storage.constraint_cells, self._entry
        if self._table.entries.get(entry.serial) is not entry or not cells.alive[entry.owner]:
            raise self._gone()
        return cells

    def _gone(self) -> RemovedError:
        what = "has broken" if self.broken else "was removed from its world"
        return RemovedError(f"The joint {self._entry.label!r} {what}. Check joint.removed first.")

    def _read(self, part: str, field: str) -> float:
        """0 if it has no such constraint."""
        cells, row = self._check(), self._entry.parts.get(part)
        return 0.0 if row is None else getattr(cells, field)[row]

    def _write(self, part: str, field: str, value: float) -> None:
        with self._registry.lock:
            getattr(self._check(), field)[self._entry.parts[part]] = value
            self._table.wake(self._entry)

    @exclusive
    def _add(self, name: str, kind: int, role: int, target: float = 0.0) -> None:
        self._check()
        self._table.add_parts(self._entry, {name: part(kind, role, target)})


class Bead(Joint):
    """Keeps the centre of `b` on the wire `a`."""

    __slots__ = ()

    @property
    def anchors(self) -> Floats:
        return kernels.bead_anchors.call(self._storage.address, self._owner())


class Grab(Joint):
    """A hand that draws a point of a body towards `target`."""

    __slots__ = ()

    @property
    def target(self) -> Floats:
        cells, row = self._check(), self._entry.owner
        return Reading(2, FLOAT, pack_pair(cells.anchor_a_x[row], cells.anchor_a_y[row]))

    @target.setter
    def target(self, value: ArrayLike) -> None:
        target = point("target", value, OFFSET)
        with self._registry.lock:
            cells = self._check()
            for row in self._entry.parts.values():
                cells.anchor_a_x[row], cells.anchor_a_y[row] = target
            self._table.wake(self._entry)

    @property
    def max_force(self) -> float:
        return self._read("x", "max_force")

    @max_force.setter
    def max_force(self, value: float) -> None:
        most, parts = number("max_force", value, POSITIVE), self._entry.parts
        with self._registry.lock:
            column = self._check().max_force
            column[parts["x"]] = column[parts["y"]] = most
            self._table.wake(self._entry)
