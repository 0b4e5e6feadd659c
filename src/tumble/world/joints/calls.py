"""The calls of a `World` that make joints."""

import math
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import LENGTH, NOT_NEGATIVE, POSITIVE, number, show
from tumble._engine.tolerances import MARGIN
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.geometry import TRACKS, turned
from tumble.world.joints.ends import Ends, JointOptions
from tumble.world.joints.handles import joint_handle
from tumble.world.joints.joint import Bead, Grab, Joint
from tumble.world.joints.kinds import GRAB_RATE, Settings
from tumble.world.joints.motorised import Hinge, Slider, Wheel, checked_limits
from tumble.world.joints.ranges import COEFFICIENT, LENGTH_OR_ZERO, OFFSET
from tumble.world.joints.tethers import Rope, Spring, Tether, check_lengths
from tumble.world.registry import Registry

_GRAB_WEIGHTS = 100.0
_GRAB_STEADYING = 3.0  # the share of its spin that a held body loses in a second


def _drive(
    settings: Settings, speed: float | None, name: str, strength: float | None, limits: Any
) -> None:
    """Add a motor whose strength goes by `name`, and limits."""
    if strength is not None:
        settings["motor_speed"] = 0.0 if speed is None else number("motor_speed", speed)
        settings["strength"] = number(name, strength, NOT_NEGATIVE)
    elif speed is not None:
        raise InputError(f"motor_speed is {show(speed)}. Give the motor a {name} too.")
    if limits is not None:
        settings["limits"] = checked_limits("limits", limits)


def _spring(stiffness: float, damping: float) -> Settings:
    stiffness = number("stiffness", stiffness, COEFFICIENT)
    return {"stiffness": stiffness, "damping": number("damping", damping, COEFFICIENT)}


def _torsion(
    stiffness: float | None, damping: float | None, angle: float | None, angle_deg: float | None
) -> Settings:
    if angle is not None and angle_deg is not None:
        raise InputError(
            "target_angle and target_angle_deg were both given. Give only one of them."
        )
    settings: Settings = {}
    if stiffness is not None or damping is not None:
        law = (0.0 if value is None else value for value in (stiffness, damping))
        settings = _spring(*law) | {"target_angle": 0.0}
    if angle is not None:
        settings["target_angle"] = number("target_angle", angle, OFFSET)
    if angle_deg is not None:
        settings["target_angle"] = math.radians(number("target_angle_deg", angle_deg, OFFSET))
    return settings


class Joining:
    """A body of None is the fixed world. Points are world points, and default to the centres.

    Angles and slides are those of `b` against `a`, from where they are now; with the fixed world
    at either end, they are the body's. Every joint takes `break_force`, `break_torque`, `collide`
    (joined bodies do not, by default) and `name`.
    """

    __slots__ = ()
    _registry: Registry

    @property
    def joints(self) -> list[Joint]:
        """Those that hold, in order of creation."""
        table = self._registry.joints
        return [
            joint_handle(self._registry, entry)
            for entry in table.entries.values()
            if table.is_whole(entry)
        ]

    def add_hinge(
        self,
        a: Body | None,
        b: Body | None = None,
        at: ArrayLike | None = None,
        *,
        limits: ArrayLike | None = None,
        limits_deg: ArrayLike | None = None,
        motor_speed: float | None = None,
        max_torque: float | None = None,
        stiffness: float | None = None,
        damping: float | None = None,
        target_angle: float | None = None,
        target_angle_deg: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Hinge:
        """A pin through both bodies. A `max_torque` on its own is friction.

        `stiffness` (N·m/rad) and `damping` make a torsion spring about `target_angle`. With a
        `max_torque` and no `motor_speed` that is a servo, which gives no more than that torque.
        """
        ends = Ends(self._registry, a, b)
        if limits is not None and limits_deg is not None:
            raise InputError("limits and limits_deg were both given. Give only one of them.")
        settings = _torsion(stiffness, damping, target_angle, target_angle_deg)
        if settings and max_torque is not None and motor_speed is None:
            settings["servo_torque"], max_torque = number("max_torque", max_torque, POSITIVE), None
        elif settings and "stiffness" not in settings:
            raise InputError(
                f"The target angle is {settings['target_angle']:g}, and nothing would turn the "
                "hinge to it. Give a stiffness for a spring, or for a servo a max_torque and no "
                "motor_speed."
            )
        _drive(settings, motor_speed, "max_torque", max_torque, limits)
        if limits_deg is not None:
            settings["limits"] = checked_limits("limits_deg", limits_deg, math.pi / 180)
        return ends.join_at("hinge", at, settings, options)

    def add_slider(
        self,
        a: Body | None,
        b: Body | None = None,
        axis: ArrayLike = (1.0, 0.0),
        at: ArrayLike | None = None,
        *,
        limits: ArrayLike | None = None,
        motor_speed: float | None = None,
        max_force: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Slider:
        """A rail along `axis`, fixed to `a`, on which `b` slides without turning."""
        ends = Ends(self._registry, a, b)
        settings: Settings = {"axis": ends.axis(axis)}
        _drive(settings, motor_speed, "max_force", max_force, limits)
        return ends.join_at("slider", at, settings, options)

    def add_wheel(
        self,
        a: Body | None,
        b: Body | None = None,
        at: ArrayLike | None = None,
        axis: ArrayLike = (0.0, 1.0),
        *,
        stiffness: float,
        damping: float = 0.0,
        limits: ArrayLike | None = None,
        motor_speed: float | None = None,
        max_torque: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Wheel:
        """The wheel `b` turns freely or is driven, on a sprung rail of the chassis `a`."""
        ends = Ends(self._registry, a, b)
        settings = _spring(stiffness, damping)
        settings["axis"] = ends.axis(axis)
        _drive(settings, motor_speed, "max_torque", max_torque, limits)
        return ends.join_at("wheel", at, settings, options)

    def add_weld(
        self,
        a: Body | None,
        b: Body | None = None,
        at: ArrayLike | None = None,
        **options: Unpack[JointOptions],
    ) -> Joint:
        """Holds two bodies as one, but can break. `add_compound` is stiffer and faster."""
        ends = Ends(self._registry, a, b)
        return ends.join_at("weld", at, {}, options)

    def add_rod(
        self,
        a: Body | None,
        b: Body | None = None,
        at_a: ArrayLike | None = None,
        at_b: ArrayLike | None = None,
        *,
        length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Tether:
        """Keeps two points `length` apart, by default as they are now."""
        return self._tether("rod", Ends(self._registry, a, b), at_a, at_b, length, {}, options)

    def add_rope(
        self,
        a: Body | None,
        b: Body | None = None,
        at_a: ArrayLike | None = None,
        at_b: ArrayLike | None = None,
        *,
        length: float | None = None,
        min_length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Rope:
        """Keeps two points at most `length` apart, and at least `min_length`."""
        least = (
            {}
            if min_length is None
            else {"min_length": number("min_length", min_length, LENGTH_OR_ZERO)}
        )
        return self._tether("rope", Ends(self._registry, a, b), at_a, at_b, length, least, options)

    def add_spring(
        self,
        a: Body | None,
        b: Body | None = None,
        at_a: ArrayLike | None = None,
        at_b: ArrayLike | None = None,
        *,
        stiffness: float,
        damping: float = 0.0,
        length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Spring:
        """Hooke's law in N/m about the rest `length`, with `damping` in N·s/m."""
        law = _spring(stiffness, damping)
        return self._tether("spring", Ends(self._registry, a, b), at_a, at_b, length, law, options)

    def add_bead(self, body: Body, wire: Body, **options: Unpack[JointOptions]) -> Bead:
        """Keeps a body's centre on an arc or a curve, without friction. The wire's ends stop it."""
        for name, given in ("body", body), ("wire", wire):
            if not (isinstance(given, Body) and given._registry is self._registry):
                raise InputError(f"{name} is {show(given)}. Give a body of this world.")
        if wire._entry.geometry.form not in TRACKS:
            raise InputError(f"wire is {wire!r}. Give what add_arc or add_curve returned.")
        ends = Ends(self._registry, wire, body)
        points = (wire.position + turned(wire.outlines[0].points, wire.angle)) @ (1, 1j)
        edges, offsets = np.diff(points), complex(*body.position) - points[:-1]
        misses = offsets - (offsets / edges).real.clip(0, 1) * edges
        nearest = np.abs(misses).argmin()
        if abs(misses[nearest]) > MARGIN * (body._get("size") + 0.2 * abs(edges[nearest])):
            on = complex(*body.position) - misses[nearest]
            raise InputError(
                f"{body!r} is {abs(misses[nearest]):.3g} off the wire. "
                f"Put it on, as at ({on.real:.6g}, {on.imag:.6g})."
            )
        return ends.join_at("bead", None, {}, options)

    def grab(
        self,
        body: Body,
        at: ArrayLike | None = None,
        *,
        max_force: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Grab:
        """Take hold of a body at a point. Set `target` to drag it, and remove the grab to let go.

        By default the hand can lift a hundred times the body's weight.
        """
        ends = Ends(self._registry, None, body)
        if max_force is None:
            gravity = math.hypot(*self._registry.storage.sim["gravity"])
            max_force = body.mass * max(_GRAB_WEIGHTS * gravity, GRAB_RATE**2 * body._get("size"))
        settings = _spring(0.0, _GRAB_STEADYING * body.inertia)
        settings["strength"] = number("max_force", max_force, POSITIVE)
        return ends.join_at("grab", at, settings, options)

    def _tether(
        self,
        kind: str,
        ends: Ends,
        at_a: ArrayLike | None,
        at_b: ArrayLike | None,
        length: float | None,
        settings: Settings,
        options: Mapping[str, Any],
    ) -> Any:
        points = ends.points(at_a, at_b)
        if length is None:
            length = math.dist(*points)
            if length == 0 and kind != "spring":
                raise InputError(
                    f"Both ends are at {show(points[0])}. Give a length, or use add_hinge."
                )
        length = number("length", length, LENGTH_OR_ZERO if kind == "spring" else LENGTH)
        if "min_length" in settings:
            check_lengths(settings["min_length"], length)
        settings["length"] = length
        return ends.join(kind, points[0], points[1], settings, options)
