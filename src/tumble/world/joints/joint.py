"""Handles on joints."""

import math
from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from tumble._checks import NOT_NEGATIVE, POSITIVE, Floats, Point, Range, flag, number, point, show
from tumble._engine.handles import joints as kernels
from tumble._engine.types.data import ANCHOR, ANGLE, AT_LEAST, DISTANCE, MOTOR, NONE, SLIDE, SPRING
from tumble.errors import InputError, RemovedError
from tumble.world.bodies.body import Body
from tumble.world.bodies.options import checked_name
from tumble.world.joints.kinds import limit_parts, part
from tumble.world.joints.table import JointEntry
from tumble.world.locking import exclusive
from tumble.world.readonly import FLOAT, Reading, pack_pair
from tumble.world.registry import Registry
from tumble.world.running.measuring import measure


class _Setting:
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

    def _measured(self, must_hold: bool = False) -> int:
        """Its owner, with the loads worked out. NONE if it has broken, and need not hold."""
        entry, storage = self._entry, self._storage
        is_listed = self._table.entries.get(entry.serial) is entry
        if not (is_listed and storage.constraint_cells.alive[entry.owner]):
            if must_hold or not self.broken:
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


def checked_limits(name: str, limits: ArrayLike, unit: float = 1) -> Point:
    low, high = point(name, limits)
    if low > high:
        raise InputError(
            f"{name} is {show(limits)}. Give the lower first, as in ({high:g}, {low:g})."
        )
    return unit * low, unit * high


class _Motorised(Joint):
    """A joint with limits, and a motor that is off while its strength is 0."""

    __slots__ = ()
    _MOTOR_KIND = ANGLE
    _LIMITED = SLIDE
    _STRENGTH = "max_torque"

    @property
    def limits(self) -> Point | None:
        """The least and the most of its angle or its slide, or None if it is free."""
        cells, parts = self._check(), self._entry.parts
        if (lower := parts.get("lower")) is None:
            return None
        start = cells.start_angle[lower] if self._LIMITED == ANGLE else 0.0
        return cells.target[lower] - start, cells.target[parts.get("upper", lower)] - start

    @limits.setter
    def limits(self, value: ArrayLike | None) -> None:
        self._set_limits(None if value is None else checked_limits("limits", value))

    @property
    def motor_speed(self) -> float:
        return self._read("motor", "speed")

    @motor_speed.setter
    def motor_speed(self, value: float) -> None:
        speed = number("motor_speed", value)
        if "motor" not in self._entry.parts:
            raise InputError(
                f"This joint has no motor to run at {speed:g}. Set its {self._STRENGTH} first."
            )
        self._write("motor", "speed", speed)

    def _set_strength(self, value: float) -> None:
        strength = number(self._STRENGTH, value, NOT_NEGATIVE)
        if "motor" not in self._entry.parts:
            self._add("motor", self._MOTOR_KIND, MOTOR)
        self._write("motor", "max_force", strength)

    def _set_limits(self, limits: Point | None) -> None:
        with self._registry.lock:
            cells, entry = self._check(), self._entry
            start = cells.start_angle[entry.owner] if self._LIMITED == ANGLE else 0.0
            if limits and limits[0] < limits[1] and "upper" in entry.parts:
                cells.target[entry.parts["lower"]] = start + limits[0]
                cells.target[entry.parts["upper"]] = start + limits[1]
                return self._table.wake(entry)
            self._table.drop_parts(entry, ("lower", "upper"))
            if limits:
                self._table.add_parts(entry, limit_parts(self._LIMITED, limits, start))


class _Turning(_Motorised):
    __slots__ = ()

    @property
    def speed(self) -> float:
        """How fast `b` turns against `a`, in rad/s."""
        self._check()
        (a, b), spins = self._entry.slots, self._storage.cells.angular_velocity
        return float(spins[b] - spins[a])

    @property
    def max_torque(self) -> float:
        return self._read("motor", "max_force")

    @max_torque.setter
    def max_torque(self, value: float) -> None:
        self._set_strength(value)


class _Sliding(Joint):
    __slots__ = ()

    @property
    def translation(self) -> float:
        """How far `b` has moved along the axis since the joint was made."""
        return kernels.translation.call(self._storage.address, self._owner())


class Hinge(_Turning):
    """A pin about which `b` turns, perhaps with limits, a motor, and a spring or a servo."""

    __slots__ = ()
    _LIMITED = ANGLE

    @property
    def limits_deg(self) -> Point | None:
        limits = self.limits
        return limits and (math.degrees(limits[0]), math.degrees(limits[1]))

    @limits_deg.setter
    def limits_deg(self, value: ArrayLike | None) -> None:
        unit = math.pi / 180
        self._set_limits(None if value is None else checked_limits("limits_deg", value, unit))

    @property
    def stiffness(self) -> float:
        return self._read("torsion", "stiffness")

    @stiffness.setter
    def stiffness(self, value: float) -> None:
        self._set_spring("stiffness", value)

    @property
    def damping(self) -> float:
        return self._read("torsion", "damping")

    @damping.setter
    def damping(self, value: float) -> None:
        self._set_spring("damping", value)

    @property
    def target_angle(self) -> float:
        """Where its spring or its servo takes `angle`."""
        cells, row = self._check(), self._entry.parts.get("torsion")
        return 0.0 if row is None else cells.target[row] - cells.start_angle[row]

    @target_angle.setter
    def target_angle(self, value: float) -> None:
        angle = number("target_angle", value)
        if "torsion" not in self._entry.parts:
            raise InputError(
                f"Nothing would turn this hinge to {angle:g}. Set its stiffness first."
            )
        self._write("torsion", "target", self._entry.shared["start_angle"] + angle)

    @property
    def max_torque(self) -> float:
        """Of its servo, if it has one, and else of its motor."""
        return self._read("torsion" if self._is_servo() else "motor", "max_force")

    @max_torque.setter
    def max_torque(self, value: float) -> None:
        if self._is_servo():
            self._write("torsion", "max_force", number("max_torque", value, POSITIVE))
        else:
            self._set_strength(value)

    def _is_servo(self) -> bool:
        return "torsion" in self._entry.parts and self._read("torsion", "max_force") > 0

    def _set_spring(self, field: str, value: float) -> None:
        value = number(field, value, NOT_NEGATIVE)
        if "torsion" not in self._entry.parts:
            self._add("torsion", ANGLE, SPRING, self._entry.shared["start_angle"])
        elif self._read("torsion", "role") != SPRING:
            raise InputError(f"This servo is rigid, so it has no {field}. Make the hinge with one.")
        self._write("torsion", field, value)


class Slider(_Motorised, _Sliding):
    """A rail along which `b` slides without turning, perhaps with limits and a motor."""

    __slots__ = ()
    _MOTOR_KIND = SLIDE
    _STRENGTH = "max_force"

    @property
    def speed(self) -> float:
        """How fast `b` slides along the axis, in m/s."""
        return kernels.sliding_speed.call(self._storage.address, self._owner())

    @property
    def max_force(self) -> float:
        return self._read("motor", "max_force")

    @max_force.setter
    def max_force(self, value: float) -> None:
        self._set_strength(value)


class Wheel(_Turning, _Sliding):
    """A hub on which `b` turns or is driven, and which slides on a sprung rail of `a`."""

    __slots__ = ()
    stiffness = _Setting("spring", "stiffness", NOT_NEGATIVE)
    damping = _Setting("spring", "damping", NOT_NEGATIVE)


class Tether(Joint):
    """A rod, and what ropes and springs share with it."""

    __slots__ = ()

    @property
    def length(self) -> float:
        return self._read("distance", "target")

    @length.setter
    def length(self, value: float) -> None:
        is_spring = self._entry.kind == "spring"
        length = number("length", value, NOT_NEGATIVE if is_spring else POSITIVE)
        if "shortest" in self._entry.parts:
            check_lengths(self._read("shortest", "target"), length)
        with self._registry.lock:
            if is_spring:  # the work shows in its energy
                self._check().target[self._entry.owner] = length
            else:
                kernels.reel.call(self._storage.address, self._measured(True), length)
            self._table.wake(self._entry)

    @property
    def distance(self) -> float:
        """Between its anchors, now."""
        return kernels.distance.call(self._storage.address, self._owner())

    @property
    def tension(self) -> float:
        """In newtons; negative when it pushes."""
        return kernels.tension.call(self._storage.address, self._measured())


def check_lengths(least: float, most: float) -> None:
    if least > most:
        raise InputError(
            f"min_length is {least:g} and length {most:g}. Give the shorter as min_length."
        )


class Rope(Tether):
    """Keeps its anchors from `min_length` to `length` apart."""

    __slots__ = ()

    @property
    def min_length(self) -> float:
        return self._read("shortest", "target")

    @min_length.setter
    def min_length(self, value: float) -> None:
        least = number("min_length", value, NOT_NEGATIVE)
        check_lengths(least, self.length)
        if "shortest" not in self._entry.parts:
            self._add("shortest", DISTANCE, AT_LEAST)
        self._write("shortest", "target", least)


class Bead(Joint):
    """Keeps the centre of `b` on the wire `a`."""

    __slots__ = ()

    @property
    def anchors(self) -> Floats:
        return kernels.bead_anchors.call(self._storage.address, self._owner())


class Spring(Tether):
    """Pulls its anchors towards its rest `length`, by Hooke's law and with a damper."""

    __slots__ = ()
    stiffness = _Setting("distance", "stiffness", NOT_NEGATIVE)
    damping = _Setting("distance", "damping", NOT_NEGATIVE)


class Grab(Joint):
    """A hand that draws a point of a body towards `target`."""

    __slots__ = ()

    @property
    def target(self) -> Floats:
        cells, row = self._check(), self._entry.owner
        return Reading(2, FLOAT, pack_pair(cells.anchor_a_x[row], cells.anchor_a_y[row]))

    @target.setter
    def target(self, value: ArrayLike) -> None:
        target = point("target", value)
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


JOINT_CLASSES: dict[str, type[Joint]] = {
    "hinge": Hinge,
    "slider": Slider,
    "wheel": Wheel,
    "rod": Tether,
    "rope": Rope,
    "spring": Spring,
    "weld": Joint,
    "grab": Grab,
    "bead": Bead,
}
"""By kind. linkages.py adds its own."""


def joint_handle(registry: Registry, entry: JointEntry) -> Any:
    return JOINT_CLASSES[entry.kind](registry, entry)
