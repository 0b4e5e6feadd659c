"""What making any joint involves: its two bodies, its anchors, and its options."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict

from numpy.typing import ArrayLike

from tumble._checks import POSITIVE, Point, flag, known_options, number, point, show
from tumble._engine.handles.adding import frames
from tumble._engine.types.data import ANCHOR, DYNAMIC
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.geometry import turned_point
from tumble.world.bodies.options import checked_name
from tumble.world.joints.handles import JOINT_CLASSES
from tumble.world.joints.kinds import Settings
from tumble.world.joints.ranges import OFFSET
from tumble.world.registry import Registry

_MOTOR, _SPRING, _ENDS = (
    ("limits", "motor_speed"),
    ("stiffness", "damping"),
    ("at_a", "at_b", "length"),
)
_KEYWORDS = {
    "hinge": (
        "at",
        "limits_deg",
        "max_torque",
        "target_angle",
        "target_angle_deg",
        *_MOTOR,
        *_SPRING,
    ),
    "slider": ("at", "axis", "max_force", *_MOTOR),
    "wheel": ("at", "axis", "max_torque", *_MOTOR, *_SPRING),
    "weld": ("at",),
    "rod": _ENDS,
    "rope": ("min_length", *_ENDS),
    "spring": (*_ENDS, *_SPRING),
    "string": ("over", "drum_a", "drum_b", *_ENDS),
    "gear": ("ratio",),
    "grab": ("at", "max_force"),
}
"""Each call's own, to suggest for a misspelt one."""
_PLAIN: Settings = dict.fromkeys(("anchor_a", "anchor_b", "axis"), (0.0, 0.0)) | {
    "start_angle": 0.0,
    "collide": False,
    "break_force": math.inf,
    "break_torque": math.inf,
}


class JointOptions(TypedDict, total=False):
    break_force: float | None
    break_torque: float | None
    collide: bool
    name: str | None


class Ends:
    """The two bodies of a new joint. The fixed world, if it is one of them, comes first."""

    __slots__ = ("_registry", "_slots", "swapped")

    def __init__(self, registry: Registry, a: Body | None, b: Body | None) -> None:
        one, other = slot_of(registry, "a", a), slot_of(registry, "b", b)
        if one == other:
            raise InputError(f"a and b are both {a!r}. A joint needs two different bodies.")
        kinds = registry.storage.cells.kind
        if kinds[other] != DYNAMIC and kinds[one] != DYNAMIC:
            raise InputError(
                f"Neither {a!r} nor {b!r} is dynamic. A joint needs a body it can move."
            )
        self._registry, self.swapped = registry, b is None
        self._slots = (other, one) if b is None else (one, other)

    def points(self, at_a: ArrayLike | None, at_b: ArrayLike | None) -> tuple[Point, Point]:
        first, second = "at_a", "at_b"
        if self.swapped:
            first, second, at_a, at_b = second, first, at_b, at_a
        if self._slots[0] == ANCHOR and at_a is None:
            raise InputError(f"{first} is missing. Say where on the fixed world it is tied.")
        start = self._centre(0) if at_a is None else point(first, at_a, OFFSET)
        return start, self._centre(1) if at_b is None else point(second, at_b, OFFSET)

    def axis(self, axis: ArrayLike) -> Point:
        x, y = point("axis", axis)
        if not (length := math.hypot(x, y)):
            raise InputError("axis is (0, 0). Give the direction to slide in, as in (1, 0).")
        angle = self._registry.storage.cells.angle[self._slots[0]]
        return turned_point(x / length, y / length, -angle)

    def join_at(
        self, kind: str, at: ArrayLike | None, settings: Settings, options: Mapping[str, Any]
    ) -> Any:
        """At one point, by default the centre of `b`."""
        common = self._centre(1) if at is None else point("at", at, OFFSET)
        return self.join(kind, common, common, settings, options)

    def join(
        self, kind: str, at_a: Point, at_b: Point, settings: Settings, options: Mapping[str, Any]
    ) -> Any:
        registry, (a, b), (x_a, y_a), (x_b, y_b) = self._registry, self._slots, at_a, at_b
        name, shared = shared_options(kind, options) if options else (None, _PLAIN.copy())
        if "axis" in settings:
            shared["axis"] = settings["axis"]
        registry.lock.acquire()  # faster than `with`
        try:
            found = frames.call(registry.storage.address, a, b, x_a, y_a, x_b, y_b)
            shared["anchor_a"], shared["anchor_b"], angle = found
            shared["start_angle"] = settings["start_angle"] = angle
            entry = registry.joints.add(kind, name, self._slots, shared, settings)
        finally:
            registry.lock.release()
        return JOINT_CLASSES[kind](registry, entry)

    def _centre(self, end: int) -> Point:
        cells, slot = self._registry.storage.cells, self._slots[end]
        return cells.position_x[slot], cells.position_y[slot]


def shared_options(kind: str, options: Mapping[str, Any]) -> tuple[str | None, Settings]:
    """A joint's name, and what all its constraints hold, as yet without its geometry."""
    known_options(f"A {kind}", options, JointOptions, _KEYWORDS.get(kind, ()))
    shared = _PLAIN | {"collide": flag("collide", options.get("collide", False))}
    for limit in ("break_force", "break_torque"):
        if (given := options.get(limit)) is not None:
            shared[limit] = number(limit, given, POSITIVE)
    return checked_name(options.get("name")), shared


def slot_of(registry: Registry, name: str, body: Body | None) -> int:
    if body is None:
        return ANCHOR
    if isinstance(body, Body) and registry.entries.get(body._slot) is body._entry:
        return body._slot
    if isinstance(body, Body) and body._registry is registry:
        raise body._gone()
    raise InputError(
        f"{name} is {show(body)}, which is not a body of this world. "
        "Give one that it made, or None for the fixed world."
    )
