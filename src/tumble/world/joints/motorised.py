"""Handles on hinges, sliders and wheels, which may have limits and a motor."""

import math

from numpy.typing import ArrayLike

from tumble._checks import NOT_NEGATIVE, POSITIVE, Point, number, point, show
from tumble._engine.handles import joints as kernels
from tumble._engine.types.data import ANGLE, MOTOR, SLIDE, SPRING
from tumble.errors import InputError
from tumble.world.joints.joint import Joint, Setting
from tumble.world.joints.kinds import limit_parts
from tumble.world.joints.ranges import COEFFICIENT, OFFSET


def checked_limits(name: str, limits: ArrayLike, unit: float = 1) -> Point:
    low, high = point(name, limits, OFFSET)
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
                return self._table.displace(entry)
            self._table.drop_parts(entry, ("lower", "upper"))
            if limits:
                self._table.add_parts(entry, limit_parts(self._LIMITED, limits, start))
                self._table.displace(entry)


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
        angle = number("target_angle", value, OFFSET)
        if "torsion" not in self._entry.parts:
            raise InputError(
                f"Nothing would turn this hinge to {angle:g} rad. Set its stiffness first."
            )
        self._write("torsion", "target", self._entry.shared["start_angle"] + angle)

    @property
    def target_angle_deg(self) -> float:
        return math.degrees(self.target_angle)

    @target_angle_deg.setter
    def target_angle_deg(self, value: float) -> None:
        self.target_angle = math.radians(number("target_angle_deg", value, OFFSET))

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
        value = number(field, value, COEFFICIENT)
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
    stiffness = Setting("spring", "stiffness", COEFFICIENT)
    damping = Setting("spring", "damping", COEFFICIENT)
