"""The calls of a `World` that make joints."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import (
    NOT_NEGATIVE,
    POSITIVE,
    Floats,
    Point,
    flag,
    known_options,
    number,
    pair,
    point,
    show,
)
from tumble._engine.types.data import ANCHOR, DYNAMIC
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.geometry import turned, turned_point
from tumble.world.bodies.options import checked_name
from tumble.world.joints.joint import (
    Grab,
    Hinge,
    Joint,
    Slider,
    Spring,
    Tether,
    Wheel,
    joint_handle,
)
from tumble.world.joints.kinds import GRAB_RATE, Settings
from tumble.world.locking import exclusive
from tumble.world.registry import Registry

_GRAB_WEIGHTS = 100.0
_GRAB_STEADYING = 3.0  # the share of its spin that a held body loses in a second
_KEYWORDS = ("limits", "motor_speed", "max_torque", "max_force", "stiffness", "damping", "length")


class JointOptions(TypedDict, total=False):
    break_force: float | None
    break_torque: float | None
    collide: bool
    name: str | None


class _Ends:
    """The two bodies of a new joint. The fixed world, if it is one of them, comes first."""

    def __init__(self, registry: Registry, a: Body | None, b: Body | None) -> None:
        for name, body in (("a", a), ("b", b)):
            if body is not None and not (isinstance(body, Body) and body._registry is registry):
                raise InputError(
                    f"{name} is {show(body)}, which is not a body of this world. "
                    "Give one that it made, or None for the fixed world."
                )
        self.swapped = b is None
        first, second = (None, a) if self.swapped else (a, b)
        one = ANCHOR if first is None else first._live_slot()
        other = ANCHOR if second is None else second._live_slot()
        if one == other:
            raise InputError(f"a and b are both {a!r}. A joint needs two different bodies.")
        columns = registry.storage.columns
        if columns["kind"].item(other) != DYNAMIC and columns["kind"].item(one) != DYNAMIC:
            raise InputError(
                f"Neither {a!r} nor {b!r} is dynamic. A joint needs a body it can move."
            )
        self._registry, self._slots = registry, (one, other)
        self._centres = columns["position"][one].tolist(), columns["position"][other].tolist()
        self._angles = columns["angle"].item(one), columns["angle"].item(other)

    def point(self, at: ArrayLike | None) -> Point:
        return self._centres[1] if at is None else point("at", at)

    def points(self, at_a: ArrayLike | None, at_b: ArrayLike | None) -> list[Point]:
        given = [("at_a", at_a), ("at_b", at_b)][:: -1 if self.swapped else 1]
        if self._slots[0] == ANCHOR and given[0][1] is None:
            raise InputError(f"{given[0][0]} is missing. Say where on the fixed world it is tied.")
        ends = zip(given, self._centres, strict=True)
        return [centre if at is None else point(name, at) for (name, at), centre in ends]

    def axis(self, axis: ArrayLike) -> Floats:
        direction = pair("axis", axis)
        if not direction.any():
            raise InputError("axis is (0, 0). Give the direction to slide in, as in (1, 0).")
        return turned(direction / np.hypot(*direction), -self._angles[0])

    @exclusive
    def join(
        self, kind: str, points: list[Point], settings: Settings, options: Mapping[str, Any]
    ) -> Any:
        known_options(f"A {kind}", options, JointOptions, _KEYWORDS)
        for limit in ("break_force", "break_torque"):
            given = options.get(limit)
            settings[limit] = math.inf if given is None else number(limit, given, POSITIVE)
        name = checked_name(options.get("name"))
        for end, (x, y), (centre_x, centre_y), angle in zip(
            ("anchor_a", "anchor_b"), points, self._centres, self._angles, strict=True
        ):
            settings[end] = turned_point(x - centre_x, y - centre_y, -angle)
        settings["collide"] = "collide" in options and flag("collide", options["collide"])
        settings["start_angle"] = self._angles[1] - self._angles[0]
        return joint_handle(
            self._registry, self._registry.joints.add(kind, name, self._slots, settings)
        )


def _limits(name: str, limits: ArrayLike | None, unit: float = 1) -> Settings:
    if limits is None:
        return {}
    low, high = point(name, limits)
    if low > high:
        raise InputError(
            f"{name} is {show(limits)}. Give the lower first, as in ({high:g}, {low:g})."
        )
    return {"limits": (unit * low, unit * high)}


def _motor(speed: float | None, name: str, strength: float | None) -> Settings:
    if strength is None:
        if speed is not None:
            raise InputError(f"motor_speed is {show(speed)}. Give the motor a {name} too.")
        return {}
    speed = 0.0 if speed is None else number("motor_speed", speed)
    return {"motor_speed": speed, "strength": number(name, strength, NOT_NEGATIVE)}


def _spring(stiffness: float, damping: float) -> Settings:
    stiffness = number("stiffness", stiffness, NOT_NEGATIVE)
    return {"stiffness": stiffness, "damping": number("damping", damping, NOT_NEGATIVE)}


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
        **options: Unpack[JointOptions],
    ) -> Hinge:
        """A pin through both bodies. A `max_torque` with no `motor_speed` is friction."""
        ends = _Ends(self._registry, a, b)
        if limits is not None and limits_deg is not None:
            raise InputError("limits and limits_deg were both given. Give only one of them.")
        settings = _motor(motor_speed, "max_torque", max_torque) | _limits("limits", limits)
        settings |= _limits("limits_deg", limits_deg, math.pi / 180)
        return ends.join("hinge", [ends.point(at)] * 2, settings, options)

    def add_slider(
        self,
        a: Body | None,
        b: Body | None = None,
        axis: ArrayLike = (1, 0),
        at: ArrayLike | None = None,
        *,
        limits: ArrayLike | None = None,
        motor_speed: float | None = None,
        max_force: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Slider:
        """A rail along `axis`, fixed to `a`, on which `b` slides without turning."""
        ends = _Ends(self._registry, a, b)
        settings = {"axis": ends.axis(axis)} | _motor(motor_speed, "max_force", max_force)
        settings |= _limits("limits", limits)
        return ends.join("slider", [ends.point(at)] * 2, settings, options)

    def add_wheel(
        self,
        a: Body | None,
        b: Body | None = None,
        at: ArrayLike | None = None,
        axis: ArrayLike = (0, 1),
        *,
        stiffness: float,
        damping: float = 0.0,
        limits: ArrayLike | None = None,
        motor_speed: float | None = None,
        max_torque: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Wheel:
        """The wheel `b` turns freely or is driven, on a sprung rail of the chassis `a`."""
        ends = _Ends(self._registry, a, b)
        settings = {"axis": ends.axis(axis)} | _spring(stiffness, damping)
        settings |= _motor(motor_speed, "max_torque", max_torque) | _limits("limits", limits)
        return ends.join("wheel", [ends.point(at)] * 2, settings, options)

    def add_weld(
        self,
        a: Body | None,
        b: Body | None = None,
        at: ArrayLike | None = None,
        **options: Unpack[JointOptions],
    ) -> Joint:
        """Holds two bodies as one, but can break. `add_compound` is stiffer and faster."""
        ends = _Ends(self._registry, a, b)
        return ends.join("weld", [ends.point(at)] * 2, {}, options)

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
        return self._tether("rod", _Ends(self._registry, a, b), at_a, at_b, length, {}, options)

    def add_rope(
        self,
        a: Body | None,
        b: Body | None = None,
        at_a: ArrayLike | None = None,
        at_b: ArrayLike | None = None,
        *,
        length: float | None = None,
        **options: Unpack[JointOptions],
    ) -> Tether:
        """Keeps two points at most `length` apart."""
        return self._tether("rope", _Ends(self._registry, a, b), at_a, at_b, length, {}, options)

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
        return self._tether("spring", _Ends(self._registry, a, b), at_a, at_b, length, law, options)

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
        ends = _Ends(self._registry, None, body)
        if max_force is None:
            gravity = math.hypot(*self._registry.storage.sim["gravity"])
            max_force = body.mass * max(_GRAB_WEIGHTS * gravity, GRAB_RATE**2 * body._get("size"))
        settings = _spring(0.0, _GRAB_STEADYING * body.inertia)
        settings["strength"] = number("max_force", max_force, POSITIVE)
        return ends.join("grab", [ends.point(at)] * 2, settings, options)

    def _tether(
        self,
        kind: str,
        ends: _Ends,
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
        length = number("length", length, NOT_NEGATIVE if kind == "spring" else POSITIVE)
        return ends.join(kind, points, settings | {"length": length}, options)
