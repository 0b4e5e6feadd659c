"""The short way to add one circle, box or capsule, as games do by the thousand.

It gives the records that `define_bodies` and `Registry.add` would, in a tenth of the time.
"""

from functools import lru_cache
from math import hypot, radians
from typing import Any

from tumble._checks import FRACTION, NOT_NEGATIVE, Point, number, point
from tumble._colors import checked_color
from tumble._engine.handles import adding as kernels
from tumble._engine.handles.adding import FULL
from tumble._engine.types.data import DYNAMIC, STATIC
from tumble.world.bodies import geometry
from tumble.world.bodies.body import Body
from tumble.world.bodies.definition import DENSITY, FILTERS, motion_fields
from tumble.world.bodies.geometry import Geometry
from tumble.world.bodies.mass_data import MassData
from tumble.world.bodies.masses import LEAST, MOST, WEIGHT
from tumble.world.bodies.options import KIND_NUMBERS, checked_name
from tumble.world.bodies.surfaces import DEFAULT_FRICTION, surface_fields
from tumble.world.registry import MOST_BODIES, Entry, Registry

Solid = tuple[Geometry, tuple[float, float, float, int, float, float]]
"""One about the origin, which all of its size share, and the numbers that the kernel takes."""

_OF_MOTION = frozenset(("gravity_scale", "angular_damping", "floor_friction", "enabled"))
_OF_SURFACE = frozenset(
    ("static_friction", "rolling", "surface_speed", "sensor", "sticky", "one_way")
)
_OTHERS = _OF_MOTION | _OF_SURFACE | set(FILTERS)
_ORIGIN = 0.0, 0.0


@lru_cache(256)
def circle(radius: float) -> Solid:
    return _solid(geometry.circles(_ORIGIN, radius), 1, 0.0, 0.0)


@lru_cache(256)
def box(width: float, height: float) -> Solid:
    return _solid(geometry.boxes(_ORIGIN, (width, height)), 4, width / 2, height / 2)


@lru_cache(256)
def capsule(x: float, y: float, radius: float) -> Solid:
    return _solid(geometry.capsule((-x, -y), (x, y), radius), 2, x, y)


def _solid(shape: Geometry, corners: int, x: float, y: float) -> Solid:
    return shape, (4 * shape.area / shape.perimeter, hypot(x, y), shape.radius, corners, x, y)


def add_solid(
    registry: Registry,
    solid: Solid,
    centre: Point,
    /,
    kind: Any = "dynamic",
    mass: Any = None,
    density: Any = None,
    velocity: Any = None,
    angle: Any = None,
    angle_deg: Any = None,
    angular_velocity: Any = None,
    fixed_rotation: Any = False,
    friction: Any = None,
    restitution: Any = None,
    name: Any = None,
    color: Any = None,
    data: Any = None,
    **others: Any,
) -> Body | None:
    """None if it has to go the long way, which knows every option and explains every conflict."""
    (shape, numbers), storage = solid, registry.storage
    depth: float | None = registry.depth
    kind = KIND_NUMBERS.get(kind) if type(kind) is str else None
    if kind is None or type(fixed_rotation) is not bool or (others and not _suit(others)):
        return None
    if (mass is not None and density is not None) or (angle is not None and angle_deg is not None):
        return None
    speed_x, speed_y = _ORIGIN if velocity is None else point("velocity", velocity)
    spin = 0.0 if angular_velocity is None else number("angular_velocity", angular_velocity)
    if angle_deg is None:
        angle = 0.0 if angle is None else number("angle", angle)
    else:
        angle = radians(number("angle_deg", angle_deg))
    if mass is None:
        density = DENSITY if density is None else number("density", density, WEIGHT)
        mass = density * registry.depth * shape.area
    else:
        mass, depth = number("mass", mass, WEIGHT), None
    inertia, size = mass * shape.gyration, numbers[0]
    if (
        not (LEAST < mass < MOST and LEAST < inertia < MOST and LEAST < size < MOST)
        or (spin and fixed_rotation)
        or (kind == STATIC and (speed_x or speed_y or spin))
        or storage.sim_cells.wrap_x[0] < storage.sim_cells.wrap_y[0]
    ):
        return None
    yields = friction is None
    friction = DEFAULT_FRICTION if yields else number("friction", friction, NOT_NEGATIVE)
    restitution = 0.0 if restitution is None else number("restitution", restitution, FRACTION)
    name = name if name is None else checked_name(name)
    color = color if color is None else checked_color("color", color)

    registry.lock.acquire()  # faster than `with`
    try:
        if len(registry.entries) >= MOST_BODIES:
            return None
        if name:
            registry.check_name(name)
        fields = _checked(registry, others, None if yields else friction) if others else None
        serial, (x, y) = registry.created + 1, centre
        given: Any = storage.address, serial, kind, x, y, angle, speed_x, speed_y, spin
        given += (mass, inertia, fixed_rotation, friction, yields, restitution) + numbers
        while (slot := kernels.add_solid.call(*given)) == FULL:
            storage.make_room_for_hull(numbers[3])
        entry = Entry(serial, registry.world_id.branch, shape, 0, name, color, None, depth, data)
        if kind != DYNAMIC:
            entry.mass_data = MassData(mass, inertia, size, fixed_rotation)
        registry.entries[slot], registry.created, storage.probed = entry, serial, 0
        if name:
            registry.named[name] = slot
        if fields:
            storage.write("bodies", slot, fields[0])
            storage.write("shapes", storage.cells.first_shape[slot], fields[1])
    finally:
        registry.lock.release()
    return Body(registry, slot, entry)


def _suit(options: dict[str, Any]) -> bool:
    for value in options.values():
        if value is None:
            return False
    return options.keys() <= _OTHERS


def _checked(
    registry: Registry, options: dict[str, Any], friction: float | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Fields of the body and of its shape."""
    motion = {} if _OF_MOTION.isdisjoint(options) else motion_fields(options, number, point)
    surface = {}
    if not _OF_SURFACE.isdisjoint(options):
        given = options if friction is None else options | {"friction": friction}
        surface = surface_fields(given, number, registry.storage.y_down)
    if "layer" in options or "ignores" in options or "group" in options:
        surface |= registry.filter_fields(options)
    if "sticky" in surface or "static_friction" in surface:
        registry.note_surfaces(surface)
    return motion, surface
